//! Decodes values that may have been encoded as another type, and finds what that loses.

use super::{Decoder, Encoder, Error, F32, F64, MAP, Mode, Raw};
use crate::Value;
use serde_json::{Map, Number, Value as Json};

/// The outcome of decoding an array.
#[derive(Default)]
pub(crate) struct Conversion {
    pub item_count: usize,
    /// The indices of the items that are not of the type, each with the cause.
    pub failures: Vec<(usize, Error)>,
    /// How many items were decoded with a loss, and what the first one lost.
    pub loss: Option<(usize, String)>,
}

impl Raw {
    /// Decodes a value, and describes what the type `T` could not hold of it.
    pub fn convert<T: Value>(&self) -> Result<(T, Option<String>), Error> {
        let value = self.decode()?;
        let loss = find_loss(&self.0, &value, &mut Encoder::new(Mode::Exact));
        Ok((value, loss))
    }

    /// Decodes an array, and passes each item that is a `T` to `take`, with its index.
    pub fn convert_each<T: Value>(
        &self,
        mut take: impl FnMut(usize, T),
    ) -> Result<Conversion, Error> {
        let (mut conversion, mut encoder) = (Conversion::default(), Encoder::new(Mode::Exact));
        Decoder::new(&self.0, Mode::Exact).each(|item, bytes| {
            match item {
                Ok(value) => {
                    if let Some(loss) = find_loss(bytes, &value, &mut encoder) {
                        conversion.loss.get_or_insert((0, loss)).0 += 1;
                    }
                    take(conversion.item_count, value);
                }
                Err(error) => conversion.failures.push((conversion.item_count, error)),
            }
            conversion.item_count += 1;
        })?;
        Ok(conversion)
    }
}

/// Encodes `value` again, in the buffer of `encoder`, and compares it with the `bytes` that it came from.
fn find_loss(bytes: &[u8], value: &impl Value, encoder: &mut Encoder) -> Option<String> {
    encoder.clear();
    value.serialize(&mut *encoder).ok().filter(|()| encoder.as_bytes() != bytes)?;
    let [old, new] = [bytes, encoder.as_bytes()]
        .map(|bytes| serde_json::to_value(Raw(bytes.into())).unwrap_or_default());
    find_json_loss(&old, &new)
}

/// Describes what is in `old` but not in `new`: a number's precision, a field or an item.
fn find_json_loss(old: &Json, new: &Json) -> Option<String> {
    let is_kept = match (old, new) {
        (Json::Number(old), Json::Number(new)) => are_equal_numbers(old, new),
        (Json::Array(old), Json::Array(new)) if old.len() == new.len() => {
            return find_array_loss(old, new);
        }
        (Json::Array(old), Json::Array(new)) => {
            return Some(format!("{} items became {}", old.len(), new.len()));
        }
        (Json::Object(old), Json::Object(new)) => {
            match (get_non_finite(old), get_non_finite(new)) {
                (None, None) => return find_object_loss(old, new),
                (old, new) => old == new,
            }
        }
        _ => old == new,
    };
    let format = |json: &Json| {
        let non_finite = json.as_object().and_then(get_non_finite);
        non_finite.map_or_else(|| json.to_string().chars().take(60).collect(), String::from)
    };
    (!is_kept).then(|| format!("{} became {}", format(old), format(new)))
}

fn are_equal_numbers(old: &Number, new: &Number) -> bool {
    let to_integer = |number: &Number| {
        let float = number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < 1e30);
        number.as_i128().or(float.map(|float| float as i128))
    };
    match (to_integer(old), to_integer(new)) {
        (None, None) => old.as_f64() == new.as_f64(),
        (old, new) => old == new,
    }
}

/// The text of an escaped NaN or infinity.
fn get_non_finite(object: &Map<String, Json>) -> Option<&str> {
    let text = object.get(F32).or(object.get(F64))?.as_str()?;
    Some(if text.ends_with("inf") { text } else { "NaN" })
}

/// Sets and escaped maps are arrays in arbitrary order, so a permutation is no loss.
fn find_array_loss(old: &[Json], new: &[Json]) -> Option<String> {
    let loss = old.iter().zip(new).find_map(|(old, new)| find_json_loss(old, new))?;
    let [old, new] = [old, new].map(|items| {
        let mut sorted = Vec::from_iter(items);
        sorted.sort_by_cached_key(|item| item.to_string());
        sorted
    });
    old.into_iter().zip(new).any(|(old, new)| find_json_loss(old, new).is_some()).then_some(loss)
}

fn find_object_loss(old: &Map<String, Json>, new: &Map<String, Json>) -> Option<String> {
    old.iter().find_map(|(field, old)| match new.get(field) {
        Some(new) => find_json_loss(old, new),
        None if old.is_null() => None,
        None if field == MAP => Some("the keys of a map changed their type".into()),
        None => Some(format!("the field `{field}` was dropped")),
    })
}
