//! The envelope round a save or a recording, and its files.

use super::{bad_save, write_whole_file};
use crate::codec::{Decoder, Encoder, Mode, Raw};
use crate::{Error, ErrorKind};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

const VERSION: u32 = 2;
/// A file that is larger is only read if this much of its start resembles a gai document.
const PROBE_BYTES: u64 = 1 << 16;
/// CBOR's own mark, with which a binary file starts.
const MAGIC: &[u8] = b"\xd9\xd9\xf7";
/// In place of the checksum, this has a file that was edited by hand accepted.
const UNCHECKED: &str = "none";

pub(super) struct Format {
    pub tag: &'static str,
    pub noun: &'static str,
}

/// Every version keeps these four fields, so that any release can tell a newer file.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, expecting = "a gai save or recording")]
struct Envelope<'a> {
    format: String,
    version: u32,
    checksum: String,
    content: Cow<'a, Raw>,
}

impl Format {
    pub fn serialize<S: Serializer>(
        &self,
        content: &Raw,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let checksum = format!("{:016x}", content.digest().map_err(ser::Error::custom)?);
        Envelope {
            format: self.tag.into(),
            version: VERSION,
            checksum,
            content: Cow::Borrowed(content),
        }
        .serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(&self, deserializer: D) -> Result<Raw, D::Error> {
        self.open(Envelope::deserialize(deserializer)?).map_err(de::Error::custom)
    }

    fn open(
        &self,
        Envelope { format, version, checksum, content }: Envelope,
    ) -> Result<Raw, String> {
        let noun = self.noun;
        if format != self.tag || version == 0 {
            return Err(format!("it is not a gai {noun}"));
        }
        if version > VERSION {
            return Err(format!(
                "the {noun} is of format version {version}, from a newer release; this one reads up to {VERSION}"
            ));
        }
        let is_whole = checksum == UNCHECKED
            || content.digest().is_ok_and(|digest| format!("{digest:016x}") == checksum);
        is_whole
            .then(|| content.into_owned())
            .ok_or_else(|| format!("the {noun} is damaged: its checksum does not match"))
    }

    /// Returns `None` for a large file whose start shows that it is of another format.
    fn read_bytes(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        // A device or a pipe might never end.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        if (&mut file).take(PROBE_BYTES).read_to_end(&mut bytes)? as u64 == PROBE_BYTES {
            let text = String::from_utf8_lossy(&bytes);
            let is_map = bytes.starts_with(MAGIC)
                || text.trim_start_matches('\u{feff}').trim_start().starts_with('{');
            // A tool that sorts keys puts `format` after `content`, which starts with one of the others.
            let markers = [self.tag, "dt_ns", "dormant", "by_game"];
            if !(is_map && markers.iter().any(|marker| text.contains(marker))) {
                return Ok(None);
            }
        }
        file.read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    pub fn read(&self, path: &Path) -> Result<Raw, Error> {
        let problem = |kind, problem: String| {
            Error::new(kind, format!("cannot read {}: {problem}", path.display()))
        };
        let bytes = self.read_bytes(path);
        let bytes = bytes.map_err(|error| problem(ErrorKind::File, error.to_string()))?;
        let bytes = bytes
            .ok_or_else(|| problem(ErrorKind::BadSave, format!("it is not a gai {}", self.noun)))?;
        let envelope = match bytes.strip_prefix(MAGIC) {
            Some(cbor) => {
                Decoder::new(cbor, Mode::Verbatim).only().map_err(|error| error.to_string())
            }
            None => {
                serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
                    .map_err(|error| error.to_string())
            }
        };
        let envelope = envelope.map_err(|error| {
            format!("it is cut off, damaged or not a gai {} ({error})", self.noun)
        });
        envelope
            .and_then(|envelope| self.open(envelope))
            .map_err(|error| problem(ErrorKind::BadSave, error))
    }

    pub fn write(&self, content: &Raw, path: &Path) -> Result<(), Error> {
        let is_json =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let written = write_whole_file(path, |file| {
            let mut file = BufWriter::new(file);
            if is_json {
                self.serialize(content, &mut serde_json::Serializer::new(&mut file))?;
                writeln!(file)?;
            } else {
                let cbor = Raw::written(Encoder::new(Mode::Verbatim), |encoder| {
                    self.serialize(content, encoder)
                });
                file.write_all(MAGIC)?;
                file.write_all(&cbor.map_err(io::Error::other)?.0)?;
            }
            file.flush()
        });
        written.map_err(|error| {
            Error::new(ErrorKind::File, format!("cannot write {}: {error}", path.display()))
        })
    }

    pub fn contradiction(&self, problem: impl std::fmt::Display) -> Error {
        bad_save(format_args!("the {} is damaged: {problem}", self.noun))
    }
}
