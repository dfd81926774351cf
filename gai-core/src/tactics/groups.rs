//! Folding over a group once for all its members.

use crate::rules::role::Computed;
use crate::{Cell, Key, On, Pure, Value, eval};

impl<'r, When> On<'r, When> {
    /// Declares a value that is worked out once for a whole group, and given to each member. It
    /// starts from `start`, and `step` takes in the members, in the order of their ids. Only cells
    /// of the types that this is declared on count.
    ///
    /// A cell that has a list of refs instead of a group gets the fold of itself and that list.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// const CUTTING: Input<bool> = Input::new("cutting");
    /// const CUTTERS: Derived<u32> = Derived::new("cutters");
    ///
    /// let mut rules = Rules::new();
    /// rules
    ///     .on(CellType::new("villager"))
    ///     .value(CUTTING, false)
    ///     .fold(CUTTERS, 0, |count, member| count + u32::from(member.get(CUTTING)));
    /// ```
    pub fn fold<T, F>(self, key: Key<T, impl Computed>, start: T, step: F) -> On<'r>
    where
        T: Value,
        F: Fn(T, &Cell) -> T + Pure<When> + Send + Sync + 'static,
    {
        let total = key.named_part::<Option<T>>("fold");

        // The first member works for all, even while it does not think for itself.
        let by_the_first = {
            let start = start.clone();
            move |cell: &Cell| {
                let mut members = cell.with_refs().peekable();
                let is_first = members.peek()?.id() == cell.id();
                is_first.then(|| members.fold(start.clone(), |total, member| step(total, &member)))
            }
        };
        let on = self.column(total, None).function(total, eval::define(by_the_first));
        on.rules.last_function().ignores_turns = true;
        on.column(key, start.clone()).function(
            key,
            eval::define(move |cell| {
                cell.with_refs()
                    .next()
                    .and_then(|first| first.get(total))
                    .unwrap_or_else(|| start.clone())
            }),
        )
    }
}
