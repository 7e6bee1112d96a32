//! Under `check`, an answer that says it lacks something is not complete. Small models write that,
//! and then report that nothing is needed.

use std::sync::LazyLock;

use regex::Regex;

use super::{Problem, Subject};
use crate::flow::run::Sources;
use crate::flow::tools::ToolUse;
use crate::text::names;
use crate::workflow::Grounding;

/// In English and Japanese. In other languages only the model's own review finds a gap.
static ADMISSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?xi)
        \b(?: (?:can|could|did|was)\ ?n[o'’]t(?:\ able\ to)? | can['’]t | unable\ to )
            \ (?:be\ )?(?:find|found|determined?|provided?|retrieved?|access|locate|confirm|answer|tell)\b
        | \bI\ do\ ?n[o'’]t\ (?:have|know)\b
        | (?:\bnot|n['’]t)\ (?:\w+ly\ )?(?:available|provided|specified|found|known)\b
        | \b(?:unavailable|unknown)\b
        | \bno\ (?:\w+\ )?(?:information|data)\b
        | \ba\ further\ look-?up\ is\ (?:needed|required)\b
        | \b(?:I\ (?:would\ )?need|please\ provide)\b
        | (?: わかり | 分かり | 見つかり | 見当たり | (?:見つけ|得|答え)られ | (?:情報|データ)[はがも](?:あり|ござい)
            | (?:取得|確認|提供|特定|回答|お答え|見つけること)[はがも]?でき ) ません
        | (?:わから|分から|見つから|見当たら|見つけられ|(?:取得|確認|特定)でき)な(?:い|かった)
        | (?:提供され|記載され|含まれ)て(?:い|おり)ません
        | 不明",
    )
    .expect("the pattern is valid")
});

pub(super) fn check(sources: &Sources, subject: &Subject<'_>, answer: &str) -> Option<Problem> {
    if subject.grounding < Grounding::Check
        || !subject.is_final
        || subject.agent.output_schema.is_some()
    {
        return None;
    }
    admission_in(answer, sources, subject.uses).map(|phrase| Problem::Admission(phrase.to_owned()))
}

/// A source may use the same words, as in `status: unknown`, and then the answer only repeats them.
pub(in crate::flow) fn admission_in<'t>(
    answer: &'t str,
    sources: &Sources,
    uses: &[ToolUse],
) -> Option<&'t str> {
    let mut phrases = ADMISSION.find_iter(answer).map(|found| found.as_str());
    // After `"in_stock": false`, "unavailable" is a finding.
    let has_said_no = uses.iter().any(|used| {
        let result = used.text().to_lowercase();
        used.has_result() && (result.contains("false") || result.contains("availab"))
    });
    // An answer of nothing else is what instructions ask for when there is none, and those words
    // may well stand in the instructions or somewhere in a passage.
    let is_repeated = |phrase: &str| {
        if names::letters(answer) != names::letters(phrase) {
            return sources.have_phrase(phrase);
        }
        let mut results = uses.iter().filter(|used| used.has_result());
        results.any(|used| is_a_value_in(&used.text(), phrase))
    };
    phrases.find(|phrase| !(is_repeated(phrase) || (has_said_no && phrase.ends_with("available"))))
}

/// As in `status: unknown`, or as a whole cell or JSON string.
fn is_a_value_in(result: &str, phrase: &str) -> bool {
    let mut values = result.split(['"', ':', '=', '|', ',', '\n']);
    values.any(|value| names::letters(value) == names::letters(phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn not_knowing_is_told_from_a_plain_no() {
        for admits in [
            "I couldn't find the second one.",
            "The price is not directly provided.",
            "It cannot be determined.",
            "I don’t have live data.",
            "Rome: unknown.",
            "Yes, a further look-up is needed.",
            "There is no further information.",
            "在庫数は確認できませんでした。",
            "住所は見つけられませんでした。",
            "該当する記録が見当たりません。",
            "価格を見つけることができません。",
            "担当者は分からなかった。",
        ] {
            assert!(ADMISSION.is_match(admits), "{admits}");
        }
        for plain in [
            "We don't have any in stock.",
            "It will not rain.",
            "You cannot park there.",
            "雨は降りません。",
            "そこには駐車できません。",
        ] {
            assert!(!ADMISSION.is_match(plain), "{plain}");
        }
    }
}
