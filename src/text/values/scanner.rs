//! A place in a text, from which to read on and look back.

/// A method that reads moves the scanner only if it finds what it looks for.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    pub fn before(&self) -> &'a str {
        &self.text[..self.at]
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Runs `read`, and stays in place if it finds nothing.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    /// As `attempt`, past one space if there is one.
    pub fn spaced<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.attempt(|ahead| {
            ahead.eat(" ");
            read(ahead)
        })
    }

    /// Reads `word` in any case, unless it only starts a longer Latin word.
    #[inline]
    pub fn eat(&mut self, word: &str) -> Option<()> {
        // Most tries fail at once, and a large source has millions of them.
        if !self.text.as_bytes().get(self.at)?.eq_ignore_ascii_case(word.as_bytes().first()?) {
            return None;
        }
        let (head, tail) = self.rest().split_at_checked(word.len())?;
        if !head.eq_ignore_ascii_case(word)
            || (head.ends_with(is_latin) && tail.starts_with(is_latin))
        {
            return None;
        }
        self.at += word.len();
        Some(())
    }

    /// Reads the first of `words` that is there.
    pub fn any<'w>(&mut self, words: &[&'w str]) -> Option<&'w str> {
        words.iter().copied().find(|word| self.eat(word).is_some())
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !wanted(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Reads a whole run of digits, if it has from `fewest` to `most` of them.
    pub fn digits(&mut self, fewest: usize, most: usize) -> Option<&'a str> {
        self.attempt(|ahead| {
            let digits = ahead.take_while(is_digit);
            (fewest..=most).contains(&digits.len()).then_some(digits)
        })
    }

    /// Reads a number of one or two digits, from `least` to `most`.
    pub fn small(&mut self, least: u8, most: u8) -> Option<u8> {
        self.attempt(|ahead| {
            ahead.digits(1, 2)?.parse().ok().filter(|n| (least..=most).contains(n))
        })
    }

    /// Whether one of `marks` is next, with a digit after it.
    pub fn continues_with(&self, marks: &[char]) -> bool {
        self.rest().strip_prefix(marks).is_some_and(|rest| rest.starts_with(is_digit))
    }
}

pub(super) fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

pub(super) fn is_latin(c: char) -> bool {
    c.is_ascii_alphabetic() || (matches!(c, 'À'..='ɏ') && c.is_alphabetic())
}

pub(super) fn is_word(c: char) -> bool {
    is_latin(c) || is_digit(c)
}

/// Whether `text` ends with one of `words`, whole and in any case.
pub(crate) fn ends_with_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| {
        let parts = text.len().checked_sub(word.len()).and_then(|at| text.split_at_checked(at));
        parts.is_some_and(|(head, tail)| {
            tail.eq_ignore_ascii_case(word)
                && !(head.ends_with(is_latin) && tail.starts_with(is_latin))
        })
    })
}
