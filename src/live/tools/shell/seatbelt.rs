//! The sandbox on macOS.

use std::path::Path;

use tokio::process::Command;

use super::view::View;
use crate::host::Script;

const SYSTEM: [&str; 10] = [
    "/usr",
    "/bin",
    "/sbin",
    "/System/Library",
    "/System/Volumes/Preboot/Cryptexes",
    "/Library/Developer/CommandLineTools",
    "/Applications/Xcode.app",
    "/opt/homebrew",
    "/private/var/db/timezone",
    "/private/var/select",
];

/// Of two rules that fit, the later holds.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.version" "kern.usrstack64"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom" "/dev/zero" "/private/etc/localtime"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"#;
const NETWORK: &str = r#"(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.configd"))
(allow file-read* (subpath "/private/etc/ssl") (literal "/private/etc/hosts"))
"#;

/// It runs the arguments that are added to it.
pub(super) fn command(script: &Script, view: &View) -> Command {
    let (temporary, links) = (view.temporary(), view.skill_links());
    let mut command = Command::new("/usr/bin/sandbox-exec");
    command.env_clear().envs(View::variables(&SYSTEM, &temporary, &links));
    let mut profile = [BASE, if script.network { NETWORK } else { "" }].concat();
    // A path is a parameter, so that no name of a file can be read as a rule.
    let mut rule = |what: &str, path: &Path| {
        let name = format!("P{}", profile.len());
        profile += &format!("({what} (subpath (param \"{name}\")))\n");
        command.arg(format!("-D{name}={}", path.display()));
    };
    let skills = view.skills.iter().map(|skill| &*skill.folder);
    for path in SYSTEM.iter().map(Path::new).chain(skills).chain([&*view.root, &*links]) {
        rule("allow file-read* file-map-executable", path);
    }
    for path in [&temporary].into_iter().chain(script.write.then_some(&view.root)) {
        rule("allow file-read* file-write*", path);
    }
    for path in &view.read_only {
        rule("deny file-write*", path);
    }
    for path in view.hidden.iter().chain(view.replaced.iter().map(|(path, _)| path)) {
        rule("deny file-read* file-write*", path);
    }
    command.args(["-p", &profile, "--"]);
    command
}
