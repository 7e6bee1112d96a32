//! An e-mail: who wrote it to whom, its text, and the text of what is attached.

use std::path::Path;

use mail_parser::{Address, MessageParser, MimeHeaders, PartType};
use msg_parser::{Outlook, Person};

use super::{COMPOUND_FILE, Document, Format, damaged, html, office, plain};

/// How many messages deep an attachment is still read.
const DEEPEST: usize = 4;

struct Mail {
    headers: [(&'static str, String); 5],
    body: String,
    attachments: Vec<(String, Vec<u8>)>,
}

pub(super) fn internet(bytes: &[u8], depth: usize) -> Result<Document, String> {
    let message = MessageParser::new().parse(bytes).ok_or_else(|| damaged("it has no headers"))?;
    let people = |list: Option<&Address<'_>>| {
        let each = list.into_iter().flat_map(Address::iter);
        listed(each.map(|one| (one.name().unwrap_or(""), one.address().unwrap_or(""))))
    };
    // This is the plain part where there is no other. Only HTML shows what is struck or in a table.
    let bodies = message.html_bodies().filter_map(|part| match &part.body {
        PartType::Html(source) => Some(html::markdown(source)),
        PartType::Text(text) => Some(Ok(text.to_string())),
        _ => None,
    });
    // What has an id is a picture in the text, such as a logo.
    let attached = message.attachments().filter(|part| {
        part.content_id().is_none() || part.content_type().is_none_or(|it| it.ctype() != "image")
    });
    let attachments = attached.map(|part| {
        let name = if part.is_message() { Some("message.eml") } else { part.attachment_name() };
        (name.unwrap_or("a file").to_owned(), part.contents().to_vec())
    });
    let mail = Mail {
        headers: [
            ("From", people(message.from())),
            ("To", people(message.to())),
            ("Cc", people(message.cc())),
            ("Date", message.date().map(|date| date.to_rfc3339()).unwrap_or_default()),
            ("Subject", message.subject().unwrap_or_default().into()),
        ],
        body: bodies.collect::<Result<Vec<_>, _>>()?.join("\n\n"),
        attachments: attachments.collect(),
    };
    Ok(mail.into_document(depth))
}

pub(super) fn outlook(bytes: &[u8], depth: usize) -> Result<Document, String> {
    // Other programs also end a name in `.msg`.
    if !bytes.starts_with(&COMPOUND_FILE) {
        return plain::read(bytes);
    }
    let message = Outlook::from_slice(bytes).map_err(damaged)?;
    let people = |list: &[Person]| listed(list.iter().map(|one| (&*one.name, &*one.email)));
    let body = match message.rtf_decompressed() {
        _ if message.html.contains('<') => html::markdown(&message.html)?,
        Some(rtf) if message.body.trim().is_empty() => office::read(rtf).unwrap_or_default().text(),
        _ => message.body.clone(),
    };
    let attachments = message.attachments.into_iter().map(|file| {
        let names = [&file.long_file_name, &file.file_name, &file.display_name];
        let name = names.into_iter().find(|name| !name.is_empty()).cloned().unwrap_or_default();
        (if file.is_embedded_message() { format!("{name}.msg") } else { name }, file.payload_bytes)
    });
    let mail = Mail {
        headers: [
            ("From", people(&[message.sender])),
            ("To", people(&message.to)),
            ("Cc", people(&message.cc)),
            ("Date", message.client_submit_time),
            ("Subject", message.subject),
        ],
        body,
        attachments: attachments.collect(),
    };
    Ok(mail.into_document(depth))
}

fn listed<'a>(people: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let written = people.map(|person| match person {
        (only, "") | ("", only) => only.to_owned(),
        (name, address) if name == address => name.to_owned(),
        (name, address) => format!("{name} <{address}>"),
    });
    written.collect::<Vec<_>>().join(", ")
}

impl Mail {
    fn into_document(self, depth: usize) -> Document {
        let headers = self.headers.iter().filter(|(_, value)| !value.is_empty());
        let mut text: String = headers.map(|(name, value)| format!("{name}: {value}\n")).collect();
        text += &format!("\n{}\n", self.body.replace("\r\n", "\n").trim());
        let mut gaps = Vec::new();
        for (name, bytes) in self.attachments {
            text += &format!("\n# Attachment: {name}\n\n");
            let read = match depth < DEEPEST {
                true => super::document(Format::of(Path::new(&name), false), bytes, depth + 1),
                false => Err("it lies too deep".into()),
            };
            match read {
                Ok(file) => {
                    text += &file.text();
                    gaps.extend(
                        file.gaps.iter().map(|gap| format!("has `{name}` attached, which {gap}")),
                    );
                }
                Err(why) => gaps.push(format!("has `{name}` attached, which was left out: {why}")),
            }
        }
        Document { gaps, ..Document::of_text(text) }
    }
}
