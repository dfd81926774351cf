//! One of a script's functions, and a run of it.

use crate::cell::Handle;
use crate::error::{describe, refuse};
use crate::names::Names;
use crate::sandbox::{self, Heap};
use crate::shortcuts::Shortcuts;
use gai_core::{Cell, CellId, Random};
use mlua::{AnyUserData, Function, IntoLuaMulti, Lua, Result, Value};
use std::cell::{Cell as Mutable, RefCell};
use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::{Arc, OnceLock};

/// A script that has been loaded.
pub(crate) struct Machine {
    pub lua: Lua,
    pub heap: Heap,
    pub function_count: usize,
    /// What a step counts for at the start of a run, by the longest string that loading made.
    pub step_weight: usize,
    pub file: String,
    pub names: Names,
    pub shortcuts: Shortcuts,
}

/// A function, which is declared before its script has finished loading, and runs only afterwards.
#[derive(Clone)]
pub(crate) struct Routine(Arc<Inner>);

struct Inner {
    bare: Function,
    /// With the function inside the guard that watches its upvalues.
    loaded: OnceLock<(Arc<Machine>, Function)>,
}

/// What a script reaches while one of its functions runs.
pub(crate) struct Run<'a> {
    pub machine: &'a Machine,
    /// The stream behind `math.random`, once that has been called.
    pub rng: RefCell<Option<Random>>,
    /// What a shortcut has read but cannot return, for mlua's way to pick up.
    pub just_read: Mutable<Option<Result<Value>>>,
    /// The first few cells that the script has reached through the running cell's links, each with
    /// the link's index.
    followed: [Mutable<Option<(CellId, usize)>>; 3],
    /// The other cells that it has been given.
    others: RefCell<BTreeMap<CellId, AnyUserData>>,
}

/// A cell has one handle throughout a run, so that it can be the key of a table.
impl Run<'_> {
    /// Makes a link's handle that of its target, and returns false if that has another.
    #[inline]
    pub fn follow(&self, own: &Cell, target: CellId, link: usize) -> bool {
        match self.followed.iter().find(|place| place.get().is_none_or(|(id, _)| id == target)) {
            Some(place) if let Some((_, earlier)) = place.get() => earlier == link,
            Some(vacant) if target != own.id() && !self.others.borrow().contains_key(&target) => {
                vacant.set(Some((target, link)));
                true
            }
            _ => false,
        }
    }

    pub fn handle(&self, own: &Cell, id: CellId) -> Result<Value> {
        let Machine { lua, shortcuts, .. } = self.machine;
        let followed = self.followed.iter().filter_map(Mutable::get).find(|(of, _)| *of == id);
        let handle = match followed {
            _ if id == own.id() => shortcuts.own.clone(),
            Some((_, link)) => shortcuts.links[link].handle.clone(),
            None => match self.others.borrow_mut().entry(id) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(place) => place.insert(lua.create_userdata(Handle::Any(id))?).clone(),
            },
        };
        Ok(Value::UserData(handle))
    }
}

scoped_tls_hkt::scoped_thread_local!(static RUN: for<'a> (gai_core::Cell<'a>, &'a Run<'a>));

/// Calls `with` on the run that is under way.
#[inline]
pub(crate) fn running<T>(with: impl FnOnce(Cell<'_>, &Run<'_>) -> Result<T>) -> Result<T> {
    if !RUN.is_set() {
        return refuse("this only works inside a function that runs for a cell");
    }
    RUN.with(|(cell, run)| with(cell, run))
}

impl Routine {
    pub fn new(function: Function) -> Self {
        Self(Arc::new(Inner { bare: function, loaded: OnceLock::new() }))
    }

    pub fn function(&self) -> &Function {
        &self.0.bare
    }

    pub fn finish(&self, machine: Arc<Machine>, guarded: Function) {
        self.0.loaded.get_or_init(|| (machine, guarded));
    }

    /// Runs it for a cell, and reads its answer. Any error is the fault of that run.
    #[inline]
    pub fn run<T>(&self, cell: &Cell, answer: impl FnOnce(&Lua, Value) -> Result<T>) -> T {
        self.run_with(cell, |machine| Ok(&machine.shortcuts.own), answer)
    }

    #[inline]
    pub fn run_with<'s, A: IntoLuaMulti, R: mlua::FromLuaMulti, T>(
        &'s self,
        cell: &Cell,
        arguments: impl FnOnce(&'s Machine) -> Result<A>,
        answer: impl FnOnce(&Lua, R) -> Result<T>,
    ) -> T {
        let (machine, function) = self.0.loaded.get().expect("the script has been loaded");
        let run = Run {
            machine,
            rng: RefCell::new(None),
            just_read: Mutable::new(None),
            followed: Default::default(),
            others: RefCell::default(),
        };
        let mut is_inside = true;
        let call = || {
            sandbox::start_run(machine.step_weight);
            let returned = function.call(arguments(machine)?)?;
            is_inside = false;
            answer(&machine.lua, returned)
        };
        let outcome = machine.heap.with_allowance(&machine.lua, || {
            RUN.set((*cell, &run), || {
                sandbox::limit_to_share(cell, || Some(cell.cell_type()), call)
            })
            .inspect_err(|_| sandbox::restore_upvalues(&machine.lua))
        });
        outcome.unwrap_or_else(|error| cell.fail(self.describe_fault(machine, &error, is_inside)))
    }

    #[cold]
    fn describe_fault(&self, machine: &Machine, error: &mlua::Error, is_inside: bool) -> String {
        let (cause, file) = (describe(error, &machine.file), &machine.file);
        // What is wrong with an answer has no line, so it gets that of the function.
        match (cause.strip_prefix(&format!("{file}: ")), self.0.bare.info().line_defined) {
            (Some(problem), Some(line)) => format!(
                "{file}:{line}: {}{problem}",
                if is_inside { "" } else { "in its answer, " }
            ),
            _ => cause,
        }
    }
}
