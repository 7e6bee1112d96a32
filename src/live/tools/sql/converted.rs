//! Large files are kept as tables from run to run, so that a second question starts at once.

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::catalogue::Contents;
use super::load;
use crate::host::TableFiles;
use crate::live::expand_home;
use crate::live::tools::private_folder;
use crate::text::fingerprint;

const FOLDER: &str = ".runner/tables";
/// In bytes. Less than this is loaded sooner than a copy is looked for.
const WORTH_KEEPING: u64 = 1 << 20;
/// Raised when files become tables in another way.
const VERSION: u32 = 1;

/// `stamps` change whenever the files do.
pub(super) fn open(
    files: &TableFiles,
    stamps: &[Option<String>],
) -> Result<(Connection, Contents), String> {
    let origin = format!("{VERSION} {stamps:?} {:?}", files.settings);
    let place = place_for(files);
    if let Some(kept) = place.as_ref().and_then(|place| kept(place, &origin)) {
        return Ok(kept);
    }
    let draft = place.as_ref().and_then(|_| tempfile::NamedTempFile::new_in(FOLDER).ok());
    let connection = load::open(draft.as_ref().map_or(Path::new(""), |draft| draft.path()))
        .map_err(|error| format!("cannot make a database: {error}"))?;
    let contents = load::all(&connection, files)?;
    let Some((draft, place)) = draft.zip(place) else { return Ok((connection, contents)) };
    let keep = || -> Result<_, Box<dyn std::error::Error>> {
        let row = (&origin, serde_json::to_string(&contents)?);
        connection.execute("CREATE TABLE _runner AS SELECT ?1 AS origin, ?2 AS contents", row)?;
        connection.close().map_err(|(_, error)| error)?;
        draft.persist(&place)?;
        Ok(load::open(&place)?)
    };
    Ok((keep().map_err(|error| format!("cannot keep the tables in {FOLDER}: {error}"))?, contents))
}

/// One for each list of files, so that a newer copy replaces an older.
fn place_for(files: &TableFiles) -> Option<PathBuf> {
    let path =
        |file: &String| expand_home(file).ok()?.canonicalize().ok().filter(|it| it.is_file());
    let paths: Vec<_> = files.files.iter().map(path).collect::<Option<_>>()?;
    let size: u64 = paths.iter().filter_map(|path| path.metadata().ok()).map(|it| it.len()).sum();
    if size < WORTH_KEEPING || paths.iter().any(|path| load::is_sqlite(path)) {
        return None;
    }
    let name = fingerprint(&format!("{paths:?} {:?} {:?}", files.files, files.settings));
    Some(private_folder(FOLDER).ok()?.join(name).with_extension("sqlite"))
}

fn kept(place: &Path, origin: &str) -> Option<(Connection, Contents)> {
    let connection = place.is_file().then(|| load::open(place).ok())??;
    let query = "SELECT contents FROM _runner WHERE origin = ?1";
    let contents: String = connection.query_row(query, [origin], |row| row.get(0)).ok()?;
    Some((connection, serde_json::from_str(&contents).ok()?))
}
