//! Paths as people write them in a shell.

use std::path::{Path, PathBuf, is_separator};

/// `path` with a leading `~` or `$HOME` made the home folder. This happens only when the path is
/// used, so a journal holds it as written and replays on any machine.
pub(crate) fn expand_home(path: &str) -> Result<PathBuf, String> {
    let (first, rest) = path.split_once(is_separator).unwrap_or((path, ""));
    if matches!(first, "~" | "$HOME" | "%USERPROFILE%") {
        let mut home = std::env::home_dir()
            .ok_or_else(|| format!("`{path}` starts at the home folder, and HOME is not set"))?;
        home.extend(rest.split(is_separator).filter(|part| !part.is_empty()));
        return Ok(home);
    }
    let is_variable =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let needs_shell =
        first.strip_prefix(['$', '%']).is_some_and(|name| is_variable(name.trim_end_matches('%')))
            || (first.starts_with('~') && !rest.is_empty());
    if needs_shell && !Path::new(first).exists() {
        return Err(format!(
            "`{path}` starts with `{first}`, which only a shell expands; write the folder out, or \
             a variable as ${{NAME}}"
        ));
    }
    Ok(path.into())
}
