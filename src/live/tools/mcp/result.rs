//! A tool's result as text. What is not text is named, so that a model knows that it exists.

use std::sync::LazyLock;

use regex::Regex;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Map, Value, json};

use super::ToolCall;
use crate::live::pictures;
use crate::model::Picture;
use crate::text::json;

/// A picture in base64: a data URL, or the start of a JPEG, PNG, GIF or WebP file.
static PICTURE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let start = r"data:image\\?/[a-z+.-]+;base64,|\\?/9j\\?/|iVBORw0KGgo|R0lGOD|UklGR";
    Regex::new(&format!(r"(?:{start})(?:[A-Za-z0-9+]|\\?/){{48,}}=*")).ok()
});

/// Leaves a mark for each picture that the model will see. Also gives a note on each of the others.
pub(super) fn take_pictures(
    result: &mut CallToolResult,
    call: &ToolCall<'_>,
) -> (Vec<Picture>, Vec<String>) {
    let (mut taken, mut notes) = (Vec::new(), Vec::new());
    for part in &mut result.content {
        let read = match part.as_image() {
            Some(image) if call.takes_pictures => pictures::of_base64(&image.data),
            Some(_) => Err(pictures::UNSEEN.into()),
            None => continue,
        };
        match read {
            Ok(picture) => {
                taken.push(picture);
                *part = ContentBlock::text(pictures::MARK);
            }
            Err(why) => {
                notes.push(format!("part of what `{}` gave was left out: {why}", call.tool))
            }
        }
    }
    (taken, notes)
}

pub(super) fn text_of(result: &CallToolResult) -> String {
    let mut texts: Vec<_> = result.content.iter().map(|part| describe(&json!(part))).collect();
    texts.retain(|text| !text.trim().is_empty());
    if let Some(mut data) = result.structured_content.clone() {
        drop_binaries(&mut data);
        let has_text = result.content.iter().any(|part| json!(part)["type"] == "text");
        if !has_text || !tells(&texts, &data) {
            texts.insert(0, json::text_of(&data));
        }
    }
    without_pictures(texts.join("\n"))
}

fn describe(part: &Value) -> String {
    let body = part.get("resource").unwrap_or(part);
    body.get("text").map(json::text_of).unwrap_or_else(|| {
        let about = [&part["type"], &body["mimeType"], &body["uri"]];
        let about: Vec<_> = about.into_iter().filter_map(Value::as_str).collect();
        format!("[not shown: {}]", about.join(", "))
    })
}

/// Whether the texts are that same data, as the protocol advises. The SDKs wrap what is no object
/// in a single field, and give a list as one text for each item.
fn tells(texts: &[String], data: &Value) -> bool {
    let spells = |text: &String, value: &Value| {
        value.as_str() == Some(text) || text.parse::<Value>().is_ok_and(|parsed| parsed == *value)
    };
    let is_spelt = |value: &Value| texts.iter().any(|text| spells(text, value));
    let is_listed = |items: &Vec<Value>| {
        items.len() == texts.len() && texts.iter().zip(items).all(|(text, item)| spells(text, item))
    };
    let is_wrapped = |value: &Value| is_spelt(value) || value.as_array().is_some_and(is_listed);
    let says_no_more =
        |fields: &Map<String, Value>| fields.len() < 2 && fields.values().all(is_wrapped);
    !texts.is_empty() && (is_spelt(data) || data.as_object().is_some_and(says_no_more))
}

/// Servers repeat a result's parts in its data.
fn drop_binaries(data: &mut Value) {
    let is_media = matches!(data["type"].as_str(), Some("image" | "audio" | "blob"));
    let is_binary = (is_media && data["data"].is_string() && data["mimeType"].is_string())
        || (data["blob"].is_string() && data["uri"].is_string());
    match data {
        _ if is_binary => *data = describe(data).into(),
        Value::Array(items) => items.iter_mut().for_each(drop_binaries),
        Value::Object(fields) => fields.values_mut().for_each(drop_binaries),
        _ => {}
    }
}

fn without_pictures(text: String) -> String {
    // Compiling the pattern takes longer than most calls.
    let has_long_word = text.split_ascii_whitespace().any(|word| word.len() > 48);
    match has_long_word.then(|| PICTURE.as_ref()).flatten() {
        Some(picture) => picture.replace_all(&text, "[not shown: image]").into_owned(),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, data: Value) -> String {
        let result =
            json!({"content": [{"type": "text", "text": text}], "structuredContent": data});
        text_of(&serde_json::from_value(result).unwrap())
    }

    #[test]
    fn data_is_added_unless_the_text_holds_it() {
        let data = || json!({"trees": ["Alder", "樺"]});
        assert_eq!(read(" ", data()), r#"{"trees":["Alder","樺"]}"#);
        assert_eq!(read("Found 2.", data()), "{\"trees\":[\"Alder\",\"樺\"]}\nFound 2.");
        for other in ["Alder and 樺", r#"{"ok": true}"#] {
            assert_eq!(read(other, data()), format!("{}\n{other}", data()));
        }
        assert_eq!(read("Sold out.", json!({"left": false})), "{\"left\":false}\nSold out.");
        assert_eq!(read("Alder", json!({"result": "Alder"})), "Alder");
        for whole in [r#"{"trees": ["Alder", "樺"]}"#, r#"["Alder", "\u6a3a"]"#] {
            assert_eq!(read(whole, data()), whole);
        }
    }

    #[test]
    fn a_picture_is_named_wherever_it_stands() {
        let base64 = "QUJD".repeat(50);
        let part = json!({"type": "image", "mimeType": "image/bmp", "data": base64});
        assert_eq!(read("", json!({"a": [part]})), r#"{"a":["[not shown: image, image/bmp]"]}"#);
        assert_eq!(
            read("", json!({"a": format!("/9j/{base64}")})),
            r#"{"a":"[not shown: image]"}"#
        );
        let page = format!("![a](data:image/svg+xml;base64,{base64}==) {base64}");
        assert_eq!(read(&page, json!({})), format!("![a]([not shown: image]) {base64}"));
    }
}
