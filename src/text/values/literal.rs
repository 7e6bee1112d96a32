//! Values that have one spelling: URLs, e-mail addresses, paths and ids.

use super::Reading;
use super::number;
use super::scanner::{Scanner, is_digit, is_latin, is_word};
use crate::text::words::{EXTENSIONS, PREFIXES};

/// No address or id is longer, and the limit keeps a scan linear.
const LONGEST: usize = 300;
const UUID_DIGITS: usize = 32;

/// Reads a URL, an e-mail address or a path.
pub(super) fn address(scanner: &mut Scanner<'_>) -> Option<Vec<Reading>> {
    let reading = [url, email, path].into_iter().find_map(|reader| scanner.attempt(reader))?;
    Some(vec![reading])
}

fn url(scanner: &mut Scanner<'_>) -> Option<Reading> {
    scanner.any(&["https://www.", "http://www.", "https://", "http://", "ftp://", "www."])?;
    let rest = run(scanner, |c| c.is_ascii_graphic() && !"<>\"'`()[]{}|\\*".contains(c))?;
    Some(Reading::Url(rest.into()))
}

fn email(scanner: &mut Scanner<'_>) -> Option<Reading> {
    let address = run(scanner, |c| c.is_ascii_alphanumeric() || "@._+-".contains(c))?;
    let (name, host) = address.split_once('@')?;
    let is_address = name.starts_with(is_word) && host.contains('.') && host.ends_with(is_latin);
    is_address.then(|| Reading::Id(key(address)))
}

fn path(scanner: &mut Scanner<'_>) -> Option<Reading> {
    let stands_alone = scanner
        .before()
        .chars()
        .next_back()
        .is_none_or(|c| c.is_whitespace() || "\"'`([=:、「はにをの".contains(c));
    let start = *scanner;
    let has_drive = scanner.rest().starts_with(is_latin) && scanner.rest().get(1..3) == Some(":\\");
    if has_drive {
        scanner.at += 2;
    }
    run(scanner, |c| is_word(c) || "/\\._-~".contains(c))?;
    let path = &start.rest()[..scanner.at - start.at];
    let has_root = has_drive
        || ["./", "../", "~/"].iter().any(|root| path.starts_with(root))
        || path
            .strip_prefix('/')
            .is_some_and(|rest| rest.starts_with(is_latin) && rest.contains('/'));
    let is_file = path.rsplit_once('.').is_some_and(|(stem, extension)| {
        // Node.js is no file.
        let is_product = extension == "js" && stem.starts_with(char::is_uppercase);
        EXTENSIONS.contains(&extension) && stem.ends_with(is_word) && !is_product
    });
    let is_path =
        (has_root && stands_alone) || (is_file && (stands_alone || path.starts_with(is_word)));
    is_path.then(|| Reading::Phrase(path.trim_start_matches("./").into()))
}

/// Reads an id: letters and digits together, or three or more groups of digits.
pub(super) fn id(scanner: &mut Scanner<'_>) -> Option<Vec<Reading>> {
    let start = *scanner;
    let mut id = run(scanner, |c| c.is_ascii_alphanumeric() || "-_.".contains(c))?;
    if !id.starts_with(is_word) || !id.contains(is_digit) {
        return None;
    }
    // A full stop belongs to an id only before a digit, and "COVID-19-related" ends in a word.
    if let Some((stop, _)) =
        id.match_indices('.').find(|(at, _)| !id[at + 1..].starts_with(is_digit))
    {
        id = &id[..stop];
    }
    while let Some((head, tail)) = id.rsplit_once('-')
        && head.contains(char::is_uppercase)
        && tail.chars().all(char::is_lowercase)
    {
        id = head;
    }
    scanner.at = start.at + id.len();
    let mut number = start;
    let is_number = number::quantity(&mut number).is_some();
    let beyond = id.get(number.at - start.at..).unwrap_or("");
    let is_id = if !id.contains(is_latin) {
        // 1.234.567 is a number, and 1.5-2.5 is a range.
        let has_groups = |mark| id.split(mark).count() > 2;
        (has_groups('-') && !id.contains('.')) || (has_groups('.') && beyond.starts_with('.'))
    } else if is_number {
        // "5-star", "1990s" and "5kg-8kg" start with a number. "12B" and "3f2a" do not.
        let suffix = beyond.split('-').next().unwrap_or("");
        suffix.contains(|c: char| is_digit(c) || c.is_uppercase()) || id.split('-').count() == 5
    } else {
        let head = id.split('-').next().unwrap_or(id);
        id.contains(is_digit) && !PREFIXES.iter().any(|prefix| prefix.eq_ignore_ascii_case(head))
    };
    if !is_id {
        return None;
    }
    let mut readings = vec![Reading::Id(key(id)), Reading::Phrase(id.into())];
    if id.contains(is_latin) {
        readings.push(Reading::Phrase(id.replace('-', " ")));
        // The letters of v1.2 and of extension x4412 only say what the number is.
        let number =
            ["v", "V", "x", "ext.", "Ext.", "No."].iter().find_map(|label| id.strip_prefix(label));
        readings.extend(
            number
                .filter(|number| number.starts_with(is_digit))
                .map(|number| Reading::Phrase(number.into())),
        );
    } else {
        // A phone number may be grouped with brackets or spaces instead.
        let groups: Vec<_> = id.split('-').collect();
        let spellings = [groups.join(" "), groups.join("."), groups.concat()];
        readings.extend(spellings.map(Reading::Phrase));
        if let [first, second, rest @ ..] = &groups[..] {
            for last in [rest.join("-"), rest.join(" ")] {
                readings.push(Reading::Phrase(format!("({first}) {second}-{last}")));
                readings.push(Reading::Phrase(format!("({first}) {second} {last}")));
                readings.push(Reading::Phrase(format!("{first}({second}){last}")));
            }
        }
    }
    Some(readings)
}

/// Reads a run of digits that is too long to be a number.
pub(super) fn digits(scanner: &mut Scanner<'_>) -> Option<Vec<Reading>> {
    Some(vec![Reading::Id(scanner.digits(1, usize::MAX)?.into())])
}

/// Hyphens are free, except between the numbers of a short id: AB-12-3 is not AB-1-23.
fn key(id: &str) -> String {
    let is_short_code = id.contains(is_latin) && id.len() < UUID_DIGITS;
    let mut key = String::new();
    for part in id.split('-') {
        if is_short_code && key.ends_with(is_digit) && part.starts_with(is_digit) {
            key.push('-');
        }
        key.push_str(&part.to_lowercase());
    }
    key
}

/// Reads a run of `wanted` characters, up to its last letter or digit.
fn run<'a>(scanner: &mut Scanner<'a>, wanted: impl Fn(char) -> bool) -> Option<&'a str> {
    let rest = scanner.rest();
    let run = Scanner::new(&rest[..rest.floor_char_boundary(LONGEST)], 0).take_while(wanted);
    let run = run.trim_end_matches(|c| !is_word(c));
    scanner.at += run.len();
    (!run.is_empty()).then_some(run)
}
