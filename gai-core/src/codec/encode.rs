//! From values to bytes.

use super::{
    Error, F32, F64, INT, JSON_NUMBER, MAP, MAX_DEPTH, MAX_DOCUMENT_DEPTH, Mode, Raw, SOME, raw,
};
use serde::ser::{self, Error as _, Serialize, Serializer};
use std::convert::Infallible;

type Cbor = minicbor::Encoder<Vec<u8>>;
type Done = Result<(), Error>;

pub(crate) struct Encoder {
    cbor: Cbor,
    mode: Mode,
    /// Whether the entries of maps are sorted, so that equal values give equal bytes.
    sorts: bool,
    depth: usize,
    /// Whether the next bytes are already encoded.
    splices: bool,
}

impl Encoder {
    pub fn new(mode: Mode) -> Self {
        Self { cbor: Cbor::new(Vec::new()), mode, sorts: false, depth: 0, splices: false }
    }

    pub fn sorting(mode: Mode) -> Self {
        Self { sorts: true, ..Self::new(mode) }
    }

    pub fn clear(&mut self) {
        self.cbor.writer_mut().clear();
        (self.depth, self.splices) = (0, false);
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.cbor.writer()
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.cbor.into_writer()
    }

    #[inline]
    fn put(
        &mut self,
        item: impl FnOnce(&mut Cbor) -> Result<&mut Cbor, minicbor::encode::Error<Infallible>>,
    ) -> Done {
        item(&mut self.cbor).map(drop).map_err(Error::custom)
    }

    fn len(&self) -> usize {
        self.cbor.writer().len()
    }

    fn descend(&mut self) -> Done {
        self.depth += 1;
        let limit = if self.mode == Mode::Exact { MAX_DEPTH } else { MAX_DOCUMENT_DEPTH };
        if self.depth > limit {
            Err(Error::custom(format_args!("it nests more than {limit} deep")))
        } else {
            Ok(())
        }
    }

    /// Starts an array or a map, inside a map from `variant` to it if there is one.
    #[inline]
    fn open(&mut self, variant: Option<&str>, is_map: bool) -> Result<Items<'_>, Error> {
        if let Some(variant) = variant {
            self.descend()?;
            self.put(|cbor| cbor.begin_map()?.str(variant))?;
        }
        self.descend()?;
        self.put(|cbor| if is_map { cbor.begin_map() } else { cbor.begin_array() })?;
        Ok(Items { encoder: self, levels: 1 + usize::from(variant.is_some()), number_start: None })
    }

    /// A map with one entry.
    fn tagged(&mut self, tag: &str, value: &(impl Serialize + ?Sized)) -> Done {
        let mut map = self.open(None, true)?;
        map.field(tag, value)?;
        map.close()
    }

    /// Replaces the closed map at `start` with a number, if it is the form of [`JSON_NUMBER`].
    fn unwrap_json_number(&mut self, start: usize) -> Done {
        let mut map = minicbor::Decoder::new(&self.cbor.writer()[start..]);
        if map.map().is_err() || !map.str().is_ok_and(|key| key == JSON_NUMBER) {
            return Ok(());
        }
        let text = map.str().map_err(Error::custom)?.to_owned();
        self.cbor.writer_mut().truncate(start);
        match (text.parse(), text.parse()) {
            (Ok(unsigned), _) => self.serialize_u128(unsigned),
            (_, Ok(signed)) => self.serialize_i128(signed),
            _ => self.serialize_f64(text.parse().map_err(Error::custom)?),
        }
    }

    fn splice(&mut self, bytes: &[u8]) {
        self.cbor.writer_mut().extend_from_slice(bytes);
    }
}

macro_rules! integers {
    ($($method:ident: $type:ty => $wide:ident,)*) => {$(
        #[inline]
        fn $method(self, number: $type) -> Done {
            self.put(|cbor| cbor.$wide(number.into()))
        }
    )*};
}

impl<'a> Serializer for &'a mut Encoder {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Items<'a>;
    type SerializeTuple = Items<'a>;
    type SerializeTupleStruct = Items<'a>;
    type SerializeTupleVariant = Items<'a>;
    type SerializeStruct = Items<'a>;
    type SerializeStructVariant = Items<'a>;
    type SerializeMap = Entries<'a>;

    integers! {
        serialize_u8: u8 => u64, serialize_u16: u16 => u64, serialize_u32: u32 => u64, serialize_u64: u64 => u64,
        serialize_i8: i8 => i64, serialize_i16: i16 => i64, serialize_i32: i32 => i64, serialize_i64: i64 => i64,
    }

    fn is_human_readable(&self) -> bool {
        !self.splices
    }

    fn serialize_u128(self, number: u128) -> Done {
        match u64::try_from(number) {
            Ok(small) => self.serialize_u64(small),
            Err(_) => self.tagged(INT, &number.to_string()),
        }
    }

    fn serialize_i128(self, number: i128) -> Done {
        match i64::try_from(number) {
            Ok(small) => self.serialize_i64(small),
            Err(_) => self.tagged(INT, &number.to_string()),
        }
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Done {
        self.put(|cbor| cbor.bool(value))
    }

    #[inline]
    fn serialize_f32(self, number: f32) -> Done {
        match number.to_bits() {
            _ if number.is_finite() => self.put(|cbor| cbor.f32(number)),
            bits if number.is_nan() && bits != f32::NAN.to_bits() => {
                self.tagged(F32, &format!("{bits:08x}"))
            }
            _ => self.tagged(F32, &number.to_string()),
        }
    }

    #[inline]
    fn serialize_f64(self, number: f64) -> Done {
        match number.to_bits() {
            // The shorter form, so that an `f32` comes back from JSON as the same bytes.
            _ if number.is_finite() && f64::from(number as f32) == number => {
                self.serialize_f32(number as f32)
            }
            _ if number.is_finite() => self.put(|cbor| cbor.f64(number)),
            bits if number.is_nan() && bits != f64::NAN.to_bits() => {
                self.tagged(F64, &format!("{bits:016x}"))
            }
            _ => self.tagged(F64, &number.to_string()),
        }
    }

    fn serialize_char(self, character: char) -> Done {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Done {
        self.put(|cbor| cbor.str(text))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Done {
        // Inside a tagged enum, serde claims that even a binary format is readable.
        let is_encoded = self.mode == Mode::Verbatim && self.len() == 0;
        if std::mem::take(&mut self.splices) || is_encoded {
            self.splice(bytes);
            return Ok(());
        }
        self.collect_seq(bytes)
    }

    #[inline]
    fn serialize_none(self) -> Done {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        let start = self.len();
        value.serialize(&mut *self)?;
        if self.mode == Mode::Exact && super::decode::could_be_none(&self.cbor.writer()[start..]) {
            let inner = self.cbor.writer_mut().split_off(start);
            self.put(|cbor| cbor.begin_map()?.str(SOME))?;
            self.splice(&inner);
            self.put(Cbor::end)?;
        }
        Ok(())
    }

    #[inline]
    fn serialize_unit(self) -> Done {
        self.put(Cbor::null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Done {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Done {
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Done {
        self.splices = raw::is_raw::<T>(name) && !self.sorts;
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Done {
        self.tagged(variant, value)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Done {
        // Serde gives a set as a plain sequence, so only its name tells that its order is chance.
        let is_unordered =
            |name: &str| name.split('<').next().is_some_and(|name| name.ends_with("HashSet"));
        let sorts = self.sorts && is_unordered(std::any::type_name::<I>());
        let mut array = self.open(None, false)?;
        if sorts {
            let alone = |item: I::Item| {
                Raw::written(Encoder::sorting(Mode::Exact), |to| item.serialize(to))
            };
            let mut items = items.into_iter().map(alone).collect::<Result<Vec<_>, _>>()?;
            items.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            items.iter().for_each(|item| array.encoder.splice(&item.0));
        } else {
            items.into_iter().try_for_each(|item| array.item(&item))?;
        }
        array.close()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Items<'a>, Error> {
        self.open(None, false)
    }

    fn serialize_tuple(self, _: usize) -> Result<Items<'a>, Error> {
        self.open(None, false)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Items<'a>, Error> {
        self.open(None, false)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Items<'a>, Error> {
        self.open(Some(variant), false)
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Items<'a>, Error> {
        if name != JSON_NUMBER {
            return self.open(None, true);
        }
        // It ends up as a number, so the limit on nesting does not apply.
        let number_start = Some(self.len());
        self.put(Cbor::begin_map)?;
        self.depth += 1;
        Ok(Items { encoder: self, levels: 1, number_start })
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Items<'a>, Error> {
        self.open(Some(variant), true)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Entries<'a>, Error> {
        let start = self.len();
        let number_start = (self.mode == Mode::Verbatim).then_some(start);
        Ok(Entries {
            map: Items { number_start, ..self.open(None, true)? },
            start,
            keys: Vec::new(),
        })
    }
}

/// An open array or struct.
pub(crate) struct Items<'a> {
    encoder: &'a mut Encoder,
    levels: usize,
    /// Where it starts, if it may be the form of [`JSON_NUMBER`].
    number_start: Option<usize>,
}

impl Items<'_> {
    #[inline]
    fn item(&mut self, value: &(impl Serialize + ?Sized)) -> Done {
        value.serialize(&mut *self.encoder)
    }

    #[inline]
    fn field(&mut self, name: &str, value: &(impl Serialize + ?Sized)) -> Done {
        self.item(name).and_then(|()| self.item(value))
    }

    #[inline]
    fn close(self) -> Done {
        self.encoder.depth -= self.levels;
        (0..self.levels).try_for_each(|_| self.encoder.put(Cbor::end))?;
        self.number_start.map_or(Ok(()), |start| self.encoder.unwrap_json_number(start))
    }
}

macro_rules! items {
    ($($trait:ident::$method:ident($($name:ident)?) => $add:ident,)*) => {$(
        impl ser::$trait for Items<'_> {
            type Ok = ();
            type Error = Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Done {
                self.$add($($name,)? value)
            }

            #[inline]
            fn end(self) -> Done {
                self.close()
            }
        }
    )*};
}

items! {
    SerializeSeq::serialize_element() => item,
    SerializeTuple::serialize_element() => item,
    SerializeTupleStruct::serialize_field() => item,
    SerializeTupleVariant::serialize_field() => item,
    SerializeStruct::serialize_field(name) => field,
    SerializeStructVariant::serialize_field(name) => field,
}

/// An open map, which is written again at its end if it must be sorted or escaped.
pub(crate) struct Entries<'a> {
    map: Items<'a>,
    start: usize,
    /// Where each key starts and ends.
    keys: Vec<(usize, usize)>,
}

impl ser::SerializeMap for Entries<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        let start = self.map.encoder.len();
        self.map.item(key).map(|()| self.keys.push((start, self.map.encoder.len())))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        // An escape would put it two levels deeper.
        let more = if self.map.encoder.mode == Mode::Exact { 2 } else { 0 };
        self.map.encoder.depth += more;
        self.map.item(value).map(|()| self.map.encoder.depth -= more)
    }

    fn end(self) -> Done {
        let Self { map, start, keys } = self;
        let (encoder, end) = (&mut *map.encoder, map_end(&keys));
        let is_plain = |&(from, to): &(usize, usize)| {
            minicbor::Decoder::new(&encoder.cbor.writer()[from..to])
                .str()
                .is_ok_and(|key| !key.starts_with('$'))
        };
        let escapes = encoder.mode == Mode::Exact && !keys.iter().all(is_plain);
        if escapes || encoder.sorts {
            let old = encoder.cbor.writer_mut().split_off(start);
            let bounds = keys.iter().zip(end.chain([start + old.len()]));
            let mut entries: Vec<_> =
                bounds.map(|(key, end)| &old[key.0 - start..end - start]).collect();
            if encoder.sorts {
                entries.sort_unstable();
            }
            encoder.put(|cbor| {
                if escapes { cbor.begin_map()?.str(MAP)?.begin_array() } else { cbor.begin_map() }
            })?;
            for entry in entries {
                encoder.put(|cbor| if escapes { cbor.begin_array() } else { Ok(cbor) })?;
                encoder.splice(entry);
                encoder.put(|cbor| if escapes { cbor.end() } else { Ok(cbor) })?;
            }
            encoder.put(|cbor| if escapes { cbor.end() } else { Ok(cbor) })?;
        }
        map.close()
    }
}

/// Where each entry but the last ends.
fn map_end(keys: &[(usize, usize)]) -> impl Iterator<Item = usize> {
    keys.iter().skip(1).map(|key| key.0)
}
