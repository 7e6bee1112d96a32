//! Telling a server's messages from whatever else its program prints.

use std::io;
use std::sync::{Arc, Mutex};

use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

use crate::live::tools::capture::Capture;
use crate::text::json::without_half_characters;

#[derive(Deserialize)]
struct Envelope {
    jsonrpc: Option<IgnoredAny>,
    method: Option<IgnoredAny>,
}

/// Passes each message on as a line of its own, until `stdout` ends.
pub(super) async fn relay(
    stdout: impl AsyncRead + Unpin,
    mut messages: impl AsyncWrite + Unpin,
    noise: Arc<Mutex<Capture>>,
) -> io::Result<()> {
    let (mut stdout, mut is_overlong) = (BufReader::new(stdout), false);
    loop {
        let mut line = Vec::new();
        let mut bounded = (&mut stdout).take(DEFAULT_MAX_LINE_LENGTH as u64);
        if bounded.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let goes_on = bounded.limit() == 0 && !line.ends_with(b"\n");
        // rmcp fails the call that an overlong line answers, so it gets that line as it is.
        if !is_overlong && !goes_on {
            let text = String::from_utf8_lossy(&line);
            let (found, rest) = split(&without_half_characters(&text));
            if let Ok(mut noise) = noise.lock()
                && !rest.trim().is_empty()
            {
                noise.push(rest.as_bytes());
            }
            line = found.into_bytes();
        }
        is_overlong = goes_on;
        // The program must be able to write on when nobody listens any more.
        let _ = messages.write_all(&line).await;
    }
}

/// The messages in `line`, each with a line break, and the rest. Nothing inside other JSON, whole
/// or broken, is a message, since it may be anybody's text.
fn split(line: &str) -> (String, String) {
    let (mut found, mut rest, mut unread) = (String::new(), String::new(), line);
    while let Some(start) = object_start(unread) {
        let mut objects = serde_json::Deserializer::from_str(&unread[start..]).into_iter();
        let Some(Ok(Envelope { jsonrpc, method })) = objects.next() else { break };
        let (before, object) = unread[..start + objects.byte_offset()].split_at(start);
        rest.push_str(before);
        // After other text, a request is more likely a log of runner's own.
        if jsonrpc.is_some() && (method.is_none() || !rest.contains(char::is_alphanumeric)) {
            found.extend([object, "\n"]);
        } else {
            rest.push_str(object);
        }
        unread = &unread[start + object.len()..];
    }
    (found, rest + unread)
}

fn object_start(text: &str) -> Option<usize> {
    let mut braces = text.match_indices('{').map(|(at, _)| at);
    braces.find(|at| text[at + 1..].trim_start().starts_with('"'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_found_beside_other_text_and_never_inside_other_json() {
        let response = r#"{"jsonrpc": "2.0", "id": 1, "result": {}}"#;
        for (line, is_found) in [
            ("@", true),
            ("{'step': 1} 作業中...@ done", true),
            (r#"{"level": "info"}@"#, true),
            (r#"{"level": "info", "sent": @}"#, false),
            (r#"{"jsonrpc": "2.0", "id": 2, "result": [NaN, @]}"#, false),
        ] {
            let whole = line.replace('@', response);
            let expected = match is_found {
                true => (format!("{response}\n"), line.replace('@', "")),
                false => (String::new(), whole.clone()),
            };
            assert_eq!(split(&whole), expected);
        }
        assert_eq!(split(r#"got {"jsonrpc": "2.0", "id": 1, "method": "ping"}"#).0, "");
    }
}
