//! Units, and the ways in which they are written.

use super::scanner::{Scanner, is_latin};

/// A unit, by the first of its spellings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Unit(&'static str);

/// Where one spelling starts another, the longer comes first.
const SPELLINGS: &[&[&str]] = &[
    &["°c", "° c", "degrees celsius", "degrees c", "degree celsius", "celsius", "度c"],
    &["°f", "° f", "degrees fahrenheit", "degrees f", "degree fahrenheit", "fahrenheit"],
    &["°", "degrees", "degree", "度"],
    &["%", "percent", "per cent", "pct", "パーセント"],
    &["usd", "us$", "$", "dollars", "dollar", "米ドル", "ドル"],
    &["eur", "€", "euros", "euro", "ユーロ"],
    &["gbp", "£"],
    &["jpy", "¥", "yen", "円"],
    &["chf", "francs"],
    &["km/h", "kph", "kmh", "kilometers per hour", "kilometres per hour"],
    &["mph", "miles per hour"],
    &["m/s", "meters per second", "metres per second"],
    &["km", "kilometers", "kilometres", "kilometer", "kilometre", "キロメートル"],
    &["cm", "centimeters", "centimetres", "センチメートル", "センチ"],
    &["mm", "millimeters", "millimetres", "ミリメートル"],
    &["meters", "metres", "meter", "metre", "メートル"],
    &["miles", "mile", "mi", "マイル"],
    &["feet", "foot", "ft", "フィート"],
    &["inches", "inch", "インチ"],
    &["kg", "kilograms", "kilogram", "kilos", "キログラム"],
    &["mg", "milligrams", "ミリグラム"],
    &["grams", "gram", "グラム"],
    &["lb", "lbs"],
    &["oz", "ounces", "ounce"],
    &["ml", "milliliters", "millilitres", "ミリリットル"],
    &["liters", "litres", "liter", "litre", "リットル"],
    &["kb", "kib", "kilobytes"],
    &["mb", "mib", "megabytes"],
    &["gb", "gib", "gigabytes"],
    &["tb", "tib", "terabytes"],
    &["ms", "milliseconds", "ミリ秒"],
    &["seconds", "second", "secs", "sec", "秒間", "秒"],
    &["minutes", "minute", "mins", "min", "分間", "分"],
    &["hours", "hour", "hrs", "hr", "時間"],
    &["days", "day", "日間", "日"],
    &["weeks", "week", "週間"],
    &["months", "month", "か月", "ヶ月", "カ月", "ヵ月", "ケ月"],
    &["years", "year", "yrs", "年間", "年", "歳"],
];

/// Units of one letter, whose case matters.
const LETTERS: &[(&str, &str)] =
    &[("C", "°c"), ("F", "°f"), ("m", "meters"), ("g", "grams"), ("L", "liters"), ("h", "hours")];

impl Unit {
    pub const PERCENT: Self = Self("%");
    pub const EURO: Self = Self("eur");
    pub const YEARS: Self = Self("years");

    pub fn read(scanner: &mut Scanner<'_>) -> Option<Self> {
        if !scanner.rest().starts_with(|c: char| c.is_alphabetic() || "°%$€£¥".contains(c)) {
            return None;
        }
        if let Some(spellings) = SPELLINGS.iter().find(|spellings| scanner.any(spellings).is_some())
        {
            return Some(Self(spellings[0]));
        }
        scanner.attempt(|ahead| {
            let word = ahead.take_while(is_latin);
            LETTERS.iter().find(|(letter, _)| *letter == word).map(|(_, unit)| Self(unit))
        })
    }

    /// Reads a unit that stands before its number.
    pub fn read_leading(scanner: &mut Scanner<'_>) -> Option<Self> {
        const LEADING: &[&str] =
            &["$", "us$", "€", "£", "¥", "usd", "eur", "gbp", "jpy", "chf", "摂氏", "華氏"];
        match scanner.any(LEADING)? {
            "摂氏" => Some(Self("°c")),
            "華氏" => Some(Self("°f")),
            currency => Self::read(&mut Scanner::new(currency, 0)),
        }
    }

    /// The unit in the key that `before` ends with, as in `"temp_c": `.
    pub fn of_key(before: &str) -> Option<Self> {
        let key = before.trim_end_matches([' ', '"']).strip_suffix([':', '='])?;
        let key = key.trim_end_matches('"');
        let stem = key.trim_end_matches(is_latin);
        let is_rate = stem.ends_with("per_");
        match &key[stem.len()..] {
            _ if !stem.ends_with('_') || is_rate => None,
            "c" => Some(Self("°c")),
            "f" => Some(Self("°f")),
            // In a key these are more often a minimum, or part of a date.
            "min" | "second" | "minute" | "hour" | "day" | "week" | "month" | "m" | "h" => None,
            suffix => Self::read(&mut Scanner::new(suffix, 0)),
        }
    }

    pub fn is_currency(self) -> bool {
        matches!(self.0, "usd" | "eur" | "gbp" | "jpy" | "chf")
    }

    /// Whether two numbers may be in the same unit. A number with none may be in any.
    pub fn agree(one: Option<Self>, other: Option<Self>) -> bool {
        let (Some(one), Some(other)) = (one, other) else { return true };
        one == other || matches!((one.0, other.0), ("°", "°c" | "°f") | ("°c" | "°f", "°"))
    }
}
