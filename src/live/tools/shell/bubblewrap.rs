//! The sandbox on Linux.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::limits::MAX_TEMPORARY;
use super::view::View;
use crate::host::Script;

const SYSTEM: [&str; 8] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/run/current-system/sw"];
/// What programs need of `/etc`, which also holds the machine's secrets.
const SETTINGS: [&str; 16] = [
    "alternatives",
    "ca-certificates/extracted",
    "fonts",
    "group",
    "hosts",
    "ld.so.cache",
    "localtime",
    "mime.types",
    "nsswitch.conf",
    "os-release",
    "passwd",
    "pki/ca-trust",
    "pki/tls/certs",
    "resolv.conf",
    "ssl/cert.pem",
    "ssl/certs",
];
const SKILLS: &str = "/skills";
const APPARMOR: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/// It runs the arguments that are added to it.
pub(super) fn command(script: &Script, view: &View) -> Result<Command, String> {
    let program = which::which("bwrap").map_err(
        |_| "`shell` needs bubblewrap, which is not installed; install the package `bubblewrap`",
    )?;
    let mut command = Command::new(program);
    // Its own first process is inside too, and shows the environment that it was started with.
    command.env_clear().envs(View::variables(&SYSTEM, "/tmp".as_ref(), SKILLS.as_ref()));
    command.args(["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]);
    command.args(["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]);
    command.args(script.network.then_some("--share-net"));
    for folder in ["/tmp", "/dev/shm"] {
        command.args(["--size", &MAX_TEMPORARY.to_string(), "--tmpfs", folder]);
    }
    let mut mount = |how: &str, paths: &[&Path]| _ = command.arg(how).args(paths);
    let settings = SETTINGS.iter().map(|name| Path::new("/etc").join(name));
    for path in SYSTEM.iter().map(PathBuf::from).chain(settings) {
        mount("--ro-bind-try", &[&path, &path]);
    }
    mount(if script.write { "--bind" } else { "--ro-bind" }, &[&view.root, &view.root]);
    for skill in &view.skills {
        mount("--ro-bind", &[&skill.folder, &skill.folder]);
        mount("--symlink", &[&skill.folder, &Path::new(SKILLS).join(&skill.head.name)]);
    }
    for path in &view.read_only {
        mount("--ro-bind", &[path, path]);
    }
    for (path, copy) in &view.replaced {
        mount("--ro-bind", &[copy, path]);
    }
    for path in &view.hidden {
        if path.is_dir() {
            mount("--ro-bind", &[&view.temporary(), path]);
        } else {
            // No device can be opened there, so it fails where an empty file would mislead.
            mount("--ro-bind", &["/dev/null".as_ref(), path]);
        }
    }
    command.args(["--remount-ro", "/dev", "--remount-ro", "/"]);
    command.args([OsStr::new("--chdir"), view.root.as_os_str(), OsStr::new("--")]);
    Ok(command)
}

/// Why the sandbox did not start, with the cure, if `stderr` is bubblewrap's own.
pub(super) fn complaint(stderr: &str) -> Option<String> {
    let said = stderr.strip_prefix("bwrap: ")?.trim();
    let is_restricted = fs::read_to_string(APPARMOR).is_ok_and(|value| value.trim() == "1");
    let cure = if said.starts_with("Unknown option") {
        "install bubblewrap 0.8 or later"
    } else if is_restricted {
        "AppArmor forbids it, as on Ubuntu 24.04; have an administrator give /usr/bin/bwrap a \
         profile with `userns`, such as bwrap-userns-restrict from the package apparmor-profiles"
    } else {
        "it needs user namespaces, which a container or a sysctl may forbid; allow them"
    };
    Some(format!("the sandbox cannot start (bwrap: {said}): {cure}"))
}
