//! Keeping a parser apart from the run, so that a hostile file costs only that file. A thread
//! guards against a panic and an endless loop, and a process against a lack of stack or memory.

use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Once, OnceLock};
use std::time::Duration;
use std::{env, panic, thread};

use super::{Parsed, Request, damaged, parse};

const PARSING_TIME: Duration = Duration::from_secs(30);
/// With this much, one file cannot take all of a small machine's memory.
#[cfg(target_os = "linux")]
const READER_MEMORY: u64 = 1280 << 20;
/// In bytes. A small file can stand for a very long text, which the run would have to hold.
const LONGEST_REPLY: usize = 192 << 20;
const PARSER_THREAD: &str = "document parser";
/// Makes the program parse its standard input, as the next argument asks.
const READER_FLAG: &str = "--document-reader";

/// Unset where runner is a library in another program, which would not know the flag.
static READER: OnceLock<PathBuf> = OnceLock::new();

/// What a reader answers. A failure says whether the file is at fault.
type ReaderReply = Result<Parsed, (String, bool)>;

/// For the start of `main`. Gives an exit code if this process was started to read a document.
pub(crate) fn act_as_reader() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_none_or(|flag| flag != READER_FLAG) {
        // On Linux this name still holds once an upgrade has replaced the program's file.
        let own = Some(PathBuf::from("/proc/self/exe")).filter(|own| own.exists());
        let _ = READER.set(own.or_else(|| env::current_exe().ok())?);
        return None;
    }
    let request = serde_json::from_str(arguments.next()?.to_str()?).ok()?;
    Some(if answer_as_reader(request).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn answer_as_reader(request: Request) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, Rlimit, setrlimit};
        // This fails only where the limit is already lower.
        let _ = setrlimit(
            Resource::Data,
            Rlimit { current: Some(READER_MEMORY), maximum: Some(READER_MEMORY) },
        );
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let reply: ReaderReply = on_thread(move || parse(request, bytes))
        .map_err(|error| (error.to_string(), error.kind() == ErrorKind::InvalidData));
    let mut written = serde_json::to_vec(&reply)?;
    if written.len() > LONGEST_REPLY {
        let why = format!("its text is over the limit of {} MiB", LONGEST_REPLY >> 20);
        written = serde_json::to_vec(&ReaderReply::Err((why, true)))?;
    }
    io::stdout().write_all(&written)?;
    io::stdout().flush()
}

pub(super) fn in_own_process(request: Request, bytes: Vec<u8>) -> io::Result<Parsed> {
    let Some(mut reader) = start_reader(request) else {
        return on_thread(move || parse(request, bytes));
    };
    // A reader that dies early closes the pipe, and its silence tells of that.
    let _ = reader.stdin.take().map(|mut stdin| stdin.write_all(&bytes));
    drop(bytes);
    match serde_json::from_slice::<ReaderReply>(&reader.wait_with_output()?.stdout) {
        Ok(Ok(parsed)) => Ok(parsed),
        Ok(Err((why, true))) => Err(faulty(why)),
        Ok(Err((why, false))) => Err(io::Error::other(why)),
        Err(_) => Err(io::Error::other("its reader ran out of memory, or was stopped")),
    }
}

fn start_reader(request: Request) -> Option<Child> {
    let mut reader = Command::new(READER.get()?);
    reader.arg(READER_FLAG).arg(serde_json::to_string(&request).ok()?);
    reader.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()
}

/// A failure that will come again for as long as the file stays the same.
pub(super) fn faulty(why: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, why)
}

/// A thread cannot be stopped, so one that is overdue is left behind.
pub(in crate::live) fn on_thread<T: Send + 'static>(
    parse: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> io::Result<T> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if thread::current().name() != Some(PARSER_THREAD) {
                report(info);
            }
        }));
    });
    let (sender, receiver) = mpsc::channel();
    // Parsers recurse as deeply as a file nests.
    let builder = thread::Builder::new().name(PARSER_THREAD.into()).stack_size(64 << 20);
    builder.spawn(move || _ = sender.send(parse()))?;
    match receiver.recv_timeout(PARSING_TIME) {
        Ok(parsed) => parsed.map_err(faulty),
        Err(RecvTimeoutError::Disconnected) => Err(faulty(damaged("its reader failed"))),
        Err(RecvTimeoutError::Timeout) => {
            Err(io::Error::other(format!("it could not be read within {PARSING_TIME:?}")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parser_that_panics_fails_its_file() {
        let parsed: io::Result<()> = on_thread(|| panic!("index out of bounds"));
        assert_eq!(parsed.unwrap_err().to_string(), "it is damaged: its reader failed");
    }
}
