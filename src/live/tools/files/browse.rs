//! Listing, searching and reading a folder's files, in portions that fit a small window.

use std::collections::BTreeMap;
use std::path::Path;

use regex::RegexBuilder;
use tokio_util::sync::CancellationToken;

use super::{Root, abridged, document};
use crate::host::ToolOutput;
use crate::live::documents::Format;
use crate::live::protected::Access;
use crate::text::{cut_middle, names};

/// In bytes.
const PORTION: usize = 6000;
const LONGEST_MATCH: usize = 300;

/// Every file under `path` if they fit, and else its own files and a count for each folder.
pub(in crate::live::tools) fn list(root: &Root, path: &str) -> Result<ToolOutput, String> {
    let mut notes = Vec::new();
    let mut files = root.walk(path, &mut notes)?;
    files.retain(|file| !root.withholds(file));
    let mut lines: Vec<_> = files.iter().map(|file| file.name.clone()).collect();
    if lines.join("\n").len() > PORTION {
        let mut counts = BTreeMap::<&str, usize>::new();
        lines.clear();
        for file in &files {
            let ends = file.name.rmatch_indices('/').map(|(at, _)| at);
            match ends.take(file.entry.depth().saturating_sub(1)).last() {
                Some(end) => *counts.entry(&file.name[..end]).or_default() += 1,
                None => lines.push(file.name.clone()),
            }
        }
        lines
            .splice(..0, counts.iter().map(|(folder, count)| format!("{folder}/ ({count} files)")));
    }
    let text = portion(&lines, "no files", |more| format!("[{more} more are not shown]"));
    Ok(ToolOutput { text, notes: abridged(notes), ..ToolOutput::default() })
}

/// Finds `pattern` as it is written, and as a regular expression if it is one.
pub(in crate::live::tools) fn grep(
    root: &Root,
    path: &str,
    pattern: &str,
    keeps_markup: bool,
    cancel: &CancellationToken,
) -> Result<ToolOutput, String> {
    let compile = |pattern: &str| RegexBuilder::new(pattern).case_insensitive(true).build();
    let literal = regex::escape(pattern);
    let regex = (compile(pattern).and_then(|_| compile(&format!("{literal}|{pattern}"))))
        .or_else(|_| compile(&literal))
        .map_err(|error| error.to_string())?;
    let (mut lines, mut notes) = (Vec::new(), Vec::new());
    for file in root.walk(path, &mut notes)? {
        if cancel.is_cancelled() || lines.len() > PORTION {
            break;
        } else if root.withholds(&file) {
            continue;
        }
        let (name, inner) = (&file.name, Path::new(&file.name));
        let text = match document(root, inner, Format::of(inner, keeps_markup)) {
            Ok(document) => {
                notes.extend(document.gap.iter().map(|gap| format!("{name} {gap}")));
                document.text()
            }
            Err(why) => {
                notes.push(format!("{name} was left out: {why}"));
                continue;
            }
        };
        for (number, line) in (1..).zip(text.lines()) {
            if let Some(found) = regex.find(line) {
                let start =
                    line.floor_char_boundary(found.start().saturating_sub(LONGEST_MATCH / 3));
                let shown = if line.len() > LONGEST_MATCH { &line[start..] } else { line };
                lines.push(format!("{name}:{number}: {}", cut_middle(shown, LONGEST_MATCH)));
            }
        }
    }
    let text = portion(&lines, "no line matches", |_| {
        "[more lines match; narrow the pattern or the path]".into()
    });
    Ok(ToolOutput { text, notes: abridged(notes), ..ToolOutput::default() })
}

pub(in crate::live::tools) fn read_lines(
    root: &Root,
    path: &str,
    from_line: usize,
    keeps_markup: bool,
) -> Result<ToolOutput, String> {
    let read = |inner: &Path| document(root, inner, Format::of(inner, keeps_markup));
    let document = (root.on_file(path, Access::Browse, read))
        .map_err(|why| why + &hint(root, path).unwrap_or_default())?;
    let text = document.text();
    let all: Vec<_> = text.lines().collect();
    let total = all.len();
    let Some(lines) =
        all.get(from_line.saturating_sub(1)..).filter(|rest| !rest.is_empty() || total == 0)
    else {
        return Err(format!("`{path}` ends at line {total}"));
    };
    let text = portion(lines, "", |more| {
        let next = total - more + 1;
        format!("[the file has {total} lines; read on with from_line {next}]")
    });
    let notes = Vec::from_iter(document.gap.as_ref().map(|gap| format!("{path} {gap}")));
    Ok(ToolOutput { text, notes, ..ToolOutput::default() })
}

/// For a file that is not there.
fn hint(root: &Root, path: &str) -> Option<String> {
    if root.folder.exists(path) {
        return None;
    }
    let files = root.walk(".", &mut Vec::new()).ok()?;
    let names: Vec<_> = files.iter().map(|file| file.name.as_str()).collect();
    let elsewhere = names.iter().copied().find(|name| Path::new(name).ends_with(path));
    let nearest = elsewhere.or_else(|| names::nearest(path, &names))?;
    let file = files.iter().find(|file| file.name == nearest)?;
    (!root.withholds(file)).then(|| format!("; the nearest is `{nearest}`"))
}

/// The first lines that fit, and at least one. `ending` is told how many are left.
fn portion(lines: &[impl AsRef<str>], if_none: &str, ending: impl Fn(usize) -> String) -> String {
    let (mut shown, mut length) = (Vec::new(), 0);
    for line in lines.iter().map(AsRef::as_ref) {
        length += line.len() + 1;
        if length > PORTION && !shown.is_empty() {
            return format!("{}\n{}", shown.join("\n"), ending(lines.len() - shown.len()));
        }
        shown.push(line);
    }
    if shown.is_empty() { if_none.into() } else { shown.join("\n") }
}
