//! Cells that think less often than the engine iterates, or not at all.

use crate::rules::role::{self, Kind};
use crate::rules::{Key, TypeDef};
use crate::store::{RowSet, Rows, State, Store, Table};
use crate::time::Nanos;
use crate::{Cell, Internal};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// How often a cell thinks. Cells whose type does not declare it think in every iteration.
///
/// It is an ordinary internal value, so the game, other cells and an update function can all change
/// it, for good or for a time.
///
/// ```
/// # use gai_core::prelude::*;
/// const WARNED: Internal<bool> = Internal::new("warned");
/// let mut rules = Rules::new();
/// rules.on(CellType::new("guard")).value(THINK, Think::Every(10)).value(WARNED, false).wake_on(WARNED);
/// # rules.build().unwrap();
/// ```
pub const THINK: Internal<Think> = Internal::new("think");

/// The value of [`THINK`]. In the iterations in which a cell does not think, none of its functions
/// run and its answers stand. It can be read and written, and its deadlines still expire. A timed
/// write that would expire between two of its turns lasts one more iteration, in which it thinks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Think {
    /// In its first iteration, and then in one of every so many; 0 counts as 1. Cells take turns,
    /// so each iteration has about the same number. A change of period never puts off a turn.
    Every(u32),
    /// Only once each time that it is woken: by a message, an answer or a change of its pins or claims,
    /// or by a value that was named to [`wake_on`](crate::On::wake_on).
    Asleep,
}

pub(crate) const TURN: Key<Turn, role::Part> = Key::new("think$turn");

const AT_ONCE: u64 = 0;
const NEVER: u64 = u64::MAX;

/// When a cell last thought, and when it will again.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Turn {
    /// An iteration.
    next: u64,
    /// What `next` was worked out from; `None` for a cell that no iteration has seen.
    think: Option<Think>,
    last: Nanos,
    dt: Nanos,
}

impl Think {
    /// The first iteration from `earliest` on that is the turn of `row`.
    fn turn(self, row: usize, earliest: u64) -> u64 {
        let Self::Every(period) = self else { return NEVER };
        let period = u64::from(period.max(1));
        // Multiples of the golden ratio spread evenly, and so does every nth of them.
        let phase = (u64::from((row as u32).wrapping_mul(0x9e37_79b9)) * period) >> 32;
        earliest + (phase + period - earliest % period) % period
    }
}

impl Cell<'_> {
    /// The game time since the function's cell last thought, or since the iteration before its
    /// first. Iterations in which the function was skipped count as thinks. The run is repeated.
    pub fn dt(&self) -> Duration {
        let (state, reader) = self.at_every_think();
        let turns = state.schema.type_of(reader.table()).turns;
        let turns =
            turns.and_then(|column| state.tables[reader.table()].columns[column].rows::<Turn>());
        let dt = Duration::from_nanos(turns.map_or(state.dt, |turns| turns[reader.row()].dt));
        self.note("dt", || dt.as_secs_f64().into());
        dt
    }
}

/// Which cells of one table think in each iteration.
pub(crate) struct Schedule {
    table: usize,
    think: usize,
    turns: usize,
    /// For each block, an iteration before which it needs no look.
    earliest: Vec<u64>,
    /// The cells that think in this iteration.
    pub due: RowSet,
    /// For tests of one function.
    pub all_are_due: bool,
}

impl Schedule {
    pub fn new(state: &State, table: usize) -> Option<Self> {
        let def = state.schema.type_of(table);
        let (turns, think) = (def.turns?, def.column_of(state.schema.find(THINK).ok()?)?);
        Some(Self {
            table,
            think,
            turns,
            earliest: Vec::new(),
            due: RowSet::default(),
            all_are_due: false,
        })
    }

    /// Takes note of cells that came or went.
    pub fn replace(&mut self, table: &Table, replaced: &[Rows]) {
        self.earliest.resize(table.words(), NEVER);
        self.due.grow(table.words());
        replaced.iter().for_each(|rows| self.earliest[rows.word] = AT_ONCE);
    }

    /// Takes note of rows of a column that changed; `written` unless by the column's own function.
    pub fn notice(&mut self, state: &mut State, column: usize, changed: &[Rows], written: bool) {
        if column == self.think {
            changed.iter().for_each(|rows| self.earliest[rows.word] = AT_ONCE);
        }
        let (def, table) = (state.schema.type_of(self.table), &mut state.tables[self.table]);
        if written && column != self.think {
            self.mark_unseen(table, column, changed);
        }
        let wakes_all = wakes(def, table, column);
        if written && (wakes_all || table.columns[column].role == Kind::Question) {
            // A new cell's first values wake nothing.
            let is_woken = |turn: &Turn| turn.think.is_some() && (wakes_all || turn.next == NEVER);
            changed.iter().for_each(|&rows| self.rouse(table, rows, is_woken));
        }
    }

    fn mark_unseen(&self, table: &mut Table, column: usize, changed: &[Rows]) {
        let word_count = table.words();
        let [thinks, column] =
            table.columns.get_disjoint_mut([self.think, column]).expect("two columns");
        if !column.role.is_stored() || column.deadlines.is_empty() {
            return;
        }
        let thinks = thinks.rows::<Think>().expect("the think column");
        column.unseen.grow(word_count);
        for rows in changed {
            let timed = rows.only(column.deadlines.live(rows.word)).iter();
            let periodic = timed.filter(|&row| matches!(thinks[row], Think::Every(2..)));
            periodic.for_each(|row| column.unseen.add(Rows::one(row)));
        }
    }

    /// Keeps the timed writes that would expire before their cell has seen them for this iteration,
    /// and has those cells think in it.
    pub fn hold_unseen_writes(&mut self, state: &mut State) {
        let table = &mut state.tables[self.table];
        for index in 0..table.columns.len() {
            let (column, thinks) = (&table.columns[index], &table.columns[self.think]);
            if column.unseen.is_empty() {
                continue;
            }
            let thinks = thinks.rows::<Think>().expect("the think column");
            let (mut obsolete, mut expiring) = (Vec::new(), Vec::new());
            for row in column.unseen.iter().flat_map(Rows::iter) {
                match column.deadlines.get(row).filter(|_| thinks[row] != Think::Asleep) {
                    None => obsolete.push(Rows::one(row)),
                    Some(deadline) if deadline < state.now => expiring.push(Rows::one(row)),
                    Some(_) => {}
                }
            }
            obsolete.into_iter().for_each(|row| _ = table.columns[index].unseen.take(row));
            for row in expiring {
                table.columns[index].set_deadline(row, state.now);
                self.rouse(table, row, |turn| turn.think.is_some());
            }
        }
    }

    /// Works out who is due, and when their next turn is.
    pub fn begin(&mut self, store: &mut Store) {
        let Store { state, unread, .. } = store;
        let (iteration, now, before) = (state.iteration, state.now, state.now - state.dt);
        let (def, table) = (state.schema.type_of(self.table), &mut state.tables[self.table]);
        self.due.clear();
        self.look(table, iteration, |turn, think, row| match turn.think.replace(think) {
            None => {
                (turn.next, turn.last) =
                    (if think == Think::Asleep { NEVER } else { AT_ONCE }, before)
            }
            Some(old) if old == think || turn.next == AT_ONCE => {}
            Some(_) if think == Think::Asleep => turn.next = NEVER,
            Some(_) => turn.next = turn.next.min(think.turn(row, iteration)),
        });
        for unread in unread.of_table(self.table) {
            let wakes_all = def.wakers.contains(&table.columns[unread.column].value);
            for rows in unread.rows.iter() {
                self.rouse(table, rows, |turn| wakes_all || turn.next == NEVER);
            }
        }
        if self.all_are_due {
            table
                .living()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|rows| self.rouse(table, rows, |_| true));
        }
        let mut due = std::mem::take(&mut self.due);
        self.look(table, iteration, |turn, think, row| {
            if turn.next <= iteration {
                (turn.next, turn.dt, turn.last) =
                    (think.turn(row, iteration + 1), now.saturating_sub(turn.last), now);
                due.add(Rows::one(row));
            }
        });
        for column in table.columns.iter_mut().filter(|column| !column.unseen.is_empty()) {
            due.iter().for_each(|rows| _ = column.unseen.take(rows));
        }
        self.due = due;
    }

    /// Visits the living cells of the blocks that may hold a turn.
    fn look(
        &mut self,
        table: &mut Table,
        iteration: u64,
        mut visit: impl FnMut(&mut Turn, Think, usize),
    ) {
        let [thinks, column] =
            table.columns.get_disjoint_mut([self.think, self.turns]).expect("two columns");
        let thinks = thinks.rows::<Think>().expect("the think column");
        for (word, earliest) in
            self.earliest.iter_mut().enumerate().filter(|(_, at)| **at <= iteration)
        {
            let (turns, mut mask) = (column.rows_mut::<Turn>().expect("the turn column"), 0);
            *earliest = NEVER;
            for row in (Rows { word, mask: table.alive[word] }).iter() {
                let old = turns[row];
                visit(&mut turns[row], thinks[row], row);
                *earliest = turns[row].next.min(*earliest);
                mask |= u64::from(turns[row] != old) << (row % 64);
            }
            column.changed.add(Rows { word, mask });
        }
    }

    fn rouse(&mut self, table: &mut Table, rows: Rows, is_woken: impl Fn(&Turn) -> bool) {
        let column = &mut table.columns[self.turns];
        for row in rows.only(table.alive[rows.word]).iter() {
            let turn = &mut column.rows_mut::<Turn>().expect("the turn column")[row];
            if is_woken(turn) {
                (turn.next, self.earliest[rows.word]) = (AT_ONCE, AT_ONCE);
                column.changed.add(Rows::one(row));
            }
        }
    }
}

/// Whether a write to a column makes its cell think out of turn.
fn wakes(def: &TypeDef, table: &Table, column: usize) -> bool {
    match table.columns[column].role {
        // Only pins write the first two.
        Kind::Derived | Kind::Output | Kind::Claim => true,
        // Emptying one is a write too, so these go by what is unread.
        Kind::Message => false,
        _ => def.wakers.contains(&table.columns[column].value),
    }
}
