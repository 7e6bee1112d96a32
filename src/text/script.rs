//! Telling a text's language, where its script belongs to one language.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Script {
    Japanese,
    Korean,
    Chinese,
    Thai,
    Greek,
    Hebrew,
}

impl Script {
    /// The script that at least a third of the letters are in.
    pub fn of(text: &str) -> Option<Self> {
        let letters = text.chars().filter(|c| c.is_alphabetic()).count();
        let has_kana = text.contains(is_kana);
        let han = if has_kana { Self::Japanese } else { Self::Chinese };
        let scripts = [han, Self::Korean, Self::Thai, Self::Greek, Self::Hebrew];
        scripts.into_iter().find(|script| {
            let own = text.chars().filter(|c| script.has(*c)).count();
            own > 0 && own * 3 >= letters
        })
    }

    pub fn has(self, c: char) -> bool {
        let is_han = matches!(c, '\u{4e00}'..='\u{9fff}');
        match self {
            Self::Japanese => is_han || is_kana(c),
            Self::Chinese => is_han,
            Self::Korean => matches!(c, '\u{ac00}'..='\u{d7a3}'),
            Self::Thai => matches!(c, '\u{e01}'..='\u{e5b}'),
            Self::Greek => matches!(c, '\u{386}'..='\u{3ce}'),
            Self::Hebrew => matches!(c, '\u{5d0}'..='\u{5ea}'),
        }
    }

    pub fn language(self) -> &'static str {
        match self {
            Self::Japanese => "Japanese",
            Self::Korean => "Korean",
            Self::Chinese => "Chinese",
            Self::Thai => "Thai",
            Self::Greek => "Greek",
            Self::Hebrew => "Hebrew",
        }
    }
}

fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30ff}')
}

/// Whether `text` speaks of the English language, in English or in one of these scripts.
pub(crate) fn names_english(text: &str) -> bool {
    let text = text.to_lowercase();
    let words = ["english", "英語", "英訳", "英文", "英语", "영어", "อังกฤษ", "αγγλικ", "אנגלית"];
    words.iter().any(|word| text.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_foreign_letters_do_not_make_a_language() {
        for (text, script) in [
            ("注文 A-17 の状況を教えてください。", Some(Script::Japanese)),
            ("订单 A-17 在哪里？", Some(Script::Chinese)),
            ("주문 A-17은 어디에 있나요?", Some(Script::Korean)),
            ("What is the weather in 東京 today?", None),
            ("Is 5 μm thin?", None),
            ("12", None),
        ] {
            assert_eq!(Script::of(text), script, "{text}");
        }
    }
}
