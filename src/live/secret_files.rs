//! The files in which people and programs keep credentials.

use std::fs::File;
use std::io::Read;
use std::path::Path;

const FOLDERS: [&str; 6] = [".aws", ".azure", ".gnupg", ".kube", ".password-store", ".ssh"];
/// A folder, and a file or a folder directly in it.
const PAIRS: [[&str; 2]; 10] = [
    [".cargo", "credentials"],
    [".cargo", "credentials.toml"],
    [".config", "gcloud"],
    [".config", "gh"],
    [".config", "rclone"],
    [".docker", "config.json"],
    [".gem", "credentials"],
    ["etc", "shadow"],
    ["huggingface", "token"],
    ["library", "keychains"],
];
const FILES: [&str; 21] = [
    ".bash_history",
    ".dev.vars",
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".vault-token",
    ".zsh_history",
    "_netrc",
    "credentials.json",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
    "master.key",
    "secrets.toml",
];
const ENDINGS: [&str; 8] =
    [".jks", ".kdbx", ".keystore", ".p12", ".pfx", ".ppk", ".tfstate", ".tfstate.backup"];
/// `.env.example` and `sample.env` hold no values.
const SAMPLES: [&str; 4] = ["dist", "example", "sample", "template"];
/// What follows `prod.env` in the name of a variant or a backup.
const VARIANTS: [&str; 5] = ["backup", "bak", "local", "old", "orig"];
/// In these a private key may stand after a certificate, or in a field.
const KEY_HOLDERS: [&str; 4] = ["crt", "json", "key", "pem"];

/// `names` are the parts of a path, in lower case.
pub(super) fn is_named_as_one(names: &[String]) -> bool {
    let Some(file) = names.last() else { return false };
    is_env_file(file)
        || FILES.contains(&file.as_str())
        || ENDINGS.iter().any(|ending| file.ends_with(ending))
        || names.iter().any(|name| FOLDERS.contains(&name.as_str()))
        || names.windows(2).any(|pair| PAIRS.iter().any(|known| pair == known))
        || (file == "environ" && names.iter().any(|name| name == "proc"))
}

/// A key's file may have any name. Prose that only shows what a key looks like is no key.
pub(super) fn holds_private_key(path: &Path) -> bool {
    let mut start = Vec::new();
    // Opening a pipe could wait for ever.
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(16 << 10).read_to_end(&mut start));
    }
    let start = String::from_utf8_lossy(&start);
    let opens_key = |text: &str| {
        let label = text.strip_prefix("-----BEGIN ").and_then(|rest| rest.split("-----").next());
        label.is_some_and(|label| label.contains("PRIVATE KEY"))
    };
    let kind = path.extension().unwrap_or_default();
    if KEY_HOLDERS.iter().any(|holder| kind.eq_ignore_ascii_case(holder)) {
        start.match_indices("-----BEGIN ").any(|(at, _)| opens_key(&start[at..]))
    } else {
        opens_key(start.trim_start())
    }
}

fn is_env_file(name: &str) -> bool {
    let name = name.trim_end_matches('~');
    let Some((before, after)) = name.rsplit_once(".env") else { return false };
    let is_sample = name.split(['.', '-', '_']).any(|word| SAMPLES.contains(&word));
    let is_variant = match after.strip_prefix(['.', '-', '_']) {
        Some(kind) => before.is_empty() || VARIANTS.contains(&kind),
        None => after.is_empty(),
    };
    is_variant && !is_sample
}
