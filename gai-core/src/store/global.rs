//! The values of globals, which the engine and its snapshots share.

use super::erased::AnySlice;
use crate::Value;
use crate::codec::{self, Encoder, Raw};
use serde_json::Value as Json;
use std::sync::Arc;

pub(crate) trait SharedValue: Send + Sync {
    /// The value as a slice of one, so that functions read it the way they read a column.
    fn slice(&self) -> AnySlice<'_>;
}

pub(crate) struct One<T>(pub T);

impl<T: Send + Sync + 'static> SharedValue for One<T> {
    fn slice(&self) -> AnySlice<'_> {
        AnySlice::new(std::slice::from_ref(&self.0))
    }
}

/// A value, and what its type could not hold of the encoding.
type DecodedGlobal = (Arc<dyn SharedValue>, Option<String>);

/// What can be done with a global whose type is a [`Value`].
#[derive(Clone, Copy)]
pub(crate) struct GlobalCodec {
    pub equal: fn(&dyn SharedValue, &dyn SharedValue) -> bool,
    pub to_json: fn(&dyn SharedValue) -> serde_json::Result<Json>,
    pub from_json: fn(Json) -> serde_json::Result<Arc<dyn SharedValue>>,
    pub encode: fn(&dyn SharedValue, &mut Encoder) -> Result<(), codec::Error>,
    pub decode: fn(&Raw) -> Result<DecodedGlobal, codec::Error>,
}

impl GlobalCodec {
    pub fn of<T: Value>() -> Self {
        Self {
            equal: |a, b| {
                let values = a.slice().get::<T>(0).zip(b.slice().get(0));
                values.is_some_and(|(a, b)| !codec::differs(a, b))
            },
            to_json: |value| serde_json::to_value(value.slice().get::<T>(0)),
            from_json: |json| Ok(Arc::new(One(serde_json::from_value::<T>(json)?))),
            encode: |value, encoder| {
                value.slice().get::<T>(0).expect("its own type").serialize(encoder)
            },
            decode: |raw| raw.convert::<T>().map(|(value, loss)| (Arc::new(One(value)) as _, loss)),
        }
    }
}
