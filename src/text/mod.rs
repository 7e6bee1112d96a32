//! Plain text: cutting it, decoding it, and finding names and JSON in it. Pure.

pub(crate) mod chunks;
pub(crate) mod code;
pub(crate) mod command_line;
pub(crate) mod credentials;
pub(crate) mod csv;
pub(crate) mod denial;
mod diff;
mod encoding;
pub(crate) mod hosts;
pub(crate) mod json;
pub(crate) mod links;
pub(crate) mod names;
pub(crate) mod passages;
pub(crate) mod phrases;
mod plain;
pub(crate) mod questions;
pub(crate) mod records;
pub(crate) mod script;
pub(crate) mod skill;
pub(crate) mod suspects;
pub(crate) mod terms;
pub(crate) mod values;
#[rustfmt::skip]
pub(crate) mod words;

pub(crate) use diff::diff;
pub(crate) use encoding::{TextDecoder, TextEncoding};
pub(crate) use plain::{
    CUT_MARK, cut_middle, decode, fingerprint, join_ends, percent_encoded, sha256,
    without_float_noise,
};
