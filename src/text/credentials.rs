//! Telling a credential by where it stands: under the name of a variable, a header or a field, or
//! in an address.

use std::ops::Range;

/// What a journal holds in a credential's place. It is plain text in YAML and in an address.
pub(crate) const REDACTED: &str = "_redacted_";

const ENDINGS: [&str; 16] = [
    "accesskey",
    "apikey",
    "auth",
    "authentication",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "jwt",
    "passphrase",
    "passwd",
    "password",
    "secret",
    "secretkey",
    "signature",
    "token",
];
const LAST_WORDS: [&str; 5] = ["pass", "pat", "pwd", "sig", "sshpass"];
/// A word of a secret variable's name is one of these, or ends in one, as `PGPASSWORD` does.
const VARIABLE_WORDS: [&str; 10] = [
    "accesskey",
    "apikey",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "sshpass",
    "token",
];
/// These make a secret only after another word, as in `MYSQL_PWD`. `PWD` alone is a folder.
const VARIABLE_ENDINGS: [&str; 5] = ["auth", "pass", "pat", "pw", "pwd"];
const NO_CREDENTIALS: [&str; 5] =
    ["idempotencykey", "nexttoken", "pagetoken", "publickey", "sortkey"];
/// A short `key` is more often a ticket's or a table's.
const SHORTEST_KEY: usize = 12;
/// After `-u name:`, anything shorter is more often a group, as for `docker run`.
const SHORTEST_PASSWORD: usize = 8;

/// A place in a text that is meant for a credential.
pub(crate) struct Slot {
    pub range: Range<usize>,
    /// A value with fewer bytes is something else.
    pub shortest: usize,
}

/// Whether an environment variable is a secret by its name.
pub(crate) fn names_secret(variable: &str) -> bool {
    let name = variable.to_ascii_lowercase();
    let is_telling =
        |word: &str| word == "key" || VARIABLE_WORDS.iter().any(|end| word.ends_with(end));
    name == "runner_store"
        || name.split('_').any(is_telling)
        || name.rsplit_once('_').is_some_and(|(_, last)| VARIABLE_ENDINGS.contains(&last))
}

/// The places for credentials in `text`, which stands under the key `name`, in order.
pub(crate) fn slots(name: &str, text: &str) -> Vec<Slot> {
    if let Some(shortest) = shortest_under(name) {
        return vec![Slot { range: 0..text.len(), shortest }];
    }
    if let ("-u" | "--user", Some(colon)) = (name, text.rfind(':')) {
        let is_login = !text.contains("://") && !text[colon..].starts_with(":-");
        if is_login {
            return vec![Slot { range: colon + 1..text.len(), shortest: SHORTEST_PASSWORD }];
        }
    }
    let mut slots: Vec<_> =
        logins(text).chain(parameters(text)).chain(bearers(text)).chain(header(text)).collect();
    slots.retain(|slot| !slot.range.is_empty());
    slots.sort_by_key(|slot| slot.range.start);
    slots.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    slots
}

/// The credentials inside an address or a command's argument.
pub(crate) fn within(text: &str) -> impl Iterator<Item = &str> {
    let filled = slots("", text).into_iter().filter(|slot| slot.range.len() >= slot.shortest);
    filled.map(|slot| &text[slot.range])
}

pub(crate) fn redacted(text: &str) -> String {
    within(text).fold(text.to_owned(), |text, found| text.replace(found, REDACTED))
}

/// `None` if what stands under `name` is no credential.
fn shortest_under(name: &str) -> Option<usize> {
    let name = Some(name).filter(|name| *name != "PWD")?.to_ascii_lowercase();
    let words: Vec<_> = name.split(['-', '_', '.']).collect();
    let (joined, last) = (words.concat(), words.last()?);
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| joined.ends_with(ending));
    if ends_in(&NO_CREDENTIALS) {
        None
    } else if ends_in(&ENDINGS) || LAST_WORDS.contains(last) {
        Some(1)
    } else {
        (*last == "key").then_some(SHORTEST_KEY)
    }
}

/// The password in `scheme://user:password@host`, or the token in `https://token@host`.
fn logins(text: &str) -> impl Iterator<Item = Slot> {
    text.match_indices("://").filter_map(|(at, mark)| {
        let start = at + mark.len();
        let (login, _) = text[start..].split(['/', '?', '#', ' ']).next()?.rsplit_once('@')?;
        let colon = login.match_indices(':').find(|(at, _)| !login[*at..].starts_with(":-"));
        let user = match colon {
            Some((colon, _)) => colon + 1,
            None if text[..at].ends_with("https") || text[..at].ends_with("http") => 0,
            None => return None,
        };
        Some(Slot { range: start + user..start + login.len(), shortest: 1 })
    })
}

/// The values in `?key=…`, `;Password=…`, `--token=…` and `PGPASSWORD=…`.
fn parameters(text: &str) -> impl Iterator<Item = Slot> {
    text.match_indices('=').filter_map(|(at, _)| {
        let before =
            text[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "-_".contains(c));
        let name = &text[before.len()..at];
        let is_variable = !name.contains(char::is_lowercase) && names_secret(name);
        let is_parameter =
            before.ends_with(['?', '&', ';']) || name.starts_with("--") || is_variable;
        let shortest = shortest_under(name).filter(|_| is_parameter)?;
        Some(Slot { range: word_at(text, at + 1), shortest })
    })
}

/// The last word of `X-Api-Key: …` or `Authorization: token …`.
fn header(text: &str) -> Option<Slot> {
    let (name, value) = text.split_once(": ")?;
    let is_header = !name.contains(' ') && !value.contains('\n') && value.split(' ').count() <= 2;
    let shortest = shortest_under(name).filter(|_| is_header)?;
    Some(Slot { range: text.rfind(' ')? + 1..text.len(), shortest })
}

fn bearers(text: &str) -> impl Iterator<Item = Slot> {
    text.match_indices("Bearer ")
        .map(|(at, mark)| Slot { range: word_at(text, at + mark.len()), shortest: SHORTEST_KEY })
}

fn word_at(text: &str, start: usize) -> Range<usize> {
    let length = text[start..].find(|c: char| c.is_whitespace() || "&#;\"'".contains(c));
    start..length.map_or(text.len(), |length| start + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_a_secret_by_its_name() {
        for name in ["API_KEY", "PGPASSWORD", "ORACLE_PWD", "SMTP_PASS", "SSHPASS", "npm_authToken"]
        {
            assert!(names_secret(name), "{name}");
        }
        for name in ["PWD", "OLDPWD", "MONKEY", "MAX_TOKENS", "GIT_ASKPASS", "SSH_AUTH_SOCK"] {
            assert!(!names_secret(name), "{name}");
        }
    }

    #[test]
    fn only_the_credential_is_redacted() {
        for (text, expected) in [
            ("postgres://ann:hunter2@db/x", "postgres://ann:***@db/x"),
            ("https://ghp_12345@example.com/a@b", "https://***@example.com/a@b"),
            ("http://h/v1?v=2&key=0123456789ab#top", "http://h/v1?v=2&key=***#top"),
            ("Server=db;Password=hunter2;Pool=1", "Server=db;Password=***;Pool=1"),
            ("--access-token=hunter2", "--access-token=***"),
            ("PGPASSWORD=hunter2 psql", "PGPASSWORD=*** psql"),
            ("X-Api-Key: hunter2", "X-Api-Key: ***"),
            ("Authorization: Bearer 0123456789ab", "Authorization: Bearer ***"),
        ] {
            assert_eq!(redacted(text), expected.replace("***", REDACTED));
        }
        for text in ["ssh://git@example.com/x", "http://h/?key=OPS-12&page_token=abc&max_tokens=9"]
        {
            assert_eq!(redacted(text), text);
        }
    }
}
