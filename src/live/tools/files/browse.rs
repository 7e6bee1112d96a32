//! Listing, searching and reading a folder's files. A model gets portions that fit a small window.

use std::collections::BTreeMap;
use std::path::Path;

use regex::RegexBuilder;
use tokio_util::sync::CancellationToken;

use super::{Root, abridged, document, view};
use crate::host::{Extent, Serving, ToolOutput};
use crate::live::Vault;
use crate::live::documents::Format;
use crate::live::protected::Access;
use crate::text::{cut_middle, names};

/// In bytes.
const PORTION: usize = 6000;
const LONGEST_MATCH: usize = 300;
/// No step is given more than this, so a search need not go on.
const LONGEST_WHOLE: usize = 32 << 20;
/// Part of the line that ends a portion of a file.
pub(super) const READ_ON: &str = "; read on with from_line";

/// Every file under `path` if they fit, and else its own files and a count for each folder.
pub(in crate::live::tools) fn list(
    root: &Root,
    path: &str,
    serving: Serving,
) -> Result<ToolOutput, String> {
    let mut notes = Vec::new();
    let mut files = root.walk(path, &mut notes)?;
    files.retain(|file| !root.withholds(file));
    let mut lines: Vec<_> = files.iter().map(|file| file.name.clone()).collect();
    if serving == Serving::Whole {
        let data = Some(lines.into());
        return Ok(ToolOutput { data, notes: abridged(notes), ..ToolOutput::default() });
    } else if lines.join("\n").len() > PORTION {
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
    let (text, _) = portion(&lines, "no files", |more| format!("[{more} more are not shown]"));
    Ok(ToolOutput { text, notes: abridged(notes), ..ToolOutput::default() })
}

/// Finds `pattern` as it is written, and as a regular expression if it is one.
pub(in crate::live::tools) fn grep(
    root: &Root,
    path: &str,
    pattern: &str,
    keeps_markup: bool,
    serving: Serving,
    cancel: &CancellationToken,
) -> Result<ToolOutput, String> {
    let compile = |pattern: &str| RegexBuilder::new(pattern).case_insensitive(true).build();
    let literal = regex::escape(pattern);
    let regex = (compile(pattern).and_then(|_| compile(&format!("{literal}|{pattern}"))))
        .or_else(|_| compile(&literal))
        .map_err(|error| error.to_string())?;
    let (mut lines, mut notes, mut length) = (Vec::new(), Vec::new(), 0);
    let enough = if serving == Serving::Whole { LONGEST_WHOLE } else { PORTION };
    for file in root.walk(path, &mut notes)? {
        if cancel.is_cancelled() || length > enough {
            break;
        }
        let (name, inner) = (&file.name, Path::new(&file.name));
        let (text, warnings) = match document(root, inner, Format::of(inner, keeps_markup)) {
            Ok(document) => (document.text(), document.warnings(name).collect()),
            Err(why) => (String::new(), vec![format!("{name} was left out: {why}")]),
        };
        let mut matching = (1..)
            .zip(text.lines())
            .filter_map(|(number, line)| Some((number, line, regex.find(line)?)))
            .peekable();
        // Telling a secret costs more than searching it, so only a file that would be named is judged.
        if (warnings.is_empty() && matching.peek().is_none()) || root.withholds(&file) {
            continue;
        }
        notes.extend(warnings);
        for (number, line, found) in matching {
            let shown = match serving {
                Serving::Portion => around(line, found.start()),
                Serving::Whole => line.to_owned(),
            };
            let line = format!("{name}:{number}: {shown}");
            length += line.len() + 1;
            lines.push(line);
        }
    }
    let more = |_| "[more lines match; narrow the pattern or the path]".into();
    let (text, was_cut) = match serving {
        Serving::Portion => (portion(&lines, "no line matches", more).0, false),
        Serving::Whole => (lines.join("\n"), length > enough),
    };
    Ok(ToolOutput { text, was_cut, notes: abridged(notes), ..ToolOutput::default() })
}

/// Of a long line, the part in which the match at `start` lies.
fn around(line: &str, start: usize) -> String {
    let start = line.floor_char_boundary(start.saturating_sub(LONGEST_MATCH / 3));
    cut_middle(if line.len() > LONGEST_MATCH { &line[start..] } else { line }, LONGEST_MATCH)
}

pub(in crate::live::tools) fn read_lines(
    root: &Root,
    path: &str,
    from_line: usize,
    keeps_markup: bool,
    serving: Serving,
    vault: &Vault,
) -> Result<ToolOutput, String> {
    let format = Format::of(Path::new(path), keeps_markup);
    let read = |inner: &Path| Ok((document(root, inner, format)?, view::file(root, inner)));
    let (document, file) = (root.on_file(path, Access::Browse, read))
        .map_err(|why| why + &hint(root, path).unwrap_or_default())?;
    // A secret of several lines could not be found in a portion.
    let whole = vault.mask(document.text());
    let (total, skipped) = (whole.lines().count(), from_line.saturating_sub(1));
    if skipped >= total.max(1) {
        return Err(format!("`{path}` ends at line {total}"));
    }
    let (text, shown) = match serving {
        Serving::Whole => (whole.split_inclusive('\n').skip(skipped).collect(), total - skipped),
        Serving::Portion => portion(&Vec::from_iter(whole.lines().skip(skipped)), "", |more| {
            format!("[the file has {total} lines{READ_ON} {}]", total - more + 1)
        }),
    };
    let extent = match format {
        Format::Plain => Extent::Lines { first: skipped + 1, last: skipped + shown, total },
        _ => Extent::Excerpt,
    };
    let notes = document.warnings(path).collect();
    let view = Some(view::of(file, whole.as_bytes(), extent, vault));
    Ok(ToolOutput { text, notes, view, ..ToolOutput::default() })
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

/// The first lines that fit, and at least one, with their number. `ending` is told how many are left.
pub(in crate::live::tools) fn portion(
    lines: &[impl AsRef<str>],
    if_none: &str,
    ending: impl Fn(usize) -> String,
) -> (String, usize) {
    let (mut shown, mut length) = (Vec::new(), 0);
    for line in lines.iter().map(AsRef::as_ref) {
        length += line.len() + 1;
        if length > PORTION && !shown.is_empty() {
            let ending = ending(lines.len() - shown.len());
            return (format!("{}\n{ending}", shown.join("\n")), shown.len());
        }
        shown.push(line);
    }
    (if shown.is_empty() { if_none.into() } else { shown.join("\n") }, shown.len())
}
