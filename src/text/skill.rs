//! The head of a `SKILL.md`, in the Agent Skills format.

use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize, Serialize)]
#[serde(expecting = "lines such as `name: …` and `description: …`")]
pub(crate) struct SkillHead {
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub description: String,
}

#[derive(Debug)]
pub(crate) struct SkillMistake {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
    pub help: &'static str,
}

const FENCE: &str = "---";

/// Any other field is left alone, as are the format's rules for a name: published skills bend them.
pub(crate) fn head_of(text: &str) -> Result<SkillHead, SkillMistake> {
    let mistake = |line, message: &str, help| SkillMistake { line, message: message.into(), help };
    let is_fence = |line: &&str| line.trim_end() == FENCE;
    let mut lines = text.lines();
    let length = lines.next().filter(is_fence).and_then(|_| lines.position(|it| is_fence(&it)));
    let Some(length) = length else {
        let help = "start the file with `---`, `name: …`, `description: …` and `---`, a line each";
        return Err(mistake(1, "this skill has no head between two lines of `---`", help));
    };
    let yaml = Vec::from_iter(text.lines().take(1 + length)).join("\n");
    let head: SkillHead = serde_yaml::from_str(&yaml)
        .or_else(|error| serde_yaml::from_str(&with_description_quoted(&yaml)).map_err(|_| error))
        .map_err(|error| {
            let line = error.location().map_or(1, |at| at.line().min(1 + length));
            let message = format!("the head of this skill cannot be read: {error}");
            mistake(line, &message, "write it as YAML, with any unusual text in quotes")
        })?;
    let line_of = |key: &str| yaml.lines().position(|line| line.starts_with(key)).unwrap_or(0) + 1;
    let (name, description) = (head.name.trim(), head.description.trim());
    if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', '\n', '\0']) {
        let help = "write `name:` with letters, digits and hyphens, as in `name: release-notes`";
        return Err(mistake(line_of("name"), "this skill has no name that can be used", help));
    } else if description.is_empty() {
        let help = "write `description:` with what it does, and when to use it";
        return Err(mistake(line_of("description"), "this skill has no description", help));
    }
    Ok(SkillHead { name: name.into(), description: description.into() })
}

/// `description: Use when: …` is not YAML, but other programs read it, so people write it.
fn with_description_quoted(yaml: &str) -> String {
    let quoted = yaml.lines().map(|line| match line.strip_prefix("description: ") {
        Some(text) if text.starts_with(char::is_alphanumeric) => {
            format!("description: '{}'", text.replace('\'', "''"))
        }
        _ => line.to_owned(),
    });
    Vec::from_iter(quoted).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_head_is_read_leniently_or_its_mistake_has_a_line() {
        let head = head_of("---\nname: Notes\nx: [1]\ndescription: Use when: it's late\n---\n# A");
        assert_eq!(head.unwrap().description, "Use when: it's late");
        for (text, line) in [
            ("", 1),
            ("---\nname: a\ndescription: b", 1),
            ("---\n---", 1),
            ("---\nname: a\ndescription: ''\n---", 3),
            ("---\ndescription: b\nname: ../a\n---", 3),
            ("---\nname: a\ndescription: [b\n---", 3),
        ] {
            assert_eq!(head_of(text).unwrap_err().line, line, "{text}");
        }
    }
}
