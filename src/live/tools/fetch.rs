//! The `fetch` tool: a page or a document, as Markdown.

use std::net::SocketAddr;
use std::sync::LazyLock;

use encoding_rs::Encoding;
use regex::{Captures, Regex};
use reqwest::Response;
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use tokio::task::spawn_blocking;
use url::Url;

use super::files::portion;
use super::http::charset;
use crate::host::{Fetch, Serving, ToolError, ToolOutput};
use crate::live::http::{self, MAX_REDIRECTS};
use crate::live::{Document, Format, Vault};
use crate::text::hosts::{HostPattern, Reach, is_public, reach};

const MAX_BYTES: usize = 16 << 20;
/// A longer line is broken, since a part is made of whole lines.
const LONGEST_LINE: usize = 2000;

/// By a part of the media type. The first that fits counts.
const FORMATS: [(&str, Format); 10] = [
    ("html", Format::Html),
    ("pdf", Format::Pdf),
    ("spreadsheet", Format::Workbook),
    ("officedocument", Format::Office),
    ("opendocument", Format::Office),
    ("msword", Format::Office),
    ("rtf", Format::Office),
    ("text/", Format::Plain),
    ("json", Format::Plain),
    ("/xml", Format::Plain),
];

pub(super) async fn run(fetch: &Fetch, vault: &Vault) -> Result<ToolOutput, ToolError> {
    let response = follow(fetch).await?;
    let (url, format, charset) = (response.url().clone(), format_of(&response), charset(&response));
    let charset = charset.filter(|_| matches!(format, Format::LinkedHtml | Format::Plain));
    let too_long =
        || ToolError::unreadable(format!("it is over the limit of {} MiB", MAX_BYTES >> 20));
    if response.content_length().is_some_and(|length| length > MAX_BYTES as u64) {
        return Err(too_long());
    }
    let bytes =
        http::body_within(response, MAX_BYTES).await.map_err(failed)?.ok_or_else(too_long)?;
    let document = spawn_blocking(move || Document::of_bytes(in_utf8(bytes, charset), format))
        .await
        .map_err(ToolError::unreadable)?
        .map_err(|why| ToolError::unreadable(format!("cannot read it: {why}")))?;
    let whole = vault.mask(with_whole_links(&document.text(), &url));
    let text = match fetch.serving {
        Serving::Whole => Vec::from_iter(whole.lines().skip(fetch.from_line - 1)).join("\n"),
        Serving::Portion => part_of(&whole, fetch.from_line).map_err(ToolError::rejected)?,
    };
    let notes = document.warnings(url.as_str()).collect();
    Ok(ToolOutput { text, notes, ..ToolOutput::default() })
}

/// Each redirect is judged as the first address is.
async fn follow(fetch: &Fetch) -> Result<Response, ToolError> {
    let hosts = fetch.hosts.iter().map(|host| HostPattern::parse(host));
    let hosts: Vec<_> = hosts.collect::<Result<_, _>>().map_err(ToolError::not_run)?;
    let scheme = if fetch.url.contains("://") { "" } else { "https://" };
    let mut url = Url::parse(&format!("{scheme}{}", fetch.url))
        .map_err(|error| ToolError::not_run(format!("`{}` is not a URL: {error}", fetch.url)))?;
    for _ in 0..=MAX_REDIRECTS {
        let addresses = addresses_of(&url, &hosts).await.map_err(ToolError::not_run)?;
        let client = http::pinned_client(&url, &addresses).map_err(ToolError::not_run)?;
        let request = client.get(url.clone()).header(ACCEPT, "text/markdown, text/html, */*;q=0.8");
        let response = request.send().await.map_err(failed)?;
        let status = response.status();
        let next = response.headers().get(LOCATION).filter(|_| status.is_redirection());
        match next.and_then(|next| url.join(&String::from_utf8_lossy(next.as_bytes())).ok()) {
            Some(next) => url = next,
            None if status.is_success() => return Ok(response),
            None => return Err(ToolError::rejected(format!("the server answered {status}"))),
        }
    }
    Err(ToolError::rejected(format!("it redirects more than {MAX_REDIRECTS} times")))
}

async fn addresses_of(url: &Url, hosts: &[HostPattern]) -> Result<Vec<SocketAddr>, String> {
    let (host, reach) =
        (&url[url::Position::BeforeHost..url::Position::AfterPort], reach(hosts, url));
    if !matches!(url.scheme(), "http" | "https") {
        return Err(format!("only http and https are fetched, and not {}", url.scheme()));
    } else if reach == Reach::Refused {
        return Err(format!("`{host}` is not among the tool's `hosts`"));
    }
    let own = url.clone();
    let addresses = spawn_blocking(move || own.socket_addrs(|| None)).await;
    let addresses = (addresses.map_err(std::io::Error::other).flatten())
        .map_err(|error| format!("cannot find `{host}`: {error}"))?;
    if reach == Reach::IfPublic && !addresses.iter().all(|address| is_public(address.ip())) {
        return Err(format!(
            "`{host}` is not public; to reach it, list it under the tool's `hosts`"
        ));
    }
    Ok(addresses)
}

fn failed(error: reqwest::Error) -> ToolError {
    ToolError::rejected(format!("the request failed: {}", http::cause(&error)))
}

/// From the media type, or else from the path.
fn format_of(response: &Response) -> Format {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let kind = kind.unwrap_or_default().to_lowercase();
    let stated = FORMATS.iter().find(|(part, _)| kind.contains(part)).map(|(_, format)| *format);
    match stated.unwrap_or_else(|| Format::of(response.url().path().as_ref(), false)) {
        Format::Html => Format::LinkedHtml,
        format => format,
    }
}

/// With a byte order mark, which goes before any charset that the page itself names.
fn in_utf8(bytes: Vec<u8>, charset: Option<&'static Encoding>) -> Vec<u8> {
    match charset {
        Some(charset) => format!("\u{feff}{}", charset.decode(&bytes).0).into_bytes(),
        None => bytes,
    }
}

/// Only a URL that stands whole in a source can be fetched next.
fn with_whole_links(markdown: &str, base: &Url) -> String {
    static TARGET: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\]\(([^\s()<>]+)").expect("the pattern is valid"));
    let whole = |link: &Captures<'_>| match base.join(&link[1]) {
        Ok(url) if !link[1].starts_with('#') => format!("]({url}"),
        _ => link[0].to_owned(),
    };
    TARGET.replace_all(markdown, whole).into_owned()
}

fn part_of(whole: &str, from_line: usize) -> Result<String, String> {
    let mut lines = Vec::new();
    for mut line in whole.lines() {
        while line.len() > LONGEST_LINE {
            let most = line.floor_char_boundary(LONGEST_LINE);
            let (start, rest) = line.split_at(line[..most].rfind(' ').map_or(most, |at| at + 1));
            lines.push(start);
            line = rest;
        }
        lines.push(line);
    }
    let total = lines.len();
    if from_line > total.max(1) {
        return Err(format!("the page ends at line {total}"));
    }
    let ending =
        |more| format!("[the page has {total} lines; read on with from_line {}]", total - more + 1);
    Ok(portion(&lines[from_line - 1..], "", ending).0)
}
