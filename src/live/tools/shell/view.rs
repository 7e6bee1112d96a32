//! What a script sees of this machine, whichever sandbox holds it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use tempfile::TempDir;
use tokio_util::sync::CancellationToken;
use walkdir::{DirEntry, WalkDir};

use crate::host::Script;
use crate::live::tools::skills::{self, Skill};
use crate::live::{Protected, expand_home};

/// Each file under the root is looked at before each script.
const MAX_ENTRIES: usize = 500_000;
/// Each takes arguments of the sandbox's, which has room for only so many.
const MAX_HIDDEN: usize = 2000;
/// The parts of `.git` that may name a remote with its token, apart from `config`.
const TELLING_IN_GIT: [&str; 3] = ["FETCH_HEAD", "config.worktree", "logs"];
/// What git must know to read a repository.
const GIT_SETTINGS: [&str; 10] = [
    "[core]",
    "[extensions]",
    "autocrlf",
    "bare",
    "filemode",
    "ignorecase",
    "objectformat",
    "refstorage",
    "repositoryformatversion",
    "symlinks",
];

/// Every path is absolute, and has no link in it.
pub(super) struct View {
    pub root: PathBuf,
    pub hidden: Vec<PathBuf>,
    /// Even if the root can be written.
    pub read_only: Vec<PathBuf>,
    /// A file, and the harmless copy that stands in for it.
    pub replaced: Vec<(PathBuf, PathBuf)>,
    pub skills: Vec<Skill>,
    /// Holds those copies, and is removed after the script.
    scratch: TempDir,
}

impl View {
    pub fn of(
        script: &Script,
        protected: &Protected,
        cancel: &CancellationToken,
    ) -> Result<Self, String> {
        let cannot =
            |error: io::Error| format!("cannot open the folder `{}`: {error}", script.root);
        let mut view = Self {
            root: dunce::canonicalize(expand_home(&script.root)?).map_err(cannot)?,
            hidden: Vec::new(),
            read_only: Vec::new(),
            replaced: Vec::new(),
            skills: skills::all_in(&script.skills)?,
            scratch: (env::temp_dir().canonicalize().and_then(tempfile::tempdir_in))
                .map_err(|error| format!("cannot make a temporary folder: {error}"))?,
        };
        view.furnish().map_err(|error| format!("cannot prepare the script's folders: {error}"))?;
        if script.sandbox {
            view.withhold(protected, cancel).map_err(cannot)?;
        }
        Ok(view)
    }

    /// A folder with a link to each skill.
    pub fn skill_links(&self) -> PathBuf {
        self.scratch.path().join("skills")
    }

    /// An empty folder, for a sandbox that cannot make one.
    pub fn temporary(&self) -> PathBuf {
        self.scratch.path().join("tmp")
    }

    /// All that a script is given of the environment. `system` are the folders that it can see.
    pub fn variables(system: &[&str], temporary: &Path, skills: &Path) -> Vec<(String, String)> {
        let own = env::var("PATH").unwrap_or_default();
        let seen =
            own.split(':').filter(|it| system.iter().any(|top| Path::new(it).starts_with(top)));
        let path = Vec::from_iter(seen.chain(["/usr/bin", "/bin"])).join(":");
        let [temporary, skills] = [temporary, skills].map(Path::to_string_lossy);
        let fixed = [
            ("PATH", &*path),
            ("HOME", &temporary),
            ("TMPDIR", &temporary),
            ("SKILLS", &skills),
            ("LANG", "C.UTF-8"),
        ];
        let fixed = fixed.map(|(name, value)| (name.to_owned(), value.to_owned()));
        fixed.into_iter().chain(env::var("TZ").map(|zone| ("TZ".into(), zone))).collect()
    }

    fn furnish(&mut self) -> io::Result<()> {
        let links = self.skill_links();
        fs::create_dir(self.temporary())?;
        fs::create_dir(&links)?;
        for skill in &mut self.skills {
            skill.folder = dunce::canonicalize(&skill.folder)?;
            #[cfg(unix)]
            std::os::unix::fs::symlink(&skill.folder, links.join(&skill.head.name))?;
        }
        Ok(())
    }

    fn withhold(&mut self, protected: &Protected, cancel: &CancellationToken) -> io::Result<()> {
        let too_wide = |why: &str| Err(io::Error::other(format!("{why}; give a narrower `root`")));
        if self.root.parent().is_none()
            || ["/dev", "/proc", "/sys"].iter().any(|it| self.root.starts_with(it))
        {
            return too_wide("it has the system's own files");
        }
        let home = env::home_dir().and_then(|home| home.canonicalize().ok());
        let is_withheld = protected.quick_test();
        let skills: Vec<_> = self.skills.iter().map(|skill| skill.folder.clone()).collect();
        self.read_only.extend(skills.iter().filter(|it| it.starts_with(&self.root)).cloned());
        let outside = skills.iter().filter(|it| !it.starts_with(&self.root));
        for top in Vec::from_iter([&self.root].into_iter().chain(outside).cloned()) {
            let (mut walk, mut seen) = (WalkDir::new(top).into_iter(), 0);
            while let Some(entry) = walk.next().filter(|_| !cancel.is_cancelled()) {
                seen += 1;
                if seen > MAX_ENTRIES || self.hidden.len() > MAX_HIDDEN {
                    return too_wide("it has too many files to look through for secrets");
                }
                match entry {
                    Ok(entry) if is_private(&entry, home.as_deref()) || is_withheld(&entry) => {
                        if entry.file_type().is_dir() {
                            walk.skip_current_dir();
                        }
                        // A link is not what is read, and what it leads to may have any name.
                        self.hidden.extend(entry.path().canonicalize());
                    }
                    Ok(entry) => self.note_git(&entry)?,
                    // A script could still open a file in it by its name.
                    Err(error) => self.hidden.extend(error.path().map(Path::to_owned)),
                }
            }
        }
        if self.hidden.contains(&self.root) {
            return too_wide("no tool may read it");
        }
        let is_seen =
            |path: &PathBuf| skills.iter().chain([&self.root]).any(|it| path.starts_with(it));
        self.hidden.retain(|path| is_seen(path) && path.exists());
        self.hidden.sort();
        self.hidden.dedup_by(|later, earlier| later.starts_with(earlier));
        Ok(())
    }

    /// History can be read. What git would run or send later cannot be changed or seen.
    fn note_git(&mut self, entry: &DirEntry) -> io::Result<()> {
        let (path, name) = (entry.path(), entry.file_name());
        if entry.path_is_symlink() || !path.iter().any(|part| part == ".git") {
            return Ok(());
        }
        let is_at_top = || path.with_file_name("HEAD").is_file();
        if name == ".git" {
            self.read_only.push(path.to_owned());
        } else if TELLING_IN_GIT.iter().any(|telling| name == *telling) && is_at_top() {
            self.hidden.push(path.to_owned());
        } else if name == "config" && entry.file_type().is_file() && is_at_top() {
            let text = fs::read_to_string(path).unwrap_or_default();
            let is_needed = |line: &&str| {
                GIT_SETTINGS.contains(&line.split('=').next().unwrap_or_default().trim())
            };
            let copy = self.scratch.path().join(self.replaced.len().to_string());
            fs::write(&copy, Vec::from_iter(text.lines().filter(is_needed)).join("\n"))?;
            self.replaced.push((path.to_owned(), copy));
        }
        Ok(())
    }
}

/// A socket or a pipe leads to another program, and a home's own folders hold its logins.
fn is_private(entry: &DirEntry, home: Option<&Path>) -> bool {
    let (kind, name) = (entry.file_type(), entry.file_name().to_string_lossy());
    let is_in_home = entry.depth() > 0 && entry.path().parent() == home;
    !(kind.is_file() || kind.is_dir() || kind.is_symlink())
        || (is_in_home && (name.starts_with('.') || name == "Library" || name == "snap"))
}
