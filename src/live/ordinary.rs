//! Tells a value that is ordinary text from one that was made to be a secret.

/// More words than this are a passphrase.
const MOST_WORDS: usize = 2;
const LONGEST_WORD: usize = 14;
const MOST_CONSONANTS: usize = 4;

/// Whether `value` is a word or two, such as `postgres`, `created_at` or `orderDate`.
pub(super) fn is_ordinary(value: &str) -> bool {
    let mut spaced = String::new();
    for c in value.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let words: Vec<_> = spaced.split([' ', '_', '-', '.']).collect();
    words.len() <= MOST_WORDS && words.into_iter().all(is_word)
}

/// Letters in one case that can be said aloud.
fn is_word(word: &str) -> bool {
    let is_vowel = |c: char| !c.is_ascii() || "aeiouy".contains(c.to_ascii_lowercase());
    let is_one_case =
        !word.contains(char::is_lowercase) || !word.chars().skip(1).any(char::is_uppercase);
    word.chars().count() <= LONGEST_WORD
        && word.chars().all(char::is_alphabetic)
        && is_one_case
        && word.contains(is_vowel)
        && word.split(is_vowel).all(|consonants| consonants.len() <= MOST_CONSONANTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_ordinary_and_keys_are_not() {
        for value in ["postgres", "Password", "created_at", "orderDate", "PRODUCTION", "contraseña"]
        {
            assert!(is_ordinary(value), "{value}");
        }
        for value in
            ["hunter2hunter", "sk-abcdefgh", "aKqoPeZu", "qzxwvkrta", "my-secret-token", "p@ssword"]
        {
            assert!(!is_ordinary(value), "{value}");
        }
    }
}
