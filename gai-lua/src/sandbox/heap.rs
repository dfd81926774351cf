//! The memory of a Luau state. Its collector runs only between runs, so that no script can observe
//! it, and each run has the same allowance whatever the others have left behind.

use mlua::{Lua, Result};
use parking_lot::ReentrantMutex;
use std::cell::Cell;

/// What loading, and each run, may allocate.
pub(super) const MEMORY_LIMIT: usize = 64 << 20;
/// A collection waits for this much garbage, or for as much as the live size if that is more.
const MIN_GARBAGE: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
struct Sizes {
    after_collection: usize,
    /// The size from which the current memory limit is counted.
    limit_base: usize,
}

#[derive(Default)]
pub(crate) struct Heap(ReentrantMutex<Cell<Sizes>>);

impl Heap {
    /// Calls `run` with a fresh allowance, while no other thread runs or collects.
    #[inline]
    pub fn with_allowance<T>(&self, lua: &Lua, run: impl FnOnce() -> T) -> T {
        let sizes = self.0.lock();
        if lua.used_memory() != sizes.get().limit_base {
            sizes.update(|sizes| renew_allowance(lua, sizes));
        }
        run()
    }
}

#[cold]
fn renew_allowance(lua: &Lua, Sizes { mut after_collection, .. }: Sizes) -> Sizes {
    if lua.used_memory() > after_collection + after_collection.max(MIN_GARBAGE) {
        // A collection may allocate. Nothing else can fail, as scripts have no finalisers.
        let _ = lua.set_memory_limit(0).and_then(|_| lua.gc_collect());
        after_collection = lua.used_memory();
    }
    let limit_base = start_allowance(lua).expect("mlua owns the allocator");
    Sizes { after_collection, limit_base }
}

/// Stops the collector, allows [`MEMORY_LIMIT`] more bytes, and returns the current size.
pub(super) fn start_allowance(lua: &Lua) -> Result<usize> {
    lua.gc_stop();
    let size = lua.used_memory();
    lua.set_memory_limit(size + MEMORY_LIMIT).map(|_| size)
}

pub(crate) fn format_memory_error() -> String {
    format!("the script has used up its {} MB of memory", MEMORY_LIMIT >> 20)
}
