//! The keys of a bulk write: one, or a tuple whose values are written in one pass.

use super::Lifetime;
#[cfg(feature = "runner")]
use super::batch::{Batch, Edits, weight};
#[cfg(feature = "runner")]
use crate::rules::Schema;
use crate::rules::ValueId;
use crate::rules::role::Stored;
use crate::store::{Erased, Store, Typed, Values, put};
use crate::{CellId, Key, Value};

/// What [`set_many`](crate::Writer::set_many) takes to write a `V`: the key of an input, an internal
/// value or a link, or a tuple of up to eight. It cannot be implemented outside this crate.
#[expect(private_bounds, reason = "this seals the trait")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the key of a `{V}`, or a tuple of keys that matches it",
    note = "only an `Input`, an `Internal` or a `Link` can be given a value"
)]
pub trait Keys<V>: Copy + WriteMany<V> {}

pub(crate) trait WriteMany<V> {
    fn apply(self, store: &mut Store, writes: impl Iterator<Item = (CellId, V)>);
    #[cfg(feature = "runner")]
    fn record(self, batch: &mut Batch, schema: &Schema, writes: impl Iterator<Item = (CellId, V)>);
}

impl<T: Value, R: Stored> Keys<T> for Key<T, R> {}

impl<T: Value, R: Stored> WriteMany<T> for Key<T, R> {
    #[inline]
    fn apply(self, store: &mut Store, writes: impl Iterator<Item = (CellId, T)>) {
        store.set(self, writes, Lifetime::FOREVER);
    }

    #[cfg(feature = "runner")]
    #[inline]
    fn record(self, batch: &mut Batch, schema: &Schema, writes: impl Iterator<Item = (CellId, T)>) {
        batch.set(schema, self, writes, Lifetime::FOREVER);
    }
}

/// A tuple of `N` values for one cell.
pub(super) trait Row<const N: usize>: Sized {
    type Columns<'a>;

    /// The first `len` rows of columns that hold these types.
    fn columns(erased: [&mut Erased<dyn Values>; N], len: usize) -> Self::Columns<'_>;
    /// Stores the values, and returns which differed.
    fn put(self, columns: &mut Self::Columns<'_>, row: usize) -> [bool; N];
    /// Sets the values one by one, leaving out those whose key was refused.
    fn set_apart(self, store: &mut Store, values: [Option<ValueId>; N], cell: CellId);
}

macro_rules! rows {
    ($count:literal: $($index:tt $T:ident $name:ident),*) => {
        impl<$($T: Value),*> Row<$count> for ($($T,)*) {
            type Columns<'a> = ($(&'a mut [$T],)*);

            #[inline(always)]
            fn columns([$($name),*]: [&mut Erased<dyn Values>; $count], len: usize) -> Self::Columns<'_> {
                ($(&mut $name.downcast_mut::<Typed<$T>>().expect("the type was checked").rows[..len],)*)
            }

            #[inline(always)]
            fn put(self, columns: &mut Self::Columns<'_>, row: usize) -> [bool; $count] {
                [$(put(&mut columns.$index[row], self.$index)),*]
            }

            fn set_apart(self, store: &mut Store, values: [Option<ValueId>; $count], cell: CellId) {
                $(if let Some(value) = values[$index] {
                    store.set_one(value, cell, self.$index, Lifetime::FOREVER);
                })*
            }
        }
    };
}

macro_rules! tuples {
    ($($count:literal: $($index:tt $T:ident $R:ident $name:ident),*;)*) => {$(
        rows!($count: $($index $T $name),*);

        impl<$($T: Value, $R: Stored),*> Keys<($($T,)*)> for ($(Key<$T, $R>,)*) {}

        impl<$($T: Value, $R: Stored),*> WriteMany<($($T,)*)> for ($(Key<$T, $R>,)*) {
            #[inline]
            fn apply(self, store: &mut Store, writes: impl Iterator<Item = (CellId, ($($T,)*))>) {
                let values = [$(store.find(self.$index)),*];
                store.set_rows(values, writes);
            }

            #[cfg(feature = "runner")]
            #[inline]
            fn record(
                self,
                batch: &mut Batch,
                schema: &Schema,
                writes: impl Iterator<Item = (CellId, ($($T,)*))>,
            ) {
                let values = [$(schema.find(self.$index).ok()),*];
                let Some([$($name),*]) = batch.distinct_logs(schema, values) else {
                    return writes.for_each(|(cell, row)| {
                        $(batch.set(schema, self.$index, [(cell, row.$index)], Lifetime::FOREVER);)*
                    });
                };
                $(let $name = &mut $name.downcast_mut::<Edits<$T>>().expect("the type was checked").sets;)*
                $($name.reserve(writes.size_hint().0);)*
                let count = writes.fold(0, |count, (cell, row)| {
                    $($name.push(cell, row.$index);)*
                    count + 1
                });
                batch.weight += count * (0 $(+ weight::<$T>())*);
            }
        }
    )*};
}

rows!(1: 0 A a);
tuples! {
    2: 0 A Ra a, 1 B Rb b;
    3: 0 A Ra a, 1 B Rb b, 2 C Rc c;
    4: 0 A Ra a, 1 B Rb b, 2 C Rc c, 3 D Rd d;
    5: 0 A Ra a, 1 B Rb b, 2 C Rc c, 3 D Rd d, 4 E Re e;
    6: 0 A Ra a, 1 B Rb b, 2 C Rc c, 3 D Rd d, 4 E Re e, 5 F Rf f;
    7: 0 A Ra a, 1 B Rb b, 2 C Rc c, 3 D Rd d, 4 E Re e, 5 F Rf f, 6 G Rg g;
    8: 0 A Ra a, 1 B Rb b, 2 C Rc c, 3 D Rd d, 4 E Re e, 5 F Rf f, 6 G Rg g, 7 H Rh h;
}
