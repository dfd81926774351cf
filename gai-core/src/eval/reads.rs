//! What a function has been seen to read, and for which cells.

use crate::rules::ValueId;
use crate::store::{Rows, SLOTS, Slots};
use foldhash::HashMap;

/// How a function got from its own cell to the one that it read. It says how to get back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Route {
    Own,
    /// Through one of its own links.
    Link(ValueId),
    /// Through its own refs.
    Refs,
    /// In any other way: by id, or in more than one hop.
    Far,
}

/// A [`Route`] as a number that is mixed into a key's hash. For a constant link it is a constant.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Salt(u64);

impl Salt {
    pub const OWN: Self = Self(0);
    pub const REFS: Self = Self(0x5bd1_e995_9e37_79b9);
    pub const FAR: Self = Self(0xc2b2_ae3d_27d4_eb4f);

    /// Rotated, so that reading link `a` through link `b` differs from reading `b` through `a`.
    #[inline(always)]
    pub fn of_link(key_hash: u64) -> Self {
        Self(key_hash.rotate_left(29))
    }

    pub fn route(self, link_by_hash: impl FnOnce(u64) -> ValueId) -> Route {
        match self {
            Self::OWN => Route::Own,
            Self::REFS => Route::Refs,
            Self::FAR => Route::Far,
            Self(link) => Route::Link(link_by_hash(link.rotate_right(29))),
        }
    }

    #[inline(always)]
    pub fn tag(self, key_hash: u64) -> u64 {
        key_hash ^ self.0
    }
}

/// Something that can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Source {
    Column {
        table: usize,
        column: usize,
    },
    /// Which cells a table holds.
    Existence {
        table: usize,
    },
    /// How many cells a table holds.
    Population {
        table: usize,
    },
    Global(ValueId),
    /// Which cells point a link at a cell.
    Linkers(ValueId),
    /// Where the cells of a table are.
    Space {
        value: ValueId,
        table: usize,
    },
}

/// One way in which a function depends on the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Dependency {
    pub tag: u64,
    /// The table of the cell that was read; 0 for a global.
    pub table: usize,
    pub route: Route,
    pub source: Source,
}

/// The dependencies of one function in one table.
#[derive(Default)]
pub(super) struct Reads {
    pub dependencies: Vec<Dependency>,
    /// For each dependency, where a worker notes the cells that use it. Below [`SLOTS`], this is
    /// also its slot; the others found their slot taken, and are looked up in `by_tag`.
    pub flags: Vec<usize>,
    by_tag: HashMap<(u64, usize), usize>,
}

impl Reads {
    #[inline]
    pub fn len(&self) -> usize {
        self.dependencies.len()
    }

    #[inline]
    pub fn find(&self, tag: u64, table: usize) -> Option<usize> {
        self.by_tag.get(&(tag, table)).copied()
    }

    /// Returns the dependency's index.
    pub fn insert(&mut self, dependency: Dependency) -> usize {
        let next = self.len();
        *self.by_tag.entry((dependency.tag, dependency.table)).or_insert_with(|| {
            let slot = Slots::index(dependency.tag);
            self.flags.push(if self.flags.contains(&slot) { SLOTS + next } else { slot });
            self.dependencies.push(dependency);
            next
        })
    }
}

/// For each block and each dependency, the cells whose last run used it.
#[derive(Default)]
pub(super) struct Readers {
    /// A block's masks lie together, as a run rewrites them together.
    pub masks: Vec<u64>,
    stride: usize,
    words: usize,
}

impl Readers {
    pub fn resize(&mut self, words: usize, dependencies: usize) {
        if dependencies != self.stride {
            let mut masks = vec![0; self.words * dependencies];
            for word in 0..self.words {
                let old = &self.masks[word * self.stride..][..self.stride];
                masks[word * dependencies..][..self.stride].copy_from_slice(old);
            }
            self.masks = masks;
        }
        (self.words, self.stride) = (words, dependencies);
        self.masks.resize(words * dependencies, 0);
    }

    /// Those of `rows` that used the dependency.
    #[inline(always)]
    pub fn among(&self, dependency: usize, rows: Rows) -> Rows {
        rows.only(self.masks[rows.word * self.stride + dependency])
    }

    /// [`among`](Self::among), for a loop.
    #[inline(always)]
    pub fn filter(&self, dependency: usize) -> impl Fn(Rows) -> Rows {
        let (masks, stride) = (&self.masks[dependency..], self.stride);
        move |rows| rows.only(masks[rows.word * stride])
    }

    pub fn add(&mut self, dependency: usize, rows: Rows) {
        self.masks[rows.word * self.stride + dependency] |= rows.mask;
    }

    pub fn all(&self, dependency: usize) -> impl Iterator<Item = Rows> + '_ {
        (0..self.words).map(move |word| self.among(dependency, Rows { word, mask: !0 }))
    }
}
