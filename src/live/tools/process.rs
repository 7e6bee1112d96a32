//! Starting a program so that it, and all that it starts, ends with its handle.

use std::env;
use std::ffi::OsString;
use std::io;
use std::process::{ExitStatus, Stdio};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use crate::host::Process;
use crate::live::{Vault, expand_home};
use crate::text::names;

#[cfg(unix)]
const SIGTERM: i32 = 15;

pub(super) struct Child {
    inner: Box<dyn ChildWrapper>,
    /// Taken when it is ended, since the number may then go to another process.
    id: Option<u32>,
}

pub(super) struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

impl Child {
    pub fn spawn(process: &Process, vault: &Vault) -> Result<(Self, Pipes), String> {
        let (program, arguments) = process.argv.split_first().ok_or("`argv` names no program")?;
        let cannot = |why: &dyn std::fmt::Display| format!("cannot start `{program}`: {why}");
        let cwd = process.cwd.as_deref().unwrap_or(".");
        let folder = std::path::absolute(expand_home(cwd)?).ok().filter(|folder| folder.is_dir());
        let folder =
            folder.ok_or_else(|| cannot(&format!("there is no folder `{cwd}` to run it in")))?;
        let own = process.env.iter().map(|(name, value)| Ok((name, vault.open(value)?)));
        let own: Vec<_> =
            own.collect::<Result<_, crate::host::Stop>>().map_err(|stop| cannot(&stop))?;
        let path = own
            .iter()
            .find(|(name, _)| names::variable(name) == "PATH")
            .map(|(_, path)| OsString::from(path));
        let found =
            which::which_in(expand_home(program)?, path.or_else(|| env::var_os("PATH")), &folder);

        let mut command = Command::new(found.map_err(|_| {
            cannot(&"there is no such program; install it, or add its folder to PATH")
        })?);
        for secret in vault.names() {
            command.env_remove(secret);
        }
        command.args(arguments).envs(own).current_dir(folder);
        Self::start(command).map_err(|error| cannot(&error))
    }

    pub fn start(mut command: Command) -> io::Result<(Self, Pipes)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        // Together these end the job when its handle is closed, even if runner is killed.
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::KillOnDrop).wrap(process_wrap::tokio::JobObject);

        let inner = command.spawn()?;
        let mut child = Self { id: inner.id(), inner };
        let pipes = child.pipes().ok_or_else(|| io::Error::other("it has no pipes"))?;
        Ok((child, pipes))
    }

    pub fn id(&self) -> u32 {
        self.id.unwrap_or(u32::MAX)
    }

    fn pipes(&mut self) -> Option<Pipes> {
        Some(Pipes {
            stdin: self.inner.stdin().take()?,
            stdout: self.inner.stdout().take()?,
            stderr: self.inner.stderr().take()?,
        })
    }

    /// Waits for the program itself, then ends what it left behind, which may hold its pipes open.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.inner.inner_mut().wait().await;
        self.end();
        status
    }

    /// Sends SIGTERM to its group. Gives whether that could be done.
    pub fn ask_to_end(&self) -> bool {
        #[cfg(unix)]
        return self.id.is_some() && self.inner.signal(SIGTERM).is_ok();
        #[cfg(not(unix))]
        false
    }

    fn end(&mut self) {
        if let Some(_id) = self.id.take() {
            #[cfg(target_os = "linux")]
            super::strays::end_session(_id);
            let _ = self.inner.start_kill();
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end();
    }
}
