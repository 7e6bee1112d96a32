//! Finding the code that a failure points to.

use std::path::Path;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{Root, guard};
use crate::host::ToolOutput;
use crate::live::documents::bytes_of;
use crate::text::decode;
use crate::text::suspects::{CodeFile, gist, suspects};

/// Prose and data have lines that look like definitions, so they count only if a trace names them.
const CODE: [&str; 26] = [
    "c", "cc", "cjs", "cpp", "cs", "dart", "ex", "go", "h", "hpp", "java", "js", "jsx", "kt",
    "lua", "mjs", "php", "pl", "py", "rb", "rs", "scala", "sh", "swift", "ts", "tsx",
];
/// Other people's code, which a trace often passes through.
const VENDORED: [&str; 3] = ["node_modules", "site-packages", "vendor"];

pub(in crate::live::tools) fn locate(
    root: &Root,
    trace: &str,
    protect: &[String],
    cancel: &CancellationToken,
) -> Result<ToolOutput, String> {
    let protected = guard::patterns(protect).map_err(|error| error.to_string())?;
    let mut texts = Vec::new();
    for file in root.walk(".", &mut Vec::new())?.into_iter().take_while(|_| !cancel.is_cancelled())
    {
        let path = Path::new(&file.name);
        let is_code = path.extension().is_some_and(|ending| CODE.iter().any(|own| ending == *own));
        let is_vendored = file.name.split('/').any(|part| VENDORED.contains(&part));
        if (is_code || trace.contains(&file.name))
            && !is_vendored
            && !root.withholds(&file)
            && let Ok(bytes) = root.file(path).and_then(bytes_of)
            && let Ok(text) = decode(&bytes)
        {
            let is_test = protected.matched_path_or_any_parents(path, false).is_ignore();
            texts.push((file.name, text, is_test));
        }
    }
    let files = texts.iter().map(|(path, text, is_test)| CodeFile::new(path, text, *is_test));
    let data = json!({"failure": gist(trace), "suspects": suspects(trace, &Vec::from_iter(files))});
    Ok(ToolOutput { data: Some(data), ..ToolOutput::default() })
}
