//! Type erasure whose checks inline. This is all of the crate's unsafe code.
//!
//! `dyn Any` asks for the type through a virtual call, on every read. The types here keep the
//! `TypeId` beside the pointer instead, where the optimiser can lift the check out of a loop. Each
//! sets the two together, from one typed value, and never changes one without the other; that is
//! the whole argument for the casts.

#![expect(unsafe_code)]

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

/// The supertrait that lets a trait object go into an [`Erased`].
pub(crate) trait Concrete: Any {
    fn concrete_type(&self) -> TypeId;
}

// The only implementation, so a trait object always answers with the type behind it.
impl<T: Any> Concrete for T {
    fn concrete_type(&self) -> TypeId {
        TypeId::of::<T>()
    }
}

/// A boxed trait object with a cheap, checked downcast.
pub(crate) struct Erased<D: ?Sized> {
    concrete: TypeId,
    boxed: Box<D>,
}

impl<D: ?Sized + Concrete> Erased<D> {
    pub fn new(boxed: Box<D>) -> Self {
        Self { concrete: D::concrete_type(&boxed), boxed }
    }

    #[inline]
    pub fn downcast<C: Any>(&self) -> Option<&C> {
        let pointer = ptr::from_ref::<D>(&self.boxed).cast::<C>();
        // SAFETY: the box holds a `C`, as the comparison shows.
        (self.concrete == TypeId::of::<C>()).then(|| unsafe { &*pointer })
    }

    #[inline]
    pub fn downcast_mut<C: Any>(&mut self) -> Option<&mut C> {
        let pointer = ptr::from_mut::<D>(&mut self.boxed).cast::<C>();
        // SAFETY: as in `downcast`, and `self` is borrowed exclusively.
        (self.concrete == TypeId::of::<C>()).then(|| unsafe { &mut *pointer })
    }
}

impl<D: ?Sized> Deref for Erased<D> {
    type Target = D;

    fn deref(&self) -> &D {
        &self.boxed
    }
}

// This lends out the contents and not the box, so their type cannot change.
impl<D: ?Sized> DerefMut for Erased<D> {
    fn deref_mut(&mut self) -> &mut D {
        &mut self.boxed
    }
}

/// A `&'a [T]` that has forgotten `T`.
#[derive(Clone, Copy)]
pub(crate) struct AnySlice<'a> {
    element: TypeId,
    start: NonNull<()>,
    len: usize,
    borrow: PhantomData<&'a ()>,
}

// SAFETY: it stands for a `&[T]` with `T: Sync`, which may be sent and shared.
unsafe impl Send for AnySlice<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for AnySlice<'_> {}

impl<'a> AnySlice<'a> {
    #[inline]
    pub fn new<T: Any + Sync>(slice: &'a [T]) -> Self {
        let start = NonNull::from(slice).cast();
        Self { element: TypeId::of::<T>(), start, len: slice.len(), borrow: PhantomData }
    }

    /// The element at `index`, if there is one and it is a `T`.
    #[inline(always)]
    pub fn get<T: Any>(self, index: u64) -> Option<&'a T> {
        self.get_if(true, 0, index)
    }

    /// Folds every check that does not depend on `index` into the length. In a loop, that leaves
    /// one comparison, as long as the optimiser cannot see that `zero` is 0.
    #[inline(always)]
    fn get_if<T: Any>(self, condition: bool, zero: usize, index: u64) -> Option<&'a T> {
        let len = if condition & (self.element == TypeId::of::<T>()) { self.len } else { zero };
        // SAFETY: `len` is only above zero if the slice, borrowed for `'a`, holds that many `T`s.
        (index < len as u64).then(|| unsafe { self.start.cast::<T>().add(index as usize).as_ref() })
    }
}

/// How many slots there are. Two of a function's reads rarely want the same one.
pub(crate) const SLOTS: usize = 1024;

#[derive(Clone, Copy)]
struct Slot {
    tag: u64,
    /// The index under which the slice's first element is found.
    first: u64,
    /// Not really `'static`: see [`Lent`].
    slice: AnySlice<'static>,
}

impl Slot {
    fn vacant() -> Self {
        Self { tag: 0, first: 0, slice: AnySlice::new::<()>(&[]) }
    }
}

/// Slices by tag. The low bits of a tag pick its slot, so a constant tag has a constant address.
pub(crate) struct Slots {
    slots: [Slot; SLOTS],
    /// Never anything else: see [`AnySlice::get_if`].
    zero: usize,
}

impl Slots {
    #[inline(always)]
    pub fn index(tag: u64) -> usize {
        tag as usize % SLOTS
    }

    /// The element at `index` of the slice that is bound to `tag`, if all of that exists.
    #[inline(always)]
    pub fn get<T: Any>(&self, tag: u64, index: u64) -> Option<&T> {
        self.get_from_start(tag, index.wrapping_sub(self.slots[Self::index(tag)].first))
    }

    /// Like [`get`](Self::get), counting from 0.
    #[inline(always)]
    pub fn get_from_start<T: Any>(&self, tag: u64, index: u64) -> Option<&T> {
        let slot = &self.slots[Self::index(tag)];
        slot.slice.get_if(slot.tag == tag, self.zero, index)
    }
}

/// Keeps the memory of [`Slots`] between borrows, as clearing all of it each time would be slow.
pub(crate) struct SlotTable {
    slots: Box<Slots>,
    bound: Vec<usize>,
}

impl SlotTable {
    pub fn new() -> Self {
        Self {
            slots: Box::new(Slots { slots: [Slot::vacant(); SLOTS], zero: 0 }),
            bound: Vec::new(),
        }
    }

    /// Vacant slots, to be bound to slices that live for `'a`.
    pub fn lend<'a>(&'a mut self) -> Lent<'a> {
        for index in self.bound.drain(..) {
            self.slots.slots[index].slice.len = 0;
        }
        Lent(self)
    }
}

/// The only way to reach a table's slots. It starts out vacant, and cannot outlive a slice that it
/// was given, so the slices of earlier borrows, which may dangle, are never read.
pub(crate) struct Lent<'a>(&'a mut SlotTable);

impl<'a> Lent<'a> {
    #[inline]
    pub fn bind(&mut self, tag: u64, first: u64, slice: AnySlice<'a>) {
        let AnySlice { element, start, len, .. } = slice;
        let slice = AnySlice { element, start, len, borrow: PhantomData };
        self.0.bound.push(Slots::index(tag));
        self.0.slots.slots[Slots::index(tag)] = Slot { tag, first, slice };
    }

    pub fn slots(&self) -> &Slots {
        &self.0.slots
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_checks_tag_type_and_bounds() {
        let (mut table, values) = (SlotTable::new(), [7_u32, 8]);
        let mut lent = table.lend();
        lent.bind(5, 100, AnySlice::new(&values));
        assert_eq!(lent.slots().get::<u32>(5, 101), Some(&8));
        assert_eq!(lent.slots().get::<u32>(5 + SLOTS as u64, 101), None);
        assert_eq!(lent.slots().get::<i32>(5, 101), None);
        assert_eq!(lent.slots().get::<u32>(5, 99), None);
        assert_eq!(lent.slots().get::<u32>(5, 102), None);
        assert_eq!(table.lend().slots().get::<u32>(5, 101), None);
    }

    #[test]
    fn a_box_downcasts_only_to_what_it_holds() {
        let mut erased = Erased::<dyn Concrete>::new(Box::new(3_u8));
        *erased.downcast_mut::<u8>().unwrap() += 1;
        assert_eq!(erased.downcast::<u8>(), Some(&4));
        assert_eq!(erased.downcast::<i8>(), None);
        assert!(erased.downcast::<Box<dyn Concrete>>().is_none());
    }
}
