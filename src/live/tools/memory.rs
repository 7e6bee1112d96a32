//! A memory: a Markdown file with an entry on each line, which a person may edit too.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::host::ToolOutput;
use crate::live::{expand_home, replace_file};
use crate::text::terms::stems;
use crate::text::{decode, fingerprint, sha256};

const CONTEXTS: &str = ".runner/memory/contexts";
/// In bytes.
const LONGEST_ENTRY: usize = 1000;
const LONGEST_FILE: usize = 4 << 20;
const SHOWN: usize = 1500;

pub(super) struct Memory {
    path: PathBuf,
}

impl Memory {
    /// `context` is a served caller's, so it is never part of a path.
    pub fn at(file: &str, context: Option<&str>) -> Result<Self, String> {
        let own = |context: &str| {
            Path::new(CONTEXTS).join(sha256(context.as_bytes())).join(fingerprint(file) + ".md")
        };
        Ok(Self { path: context.map_or_else(|| expand_home(file), |context| Ok(own(context)))? })
    }

    /// Every entry if they fit, and else the best for `query`, and then the newest.
    pub fn recall(&self, query: &str) -> Result<ToolOutput, String> {
        let text = match read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.map_err(unusable)?.0,
        };
        let (wanted, all) = (stems(query), Vec::from_iter(text.lines().filter_map(entry_in)));
        let mut ranked = Vec::from_iter(0..all.len());
        ranked
            .sort_by_cached_key(|at| Reverse((stems(all[*at]).intersection(&wanted).count(), *at)));
        let mut length = 0;
        ranked.retain(|at| {
            let fits = length == 0 || length + all[*at].len() <= SHOWN;
            length += if fits { all[*at].len() } else { 0 };
            fits
        });
        ranked.sort_unstable();
        let entries: Vec<_> = ranked.into_iter().map(|at| all[at]).collect();
        let data = json!({"memories": entries, "not_shown": all.len() - entries.len()});
        Ok(ToolOutput { data: Some(data), ..ToolOutput::default() })
    }

    pub fn remember(&self, entry: &str) -> Result<ToolOutput, String> {
        let line = format!("- {}", Vec::from_iter(entry.split_whitespace()).join(" "));
        let entry = entry_in(&line).ok_or("there is nothing to remember; give a sentence")?;
        if entry.len() > LONGEST_ENTRY {
            return Err(format!("a memory is at most {LONGEST_ENTRY} bytes; give one short fact"));
        }
        self.change(|lines| {
            if !lines.iter().filter_map(|line| entry_in(line)).any(|known| is_same(known, entry)) {
                lines.push(line.clone());
            }
            Ok(format!("remembered: {entry}"))
        })
    }

    /// Removes the entry that is `words`, or the only one that has them.
    pub fn forget(&self, words: &str) -> Result<ToolOutput, String> {
        self.change(|lines| {
            let entries = lines.iter().enumerate().filter_map(|(at, it)| Some((at, entry_in(it)?)));
            let (same, others): (Vec<_>, Vec<_>) = entries.partition(|(_, it)| is_same(it, words));
            let wanted = stems(words);
            let has_them =
                |(_, entry): &(_, &str)| !wanted.is_empty() && stems(entry).is_superset(&wanted);
            let found =
                if same.is_empty() { others.into_iter().filter(has_them).collect() } else { same };
            let (at, told) = match found[..] {
                [] => return Err("no memory has these words; copy one as it stands".into()),
                [(_, one), (_, other), ..] if one != other => {
                    return Err(format!("that fits \"{one}\" and \"{other}\"; copy one whole"));
                }
                [(at, entry), ..] => (at, format!("forgot: {entry}")),
            };
            lines.remove(at);
            Ok(told)
        })
    }

    fn change(
        &self,
        edit: impl FnOnce(&mut Vec<String>) -> Result<String, String>,
    ) -> Result<ToolOutput, String> {
        let _turn = self.wait_for_turn().map_err(unusable)?;
        let (old, line_end) = read(&self.path).map_err(unusable)?;
        let mut lines = old.lines().map(str::to_owned).collect();
        let text = edit(&mut lines)?;
        let new: String = lines.iter().flat_map(|line| [line.as_str(), line_end]).collect();
        if new.len() > LONGEST_FILE {
            return Err(format!("the memory is full, at {} MiB", LONGEST_FILE >> 20));
        }
        replace_file(&self.path, new.as_bytes()).map_err(unusable)?;
        Ok(ToolOutput { text, ..ToolOutput::default() })
    }

    /// Makes the file if need be. The lock is on a file beside it, since a change replaces this one.
    fn wait_for_turn(&self) -> io::Result<File> {
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut options = File::options();
        options.append(true).create(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.open(&self.path)?;
        let real = self.path.canonicalize()?;
        let name = format!(".{}.lock", real.file_name().unwrap_or_default().display());
        let lock = options.read(true).open(real.with_file_name(name))?;
        lock.lock()?;
        Ok(lock)
    }
}

/// The text, and how its lines end.
fn read(path: &Path) -> io::Result<(String, &'static str)> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(LONGEST_FILE as u64 + 1).read_to_end(&mut bytes)? > LONGEST_FILE {
        return Err(io::Error::other(format!(
            "it is over the limit of {} MiB",
            LONGEST_FILE >> 20
        )));
    }
    let line_end = if bytes.contains(&b'\r') { "\r\n" } else { "\n" };
    Ok((decode(&bytes).map_err(io::Error::other)?, line_end))
}

/// Any line but a heading or a rule, without its bullet.
fn entry_in(line: &str) -> Option<&str> {
    let line = line.trim();
    let entry = ["- ", "* ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet));
    let entry = entry.or(Some(line).filter(|line| !line.starts_with('#')))?;
    entry.contains(char::is_alphanumeric).then(|| entry.trim())
}

fn is_same(one: &str, other: &str) -> bool {
    let plain = |text: &str| text.trim().trim_end_matches('.').to_lowercase();
    plain(one) == plain(other)
}

fn unusable(error: io::Error) -> String {
    format!("the memory's file cannot be used: {error}")
}
