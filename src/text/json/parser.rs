//! A parser for JSON as models write it: with comments, trailing commas, bare keys, single quotes,
//! Python's words and raw line breaks. What has two readings is refused.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::number;

const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Flaw {
    #[error("the JSON is broken or incomplete")]
    Syntax,
    #[error("a backslash in the JSON has two readings; write each backslash of a text as `\\\\`")]
    Backslash,
    #[error("the JSON gives the key `{0}` two values")]
    Duplicate(String),
    #[error("the number {0} has more digits than can be kept; round it, or write it as a string")]
    Digits(String),
}

/// A value, with the spellings that a `Value` forgets.
#[derive(Clone, Debug, Default)]
pub(crate) struct Literal {
    /// A number with too many digits is rounded here; [`Self::exact`] refuses it.
    pub value: Value,
    /// Each decimal, huge integer and word of Python as it was written, by its JSON pointer.
    pub spellings: BTreeMap<String, String>,
}

impl Literal {
    pub fn exact(self) -> Result<Value, Flaw> {
        self.check_digits(&self.value)?;
        Ok(self.value)
    }

    /// Objects if `reading`, which was made from this value, holds a number that was rounded.
    pub fn check_digits(&self, reading: &Value) -> Result<(), Flaw> {
        for (pointer, written) in &self.spellings {
            if let Some(Value::Number(read)) = reading.pointer(pointer)
                && !number::is_exact(written, read)
            {
                return Err(Flaw::Digits(written.clone()));
            }
        }
        Ok(())
    }
}

/// The value that `text` starts with, and what follows it.
pub(super) fn parse(text: &str) -> Result<(Literal, &str), Flaw> {
    let mut parser = Parser { rest: text, ..Parser::default() };
    let value = parser.value(0)?;
    // In "C:\temp\docs", `\d` shows that backslashes were not escaped, so `\t` may be no tab.
    if parser.has_bare_backslash && parser.has_escape {
        return Err(Flaw::Backslash);
    }
    Ok((Literal { value, spellings: parser.spellings }, parser.rest))
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    pointer: String,
    spellings: BTreeMap<String, String>,
    has_escape: bool,
    has_bare_backslash: bool,
}

impl<'a> Parser<'a> {
    fn value(&mut self, depth: usize) -> Result<Value, Flaw> {
        match self.peek()? {
            '{' | '[' if depth == MAX_DEPTH => Err(Flaw::Syntax),
            '{' => self.object(depth + 1),
            '[' => self.list(depth + 1),
            '"' | '\'' => self.string().map(Value::from),
            _ => self.scalar(),
        }
    }

    fn object(&mut self, depth: usize) -> Result<Value, Flaw> {
        let mut fields = Map::new();
        self.sequence('}', |parser| {
            let key = match parser.peek()? {
                '"' | '\'' => parser.string()?,
                _ => parser.word()?.to_owned(),
            };
            if !parser.eat(':')? {
                return Err(Flaw::Syntax);
            }
            let value = parser.member(&key, depth)?;
            if fields.get(&key).is_some_and(|earlier| *earlier != value) {
                return Err(Flaw::Duplicate(key));
            }
            fields.insert(key, value);
            Ok(())
        })?;
        Ok(fields.into())
    }

    fn list(&mut self, depth: usize) -> Result<Value, Flaw> {
        let mut items = Vec::new();
        self.sequence(']', |parser| {
            items.push(parser.member(&items.len().to_string(), depth)?);
            Ok(())
        })?;
        Ok(items.into())
    }

    /// Reads from an opening bracket to `closer`.
    fn sequence(
        &mut self,
        closer: char,
        mut item: impl FnMut(&mut Self) -> Result<(), Flaw>,
    ) -> Result<(), Flaw> {
        self.next()?;
        while !self.eat(closer)? {
            item(self)?;
            if !self.eat(',')? && self.peek()? != closer {
                return Err(Flaw::Syntax);
            }
        }
        Ok(())
    }

    fn member(&mut self, key: &str, depth: usize) -> Result<Value, Flaw> {
        let outer = self.pointer.len();
        self.pointer.push('/');
        self.pointer.push_str(&key.replace('~', "~0").replace('/', "~1"));
        let value = self.value(depth);
        self.pointer.truncate(outer);
        value
    }

    fn scalar(&mut self) -> Result<Value, Flaw> {
        let written = self.word()?;
        let value = match written {
            "true" | "True" => Value::Bool(true),
            "false" | "False" => Value::Bool(false),
            "null" | "None" => return Ok(Value::Null),
            _ => number::parse(written).ok_or(Flaw::Syntax)?.into(),
        };
        if value.is_f64() || written.starts_with(['T', 'F', '+']) {
            let earlier = self.spellings.insert(self.pointer.clone(), written.to_owned());
            if earlier.is_some_and(|earlier| earlier != written) {
                return Err(Flaw::Duplicate(self.pointer[1..].to_owned()));
            }
        }
        Ok(value)
    }

    fn word(&mut self) -> Result<&'a str, Flaw> {
        let is_inside = |c: char| c.is_alphanumeric() || "_$.+-".contains(c);
        let after = self.rest.trim_start_matches(is_inside);
        let word = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        if word.is_empty() { Err(Flaw::Syntax) } else { Ok(word) }
    }

    fn string(&mut self) -> Result<String, Flaw> {
        let (quote, mut text) = (self.next()?, String::new());
        loop {
            match self.next()? {
                '\\' => text.push(self.escape(quote)?),
                c if c == quote => return Ok(text),
                c => text.push(c),
            }
        }
    }

    /// What follows a backslash. One that starts no escape stands for itself, as in `\d+`.
    fn escape(&mut self, quote: char) -> Result<char, Flaw> {
        let after_backslash = self.rest;
        let letter = self.next()?;
        let meant = match letter {
            _ if letter == quote => return Ok(quote),
            // `\frac` and `\bword` are valid JSON, and nobody means a form feed or a backspace.
            'b' | 'f' if self.rest.starts_with(|c: char| c.is_ascii_lowercase()) => {
                return Err(Flaw::Backslash);
            }
            // Python's escape, or a pattern's own text.
            'x' if hex(self.rest, 2).is_some() => return Err(Flaw::Backslash),
            'u' if hex(self.rest, 4).is_some() => self.unicode().ok_or(Flaw::Syntax)?,
            'b' => '\u{8}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            '\\' | '/' | '"' | '\'' => letter,
            _ => {
                (self.rest, self.has_bare_backslash) = (after_backslash, true);
                return Ok('\\');
            }
        };
        self.has_escape = true;
        Ok(meant)
    }

    fn unicode(&mut self) -> Option<char> {
        let first = hex(self.rest, 4)?;
        self.rest = &self.rest[4..];
        if let Some(whole) = char::from_u32(first.into()) {
            return Some(whole);
        }
        let second = hex(self.rest.strip_prefix("\\u")?, 4)?;
        self.rest = &self.rest[6..];
        char::decode_utf16([first, second]).next()?.ok()
    }

    fn next(&mut self) -> Result<char, Flaw> {
        let next = self.rest.chars().next().ok_or(Flaw::Syntax)?;
        self.rest = &self.rest[next.len_utf8()..];
        Ok(next)
    }

    /// Skips spaces and comments.
    fn peek(&mut self) -> Result<char, Flaw> {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return self.rest.chars().next().ok_or(Flaw::Syntax),
            };
            self.rest = self.rest[2..].split_once(end).ok_or(Flaw::Syntax)?.1;
        }
    }

    fn eat(&mut self, wanted: char) -> Result<bool, Flaw> {
        let is_next = self.peek()? == wanted;
        if is_next {
            self.next()?;
        }
        Ok(is_next)
    }
}

/// The value of the hexadecimal `digits` that `text` starts with.
pub(crate) fn hex(text: &str, digits: usize) -> Option<u16> {
    let digits = text.get(..digits).filter(|text| text.bytes().all(|b| b.is_ascii_hexdigit()))?;
    u16::from_str_radix(digits, 16).ok()
}
