//! Any value as self-describing bytes, with nothing lost.
//!
//! The bytes are CBOR that keeps to what JSON can hold, so they convert to any readable format and
//! back. What JSON lacks is escaped as a map with one key, as `docs/save-format.md` lists.

mod compare;
mod convert;
mod decode;
mod encode;
mod raw;

pub(crate) use compare::differs;
pub(crate) use convert::Conversion;
pub(crate) use decode::Decoder;
pub(crate) use encode::Encoder;
pub(crate) use raw::Raw;
pub(crate) use serde::de::value::Error;

const SOME: &str = "$some";
const MAP: &str = "$map";
const F32: &str = "$f32";
const F64: &str = "$f64";
const INT: &str = "$int";
/// With its `arbitrary_precision` feature, serde_json presents a number as a map from this key to the
/// number's text. Any crate in a build can turn that feature on.
const JSON_NUMBER: &str = "$serde_json::private::Number";

/// How deep a value may nest. With a save round it, that stays under serde_json's 128.
const MAX_DEPTH: usize = 100;
const MAX_DOCUMENT_DEPTH: usize = 120;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// Between Rust values and bytes, with escapes.
    Exact,
    /// Between bytes and another format, where escapes are maps like any other.
    Verbatim,
}
