//! From bytes to values.

use super::{Error, F32, F64, INT, MAP, MAX_DOCUMENT_DEPTH, Mode, SOME, raw};
use minicbor::data::Type;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor,
};

type Cbor<'de> = minicbor::Decoder<'de>;

#[derive(Clone)]
pub(crate) struct Decoder<'de> {
    cbor: Cbor<'de>,
    mode: Mode,
    depth: usize,
}

/// Whether encoded bytes start with a null, or with the escape of a `Some`.
#[inline]
pub(super) fn could_be_none(bytes: &[u8]) -> bool {
    let decoder = Decoder::new(bytes, Mode::Exact);
    decoder.next_is(Type::Null) || decoder.escape() == Some(SOME)
}

impl<'de> Decoder<'de> {
    pub fn new(bytes: &'de [u8], mode: Mode) -> Self {
        Self { cbor: Cbor::new(bytes), mode, depth: 0 }
    }

    /// Reads a value, and fails if more follows.
    pub fn only<T: Deserialize<'de>>(mut self) -> Result<T, Error> {
        let value = T::deserialize(&mut self)?;
        let is_all = self.cbor.position() == self.cbor.input().len();
        if is_all { Ok(value) } else { Err(Error::custom("more follows its end")) }
    }

    /// Reads an array, and passes each item with its bytes. One that is no `T` gives its error.
    pub fn each<T: Deserialize<'de>>(
        mut self,
        mut take: impl FnMut(Result<T, Error>, &[u8]),
    ) -> Result<(), Error> {
        self.enter(Type::ArrayIndef)?;
        while !self.next_is(Type::Break) {
            let (before, start) = (self.clone(), self.cbor.position());
            let item = T::deserialize(&mut self);
            if item.is_err() {
                self = before;
                self.read(Cbor::skip)?;
            }
            take(item, &self.cbor.input()[start..self.cbor.position()]);
        }
        Ok(())
    }

    #[inline]
    fn read<T>(
        &mut self,
        item: impl FnOnce(&mut Cbor<'de>) -> Result<T, minicbor::decode::Error>,
    ) -> Result<T, Error> {
        item(&mut self.cbor).map_err(Error::custom)
    }

    #[inline]
    fn next_is(&self, expected: Type) -> bool {
        self.cbor.datatype().is_ok_and(|found| found == expected)
    }

    /// Steps over an item of one byte: the start of an array or map, or their end.
    #[inline]
    fn pass(&mut self, expected: Type) -> Result<(), Error> {
        let found = self.read(|cbor| cbor.datatype())?;
        if found != expected {
            return Err(Error::custom(format_args!("expected {expected}, but found {found}")));
        }
        self.cbor.set_position(self.cbor.position() + 1);
        Ok(())
    }

    #[inline]
    fn enter(&mut self, container: Type) -> Result<(), Error> {
        self.depth += 1;
        if self.depth > MAX_DOCUMENT_DEPTH {
            return Err(Error::custom(format_args!(
                "it nests more than {MAX_DOCUMENT_DEPTH} deep"
            )));
        }
        self.pass(container)
    }

    #[inline]
    fn leave(&mut self) -> Result<(), Error> {
        self.depth -= 1;
        self.pass(Type::Break)
    }

    #[inline]
    fn inside<T>(
        &mut self,
        container: Type,
        read: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.enter(container)?;
        let value = read(self)?;
        self.leave().map(|()| value)
    }

    /// The key of the escape that comes next, if one does.
    #[inline]
    fn escape(&self) -> Option<&'de str> {
        let mut ahead = (self.mode == Mode::Exact && self.next_is(Type::MapIndef))
            .then(|| self.cbor.clone())?;
        ahead.map().ok()?;
        ahead.str().ok().filter(|key| [SOME, MAP, F32, F64, INT].contains(key))
    }

    fn unescape<V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, Error> {
        let escape = self.read(Cbor::str)?;
        if escape == SOME {
            return visitor.visit_some(self);
        } else if escape == MAP {
            return self.inside(Type::ArrayIndef, |this| visitor.visit_map(Pairs(this)));
        }
        let text = self.read(Cbor::str)?;
        let wrong = || Error::custom(format_args!("`{text}` is not a number"));
        let bits = u64::from_str_radix(text, 16).ok();
        match escape {
            F32 => visitor.visit_f32(
                bits.map(|bits| f32::from_bits(bits as u32))
                    .or(text.parse().ok())
                    .ok_or_else(wrong)?,
            ),
            F64 => {
                visitor.visit_f64(bits.map(f64::from_bits).or(text.parse().ok()).ok_or_else(wrong)?)
            }
            _ if text.starts_with('-') => visitor.visit_i128(text.parse().map_err(|_| wrong())?),
            _ => visitor.visit_u128(text.parse().map_err(|_| wrong())?),
        }
    }
}

impl<'de> Deserializer<'de> for &mut Decoder<'de> {
    type Error = Error;

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string unit unit_struct seq
        tuple tuple_struct map struct identifier
    }

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.read(|cbor| cbor.datatype())? {
            Type::Null => self.read(Cbor::null).and_then(|()| visitor.visit_unit()),
            Type::Bool => visitor.visit_bool(self.read(Cbor::bool)?),
            Type::U8 | Type::U16 | Type::U32 | Type::U64 => {
                visitor.visit_u64(self.read(Cbor::u64)?)
            }
            Type::I8 | Type::I16 | Type::I32 | Type::I64 => {
                visitor.visit_i64(self.read(Cbor::i64)?)
            }
            // Widened, since not every reader rounds the shortest digits of an `f32` back to it.
            Type::F32 | Type::F64 => visitor.visit_f64(self.read(Cbor::f64)?),
            Type::String => visitor.visit_borrowed_str(self.read(Cbor::str)?),
            Type::ArrayIndef => self.inside(Type::ArrayIndef, |this| visitor.visit_seq(this)),
            Type::MapIndef if self.escape().is_some() => {
                self.inside(Type::MapIndef, |this| this.unescape(visitor))
            }
            Type::MapIndef => self.inside(Type::MapIndef, |this| visitor.visit_map(this)),
            other => Err(Error::custom(format_args!(
                "unexpected {other} at byte {}",
                self.cbor.position()
            ))),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.next_is(Type::Null) {
            self.read(Cbor::null).and_then(|()| visitor.visit_none())
        } else if self.escape() == Some(SOME) {
            self.deserialize_any(visitor)
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_byte_buf(Vec::deserialize(self)?)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_bytes(visitor)
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if !raw::is_raw::<V>(name) {
            return visitor.visit_newtype_struct(self);
        }
        let start = self.cbor.position();
        self.read(Cbor::skip)?;
        visitor.visit_borrowed_bytes(&self.cbor.input()[start..self.cbor.position()])
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if self.next_is(Type::MapIndef) {
            return self.inside(Type::MapIndef, |this| {
                visitor.visit_enum(MapAccessDeserializer::new(this))
            });
        }
        visitor.visit_enum(StrDeserializer::new(self.read(Cbor::str)?))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.read(Cbor::skip).and_then(|()| visitor.visit_unit())
    }
}

impl<'de> SeqAccess<'de> for Decoder<'de> {
    type Error = Error;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        if self.next_is(Type::Break) { Ok(None) } else { seed.deserialize(self).map(Some) }
    }
}

impl<'de> MapAccess<'de> for Decoder<'de> {
    type Error = Error;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        self.next_element_seed(seed)
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        seed.deserialize(self)
    }
}

/// The entries of an escaped map.
struct Pairs<'a, 'de>(&'a mut Decoder<'de>);

impl<'de> MapAccess<'de> for Pairs<'_, 'de> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        if self.0.next_is(Type::Break) {
            return Ok(None);
        }
        self.0.enter(Type::ArrayIndef)?;
        seed.deserialize(&mut *self.0).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        let value = seed.deserialize(&mut *self.0)?;
        self.0.leave().map(|()| value)
    }
}
