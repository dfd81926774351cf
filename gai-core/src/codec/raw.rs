//! A value that stays encoded.

use super::{Decoder, Encoder, Error, F32, F64, Mode};
use serde::de::{self, DeserializeOwned, Error as _, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value as Json;
use std::any::type_name;
use std::fmt;
use twox_hash::XxHash3_64;

/// The name of the newtype that formats see. Some, such as RON, write it to the file.
const NAME: &str = "Encoded";

/// Whether a newtype called `name`, whose content or visitor is a `T`, is a [`Raw`] and not a user's
/// type of the same name. The encoder and the decoder pass a `Raw`'s bytes through.
#[inline]
pub(super) fn is_raw<T: ?Sized>(name: &str) -> bool {
    name == NAME && [type_name::<Contents>(), type_name::<RawVisitor>()].contains(&type_name::<T>())
}

/// One encoded value. In a readable format it appears as that value, and in others as its bytes.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Raw(pub Vec<u8>);

impl Raw {
    pub fn of(value: &(impl Serialize + ?Sized)) -> Result<Self, Error> {
        Self::written(Encoder::new(Mode::Exact), |encoder| value.serialize(encoder))
    }

    pub fn written(
        mut encoder: Encoder,
        write: impl FnOnce(&mut Encoder) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        write(&mut encoder).map(|()| Self(encoder.into_bytes()))
    }

    pub fn decoder(&self) -> Decoder<'_> {
        Decoder::new(&self.0, Mode::Exact)
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.decoder().only()
    }

    /// A hash that survives a trip through any readable format, even one that reorders keys.
    pub fn digest(&self) -> Result<u64, Error> {
        let sorted = Self::written(Encoder::sorting(Mode::Verbatim), |encoder| {
            Contents(self).serialize(encoder)
        })?;
        Ok(XxHash3_64::oneshot(&sorted.0))
    }

    /// For people to read: NaN is the text `NaN`, and an `f32` has its own digits.
    pub fn to_json(&self) -> Json {
        let mut json = serde_json::to_value(self).unwrap_or_default();
        tidy(&mut json);
        json
    }
}

fn tidy(json: &mut Json) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(tidy),
        Json::Object(entries) => match entries.get(F32).or(entries.get(F64)).and_then(Json::as_str)
        {
            Some(text) => *json = if text.ends_with("inf") { text } else { "NaN" }.into(),
            None => entries.values_mut().for_each(tidy),
        },
        Json::Number(number) if number.is_f64() => {
            let narrow = number.as_f64().filter(|&wide| f64::from(wide as f32) == wide);
            if let Some(Ok(short)) = narrow.map(|wide| (wide as f32).to_string().parse::<f64>()) {
                *json = short.into();
            }
        }
        _ => {}
    }
}

impl Serialize for Raw {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(NAME, &Contents(self))
    }
}

struct Contents<'a>(&'a Raw);

impl Serialize for Contents<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serde_transcode::transcode(&mut Decoder::new(&self.0.0, Mode::Verbatim), serializer)
        } else {
            serializer.serialize_bytes(&self.0.0)
        }
    }
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(NAME, RawVisitor)
    }
}

struct RawVisitor;

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an encoded value")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Raw, D::Error> {
        if !deserializer.is_human_readable() {
            return deserializer.deserialize_byte_buf(self);
        }
        let convert = |encoder: &mut Encoder| serde_transcode::transcode(deserializer, encoder);
        Raw::written(Encoder::new(Mode::Verbatim), convert).map_err(D::Error::custom)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Raw, E> {
        Ok(Raw(bytes.into()))
    }

    fn visit_byte_buf<E: de::Error>(self, bytes: Vec<u8>) -> Result<Raw, E> {
        Ok(Raw(bytes))
    }
}
