//! What a run reads before it starts: files, standard input and the environment.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::host::Stop;
use crate::live::{Document, Format};
use crate::text::{decode, names};
use crate::workflow::{Case, Environment, Sources, load_cases, parse_dotenv};

const MAX_INPUT: u64 = 32 << 20;

pub(super) fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Of the text, so that line ends make no difference.
pub(super) fn digest(bytes: &[u8]) -> String {
    let text = decode(bytes);
    crate::text::sha256(text.as_ref().map_or(bytes, String::as_bytes))
}

pub(crate) fn read_text(path: &Path) -> Result<String, Stop> {
    text_of(&path.display().to_string(), read_at_most(path, MAX_INPUT + 1))
}

/// The same for an input, which may be any document.
pub(super) fn read_document(path: &Path, notices: &mut Vec<String>) -> Result<String, Stop> {
    let (name, format) = (path.display().to_string(), Format::of(path, true));
    let read = match format {
        Format::Plain => match read_at_most(path, MAX_INPUT + 1) {
            Ok(bytes) if bytes.len() as u64 <= MAX_INPUT => Document::of_bytes(bytes, format),
            refused => return text_of(&name, refused),
        },
        _ => File::open(path).and_then(|file| Document::read(file, format)),
    };
    notices.extend(read.iter().flat_map(|read| read.warnings(&name)));
    text_of(&name, read.map(|read| read.text().into_bytes()))
}

pub(crate) fn read_stdin() -> Result<String, Stop> {
    let mut bytes = Vec::new();
    text_of(
        "standard input",
        io::stdin().take(MAX_INPUT + 1).read_to_end(&mut bytes).map(|_| bytes),
    )
}

/// Whether text is waiting in a pipe or a file on standard input. This takes none of it, and never
/// waits.
#[cfg(unix)]
pub(super) fn stdin_has_text() -> bool {
    let stdin = io::stdin();
    !io::IsTerminal::is_terminal(&stdin)
        && rustix::io::ioctl_fionread(&stdin).is_ok_and(|bytes| bytes > 0)
}

#[cfg(not(unix))]
pub(super) fn stdin_has_text() -> bool {
    false
}

/// Gives the cases and the warnings.
pub(crate) fn read_cases(path: &Path) -> Result<(Vec<Case>, Vec<String>), Stop> {
    let environment = &Environment { values: variables()?, ..Environment::default() };
    let sources = Sources { read: &read_at_most, environment, overrides: &[] };
    load_cases(path, sources).map_err(Stop::Invalid)
}

fn text_of(name: &str, bytes: io::Result<Vec<u8>>) -> Result<String, Stop> {
    let text = match bytes {
        Ok(bytes) if bytes.len() as u64 > MAX_INPUT => Err("it is over the limit of 32 MiB".into()),
        Ok(bytes) => decode(&bytes).map_err(str::to_owned),
        Err(error) => Err(error.to_string()),
    };
    text.map_err(|why| Stop::Invalid(format!("cannot read {name}: {why}")))
}

/// `.env` in the current folder, under the real environment.
pub(crate) fn variables() -> Result<BTreeMap<String, String>, Stop> {
    let dotenv = Path::new(".env");
    let written = if dotenv.is_file() {
        parse_dotenv(&read_text(dotenv)?).map_err(Stop::Invalid)?
    } else {
        BTreeMap::new()
    };
    let real = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let all = written.into_iter().chain(real.filter(|(_, value)| !value.is_empty()));
    Ok(all.map(|(name, value)| (names::variable(&name).into_owned(), value)).collect())
}
