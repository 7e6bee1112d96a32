//! Fonts that draw other signs in the places of letters, so that an `m` shows as μ.

/// Adobe's Symbol encoding, for the codes 0x20 to 0x7e and 0xa0 to 0xe5.
const SYMBOL_LOW: &str = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH: &str = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑";

#[derive(Clone, Copy)]
pub(super) enum SymbolFont {
    Symbol,
    Dingbats,
}

impl SymbolFont {
    pub fn named(name: &str) -> Option<Self> {
        // A PDF puts six letters and a plus before the name of a font that it holds in part.
        match name.rsplit('+').next().unwrap_or(name) {
            "Symbol" | "SymbolMT" => Some(Self::Symbol),
            name => name.starts_with("Wingdings").then_some(Self::Dingbats),
        }
    }

    /// Files give a sign by its code, or by that code in the private range from U+F000.
    pub fn shown(self, letter: char) -> char {
        let code = match u32::from(letter) {
            code @ (0x21..=0xff | 0xf020..=0xf0ff) => code as usize & 0xff,
            _ => return letter,
        };
        let sign = match (self, code) {
            (_, 0x20) => Some(' '),
            (Self::Symbol, ..0xa0) => SYMBOL_LOW.chars().nth(code - 0x20),
            (Self::Symbol, _) => SYMBOL_HIGH.chars().nth(code - 0xa0),
            (Self::Dingbats, 0x6f..=0x72 | 0xa8) => Some('☐'),
            (Self::Dingbats, 0x78 | 0xfd) => Some('☒'),
            (Self::Dingbats, 0xfe) => Some('☑'),
            (Self::Dingbats, 0xfb) => Some('✗'),
            (Self::Dingbats, 0xfc) => Some('✓'),
            (Self::Dingbats, 0xe0 | 0xe8) => Some('→'),
            (Self::Dingbats, _) => Some('•'),
        };
        sign.unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_end_of_the_symbol_tables_is_in_its_place() {
        let shown: String =
            "m\u{f06d}W~£³±\u{e5}".chars().map(|c| SymbolFont::Symbol.shown(c)).collect();
        assert_eq!(shown, "μμΩ∼≤≥±∑");
    }
}
