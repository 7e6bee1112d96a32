use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn missing(source: &str, answer: &str, kind: MentionKind) -> Vec<String> {
    let index = Index::of(source);
    let found = unsupported(answer, |mention| index.supports(mention));
    found.into_iter().filter(|mention| mention.kind == kind).map(|mention| mention.text).collect()
}

fn values(source: &str, answer: &str) -> Vec<String> {
    missing(source, answer, MentionKind::Value)
}

#[test]
fn every_spelling_of_a_value_supports_every_other() {
    let groups: &[&[&str]] = &[
        &[
            "2026-05-05",
            "5 May 2026",
            "May 5th, 2026",
            "2026年5月5日",
            "２０２６ 年 ５ 月 ５ 日",
            "5.5.2026",
            "令和8年5月5日",
        ],
        &["21:00", "9 pm", "9:00 P.M.", "21時", "午後9時", "21:00:00"],
        &["24℃", "24 °C", "24度", "２４℃", "24 degrees Celsius", "twenty-four degrees", "二十四度"],
        &["-5°C", "−5 ℃", "minus 5 degrees", "マイナス5度", "氷点下5度", "5°C below zero"],
        &["1,234.5", "1.234,5", "1234.50", "1\u{202f}234,5", "1.2345e3"],
        &["120,000,000円", "1億2000万円", "1.2億円", "¥120 million", "1億2千万円"],
        &["€1,500", "1.500 EUR", "1500 euros"],
        &["T-123", "t-123", "Ｔ－１２３", "T123"],
        &["https://example.com/a?b=1", "http://www.example.com/a?b=1"],
    ];
    for group in groups {
        for answer in *group {
            assert_eq!(values("nothing", &format!("It is {answer} now.")), [*answer]);
            for source in *group {
                assert!(values(source, answer).is_empty(), "{answer} from {source}");
            }
        }
    }
}

#[test]
fn a_source_supports_its_parts_and_their_roundings() {
    for (source, answer) in [
        (r#"{"at":"2026-05-14T21:52:34Z"}"#, "On May 14 at 9:52 pm, in 2026. 14日"),
        (r#"{"temp":23.7,"note":"low\n18\u2103"}"#, "24°C and 18°C"),
        (r#"{"sizes":[120,340],"share":0.25}"#, "120, 340 and 25%"),
        ("bolt,5,120\nnut,7,2026-01-02", "5, 120 and 7 on 2 January"),
        ("1,234,567 people", "1.2 million, or about 1,000,000, or over 1,230,000"),
        ("5.2 km", "about 5 km"),
        ("qty,price\n12,450\n7,300", "12 at 450"),
        ("id,qty,price\n7,120,450", "120"),
        ("(03) 1234 5678", "03-1234-5678"),
        ("18-24°C", "18°C to 24°C"),
        ("three rooms, open until noon", "3 rooms, until 12 pm"),
        ("17:00-21:00", "5-9 pm"),
        ("7 for 7.30pm", "7 PM"),
        ("Wed, 2.15 - clinic; Fri, 9.40; tea at 4:30", "2:15 PM, 9:40 am and 4.30pm"),
        ("ticket T-123", "ticket 123"),
        ("commit 3f2a9c1d0e5b4a6978877665544332211aabbccd", "3f2a9c1"),
        (r#"{"file":"C:\\new\\a.txt"}"#, r"See C:\new\a.txt."),
        ("/srv/app/src/main.rs", "`src/main.rs`"),
    ] {
        assert_eq!(values(source, answer), [""; 0], "{source}");
    }
}

#[test]
fn a_changed_value_is_not_supported() {
    for (source, answer) in [
        ("-5°C", "5°C"),
        ("5°C", "-5°C"),
        ("24°C", "24°F"),
        (r#"{"temp_c": 24}"#, "24°F"),
        ("5 km", "5 miles"),
        ("$30", "30 EUR"),
        ("15 or 5.2", "5"),
        ("1,500", "500"),
        ("extension 4412", "4410"),
        ("T-123", "T-12"),
        ("9007199254740993", "9007199254740992"),
        ("2026-05-05", "6 May 2026"),
        ("2026-05-05", "5"),
        ("09:00", "9 pm"),
        ("9.40", "9:40 pm"),
        ("02:15", "2:15 pm"),
        ("2:15 am", "2:15 pm"),
        ("$2.15", "2:15"),
        ("10.0.0.12", "10.0.0.1"),
        ("ann@example.co.uk", "ann@example.co"),
        ("src/main.rs", "src/lib.rs"),
        ("1. Wash\n2. Dry", "2"),
        ("03-1234-5678 / 06-1111-2222", "03-1111-5678"),
        ("AB-12-3", "AB-1-23"),
        ("stock 12", "forty-seven"),
    ] {
        assert_eq!(values(source, answer), [answer], "{source}");
    }
}

#[test]
fn numbering_is_no_value() {
    let answer =
        "## 1. Plan\n### 2.1 Parts\n### 3️⃣ 天気\n1. One\n  2) Two [3]\n**4.** Step 5: ① and/or";
    assert_eq!(values("", answer), [""; 0]);
    assert_eq!(values("", "42."), ["42"]);
    assert_eq!(values("", "47. That is the stock. 在庫は四十八個です"), ["47", "四十八"]);
    assert_eq!(
        values("", "| # | Count |\n|---|---|\n| 1 | 7 |\n| 2 | 8 |\n| 9 | x |"),
        ["7", "8", "9"]
    );
    assert_eq!(values("", "Part 12 is in stock (3). {\"ids\": [4]}"), ["12", "3", "4"]);
}

#[test]
fn arithmetic_counts_only_if_the_answer_shows_its_numbers() {
    let source = "120 EUR, 80 EUR, 45 EUR, tax 10%";
    for answer in [
        "120 EUR and 80 EUR make 200 EUR, and differ by 40 EUR.",
        "245 EUR in all: 120 EUR, 80 EUR and 45 EUR.",
        "80 EUR is 67% of 120 EUR.",
        "10% of 120 EUR is 12 EUR.",
    ] {
        assert_eq!(values(source, answer), [""; 0], "{answer}");
    }
    assert_eq!(values(source, "It is 200 EUR. Yes, 200 EUR."), ["200 EUR"]);
    assert_eq!(values(source, "120 EUR and 80 EUR make 210 EUR."), ["210 EUR"]);
}

#[test]
fn names_are_those_of_places_and_people() {
    let names = |answer| missing("Ueno Park, 上野公園, 田中", answer, MentionKind::Name);
    let english = "# Your Day\n**Best Time**: Monday. Visit Ueno Park, then meet Ann Lee. Enjoy!";
    assert_eq!(names(english), ["Ann Lee"]);
    assert_eq!(
        names("皆さん、田中さんと上野公園や浅草寺周辺へ。佐藤さんは駅で。"),
        ["浅草寺", "佐藤さん"]
    );
}

#[test]
fn a_phrase_is_found_whole() {
    let index = Index::of(
        r#"{"id": "T-123", "who": "Ann\nLEE", "city": "\u6771\u4eac都", "n": 5.2} ｶﾞｽ B-7,500"#,
    );
    for phrase in ["t-123", "ann  lee", "東京", "Ｔ－１２３", "5.2", "ガス", "B-7"] {
        assert!(index.has_phrase(phrase), "{phrase}");
    }
    for phrase in ["T-12", "An", "5", "2", "大阪"] {
        assert!(!index.has_phrase(phrase), "{phrase}");
    }
}

#[test]
fn a_piece_of_a_value_is_not_the_value() {
    let index = Index::of(
        "Clear /srv/tmp/cache, tell mary.ann@corp.example.com of A-17-B at -5, see x/T-12/y, Oslo-based.",
    );
    for whole in
        ["/srv/tmp/cache", "mary.ann@corp.example.com", "a-17-b", "-5", "T-12", "12", "Oslo"]
    {
        assert!(index.has_whole(whole), "{whole}");
    }
    for piece in ["/srv/tmp", "/", "", "tmp/cache", "ann@corp.example.com", "A-17", "17", "5"] {
        assert!(!index.has_whole(piece), "{piece}");
    }
}

#[test]
fn one_altered_number_is_caught() {
    const ANSWERS: [&str; 3] = [
        "Order A-{0} has {1} parts at ${2} each, weighs {3} kg, and ships on May {4} at {5}:{6}.",
        "注文A-{0}は{1}個、単価{2}ドル、重さ{3}kgで、5月{4}日の{5}時{6}分に発送します。",
        "| A-{0} | {1} | {2} USD | {3} kg | 2026-05-{4} {5}:{6} |",
    ];
    const SOURCE: &str =
        r#"{"id":"A-{0}","count":{1},"price":{2},"kg":{3},"at":"2026-05-{4}T{5}:{6}:00Z"}"#;
    let ranges = [100..9999, 1..40, 5..900, 1..99, 10..29, 13..24, 10..60];
    let fill = |text: &str, numbers: &[u32]| {
        let numbered = numbers.iter().enumerate();
        numbered
            .fold(text.to_owned(), |text, (i, n)| text.replace(&format!("{{{i}}}"), &n.to_string()))
    };
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut caught = 0;
    for answer in ANSWERS.iter().cycle().take(300) {
        let mut numbers = ranges.clone().map(|range| random.random_range(range));
        let source = fill(SOURCE, &numbers);
        assert_eq!(values(&source, &fill(answer, &numbers)), [""; 0], "{source}");
        let place = random.random_range(0..numbers.len());
        let right = numbers[place];
        while numbers[place] == right {
            numbers[place] = random.random_range(ranges[place].clone());
        }
        caught += usize::from(!values(&source, &fill(answer, &numbers)).is_empty());
    }
    assert!(caught >= 240, "{caught} of 300");
}

#[test]
fn any_text_supports_its_own_values() {
    let pieces: Vec<_> = "0|1|25|500|2026|99999999999999999999|,|.|-|−|:|/| |\n|e|T|May|pm|万|兆|千|二|年|月|時|℃|$|%|@|a|é|½|５|，|#|(|~|駅|about |million"
        .split('|')
        .collect();
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..3000 {
        let length = random.random_range(1..12);
        let text: String =
            (0..length).map(|_| pieces[random.random_range(0..pieces.len())]).collect();
        assert_eq!(values(&text, &text), [""; 0], "{text:?}");
        for mention in mentions(&text) {
            assert!(text[whole_number(&text, mention.range)].contains(&mention.text));
            quotes(&text, &mention.text);
        }
    }
}

#[test]
fn a_tools_json_supports_the_sentence_that_reports_it() {
    for (source, answer) in [
        (r#"{"part":"P-77","price":12.5,"stock":0}"#, "P-77 costs $12.50, and 0 are left."),
        (r#"{"ext":"x4412","low":-3,"high":4}"#, "内線4412、気温は-3〜4℃です。"),
        (r#"{"ext":4412}"#, "Dial x4412, or ext.4412."),
        (r#"{"from":"2026-05-05","to":"2026-05-07"}"#, "May 5-7, 2026"),
        ("2026-05-14 21:52:34", "**2026 年 5 月 14 日 21:52:34（日本標準時）**、21時52分"),
        ("Oslo: 18°C", "Oslo - 18°C; Oslo—18°C"),
    ] {
        assert_eq!(values(source, answer), [""; 0], "{source}");
    }
}
