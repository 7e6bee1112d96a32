//! From a file's bytes to a picture that any server takes.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, ImageReader};

use super::documents::{damaged, on_thread};
use crate::host::ToolOutput;
use crate::model::Picture;
use crate::text::sha256;

pub(super) const MAX_BYTES: usize = 20 << 20;
const MAX_PIXELS: u64 = 50_000_000;
const FORMATS: [ImageFormat; 5] =
    [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Gif, ImageFormat::Bmp];

/// What a tool's result says where its picture stands.
pub(super) const MARK: &str = "[picture]";
pub(super) const UNSEEN: &str = "it is a picture, which only a model with `vision: true` is shown";

pub(super) fn as_result(picture: Picture) -> ToolOutput {
    ToolOutput { text: MARK.into(), pictures: vec![picture], ..ToolOutput::default() }
}

pub(super) fn is_named_as_one(path: &str) -> bool {
    ImageFormat::from_path(Path::new(path)).is_ok_and(|format| FORMATS.contains(&format))
}

pub(super) fn is_media_type(text: &str) -> bool {
    ImageFormat::from_mime_type(text).is_some_and(|format| FORMATS.contains(&format))
}

pub(super) fn read(file: File) -> Result<Picture, String> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    of_bytes(bytes)
}

pub(super) fn of_base64(text: &str) -> Result<Picture, String> {
    of_bytes(BASE64_STANDARD.decode(text).map_err(damaged)?)
}

/// PNG and JPEG go as they are. The others become PNG, since LM Studio refuses them.
pub(super) fn of_bytes(bytes: Vec<u8>) -> Result<Picture, String> {
    if bytes.len() > MAX_BYTES {
        return Err(format!("it is over the limit of {} MiB for a picture", MAX_BYTES >> 20));
    }
    let format = (image::guess_format(&bytes).ok())
        .filter(|format| FORMATS.contains(format))
        .ok_or("it is not a PNG, JPEG, WebP, GIF or BMP picture")?;
    on_thread(move || {
        let reader = || ImageReader::with_format(Cursor::new(&bytes), format);
        let (width, height) = reader().into_dimensions().map_err(damaged)?;
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            let limit = MAX_PIXELS / 1_000_000;
            return Err(format!(
                "it is {width}×{height}, over the limit of {limit} million pixels"
            ));
        } else if matches!(format, ImageFormat::Png | ImageFormat::Jpeg) {
            return Ok(encoded(&bytes, format));
        }
        let mut png = Cursor::new(Vec::new());
        reader()
            .decode()
            .and_then(|read| read.write_to(&mut png, ImageFormat::Png))
            .map_err(damaged)?;
        Ok(encoded(png.get_ref(), ImageFormat::Png))
    })
    .map_err(|error| error.to_string())
}

fn encoded(bytes: &[u8], format: ImageFormat) -> Picture {
    Picture {
        media_type: format.to_mime_type().into(),
        sha256: sha256(bytes),
        base64: BASE64_STANDARD.encode(bytes).into(),
    }
}
