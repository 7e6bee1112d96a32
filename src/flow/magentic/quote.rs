//! Whether an answer keeps a verified value.

use unicode_normalization::UnicodeNormalization;

/// An answer in NFKC, as its characters without the spaces, each knowing if a space preceded it.
pub(super) struct Quotable {
    squeezed: String,
    /// For each byte of `squeezed`, the whitespace character before it, if any.
    gaps: Vec<Option<char>>,
}

impl Quotable {
    pub fn new(answer: &str) -> Self {
        let (mut squeezed, mut gaps, mut gap) = (String::new(), Vec::new(), None);
        for c in answer.nfkc() {
            if c.is_whitespace() {
                gap = Some(c);
            } else {
                squeezed.push(c);
                gaps.resize(squeezed.len(), gap.take());
            }
        }
        Self { squeezed, gaps }
    }

    /// Spaces inside the value are ignored. A digit that touches it makes it another value, and
    /// so does a decimal point or a minus sign.
    pub fn has(&self, value: &str) -> bool {
        let value = Self::new(value).squeezed;
        let Some(first) = value.chars().next() else { return true };
        let mut from = 0;
        while let Some(start) = self.squeezed[from..].find(&value).map(|at| from + at) {
            if !self.is_altered(start, start + value.len()) {
                return true;
            }
            from = start + first.len_utf8();
        }
        false
    }

    fn is_altered(&self, start: usize, end: usize) -> bool {
        let is_digit = |c: char| c.is_ascii_digit();
        let touches = |at: usize| self.gaps.get(at).is_some_and(Option::is_none);
        let (before, value, after) =
            (&self.squeezed[..start], &self.squeezed[start..end], &self.squeezed[end..]);
        let is_decimal = |whole: &str, point: usize, fraction: &str| {
            whole.ends_with(is_digit)
                && touches(point)
                && touches(point + 1)
                && fraction.starts_with(is_digit)
        };
        // After a number or a unit a dash is a range, and at the start of a line it is a bullet.
        let is_negated = before.strip_suffix(['-', '−']).is_some_and(|lead| {
            let gap = self.gaps[lead.len()];
            let is_range = gap.is_none() && lead.ends_with(|c: char| c.is_ascii_alphanumeric());
            touches(start)
                && value.starts_with(is_digit)
                && !lead.is_empty()
                && gap != Some('\n')
                && !is_range
        });
        (touches(start) && before.ends_with(is_digit))
            || (touches(end) && after.starts_with(is_digit))
            || before.strip_suffix('.').is_some_and(|whole| is_decimal(whole, start - 1, value))
            || after.strip_prefix('.').is_some_and(|fraction| is_decimal(value, end, fraction))
            || is_negated
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_may_be_respelt_and_not_altered() {
        for answer in [
            "最高24℃",
            "２４°C",
            "24\u{202f}℃",
            "day 1 24℃",
            "18-24℃",
            "x\n-24℃",
            "124℃ or 24℃",
            "1. 24℃",
        ] {
            assert!(Quotable::new(answer).has("24℃"), "{answer}");
        }
        for answer in ["27℃", "124℃", "24℃5", "2.24℃", "最低-24℃", "24度"] {
            assert!(!Quotable::new(answer).has("24℃"), "{answer}");
        }
        assert!(!Quotable::new("24.5").has("24"));
    }
}
