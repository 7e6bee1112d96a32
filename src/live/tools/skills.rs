//! Skills: folders that each have a `SKILL.md`.

use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use serde_json::json;

use super::files::{self, Root};
use crate::host::{Serving, ToolOutput};
use crate::live::documents::bytes_of;
use crate::live::{Protected, Vault};
use crate::text::skill::{SkillHead, head_of};
use crate::text::{decode, names};

const MAIN_FILE: &str = "SKILL.md";
/// So many of a skill's other files are named.
const MOST_NAMED: usize = 30;

pub(super) struct Skill {
    pub head: SkillHead,
    pub folder: PathBuf,
}

/// The `SKILL.md` in `folder`, or else that of each folder in it.
pub(crate) fn skill_files(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let (own, name) = (folder.join(MAIN_FILE), folder.display());
    if own.is_file() {
        return Ok(vec![own]);
    }
    let entries =
        fs::read_dir(folder).map_err(|error| format!("cannot open the folder {name}: {error}"))?;
    let files = entries.flatten().map(|entry| entry.path().join(MAIN_FILE));
    let mut files: Vec<_> = files.filter(|file| file.is_file()).collect();
    files.sort();
    if files.is_empty() {
        return Err(format!("there is no {MAIN_FILE} in {name}, or in a folder directly in it"));
    }
    Ok(files)
}

/// Of two with one name, the first is kept.
pub(super) fn all_in(folders: &[PathBuf]) -> Result<Vec<Skill>, String> {
    let mut skills = Vec::<Skill>::new();
    for folder in folders {
        for file in skill_files(folder)? {
            let name = file.display();
            let bytes = File::open(&file).and_then(bytes_of).map_err(|error| error.to_string());
            let text = bytes.and_then(|bytes| decode(&bytes).map_err(String::from));
            let head = head_of(&text.map_err(|why| format!("cannot read {name}: {why}"))?)
                .map_err(|it| format!("{name}:{}: {}; {}", it.line, it.message, it.help))?;
            if skills.iter().all(|known| known.head.name != head.name) {
                skills.push(Skill { head, folder: file.parent().unwrap_or(folder).to_owned() });
            }
        }
    }
    Ok(skills)
}

pub(super) fn list(folders: &[PathBuf]) -> Result<ToolOutput, String> {
    let heads = Vec::from_iter(all_in(folders)?.into_iter().map(|skill| skill.head));
    Ok(ToolOutput { data: Some(json!(heads)), ..ToolOutput::default() })
}

/// One file of a skill. Its `SKILL.md` starts with the names of the others.
pub(super) fn read(
    folders: &[PathBuf],
    name: &str,
    file: &str,
    from_line: usize,
    protected: &Protected,
    vault: &Vault,
) -> Result<ToolOutput, String> {
    let skills = all_in(folders)?;
    let known: Vec<_> = skills.iter().map(|skill| skill.head.name.as_str()).collect();
    let meant = names::same(name, &known);
    let Some(skill) = skills.iter().find(|skill| Some(&*skill.head.name) == meant) else {
        return Err(format!("there is no skill `{name}`; the skills are: {}", known.join(", ")));
    };
    let root = Root::open(&skill.folder.to_string_lossy(), protected)?;
    // A small model fills in `file` before it has seen which there are.
    let is_made_up = Path::new(file).components().all(|part| matches!(part, Component::Normal(_)))
        && !skill.folder.join(file).exists();
    let note = if is_made_up {
        format!("[it has no `{file}`, so this is {MAIN_FILE}]\n")
    } else {
        String::new()
    };
    let (file, from_line) = match file {
        _ if is_made_up => (MAIN_FILE, 1),
        "" => (MAIN_FILE, from_line),
        _ => (file, from_line),
    };
    let mut output = files::read_lines(&root, file, from_line, true, Serving::Portion, vault)?;
    if file == MAIN_FILE && from_line == 1 {
        let others = root.walk(".", &mut Vec::new())?.into_iter();
        let others = others.filter(|other| other.name != MAIN_FILE && !root.withholds(other));
        let mut others: Vec<_> = others.map(|other| other.name).collect();
        others.sort_by_key(|name| name.matches('/').count());
        let more = if others.len() > MOST_NAMED { ", …" } else { "" };
        others.truncate(MOST_NAMED);
        if !others.is_empty() {
            output.text.insert_str(0, &format!("[its other files: {}{more}]\n", others.join(", ")));
        }
    }
    output.text.insert_str(0, &note);
    Ok(ToolOutput { view: None, ..output })
}
