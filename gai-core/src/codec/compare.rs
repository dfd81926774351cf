//! Decides whether a write changes a value.

use super::{Encoder, Mode, Raw};
use crate::Value;

/// Whether replacing `old` with `new` is a change. A value that contains NaN is not equal to itself,
/// so two such values are compared by their encodings.
#[inline(always)]
pub(crate) fn differs<T: Value>(old: &T, new: &T) -> bool {
    if std::mem::needs_drop::<T>() || size_of::<T>() > 16 {
        return old != new && (T::eq(new, new) || encodings_differ(old, new));
    }
    // Testing `new` first leaves one predictable branch, and the clones keep the originals in registers.
    if T::eq(new, new) { old != new } else { encodings_differ(&old.clone(), &new.clone()) }
}

#[cold]
#[inline(never)]
fn encodings_differ<T: Value>(old: &T, new: &T) -> bool {
    T::eq(old, old) || Raw::canonical(old).ok().is_none_or(|old| Raw::canonical(new) != Ok(old))
}

impl Raw {
    /// The encoding in which the order of a map or a `HashSet` does not count.
    pub fn canonical(value: &impl Value) -> Result<Self, super::Error> {
        Self::written(Encoder::sorting(Mode::Exact), |encoder| value.serialize(encoder))
    }
}
