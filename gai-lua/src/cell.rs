//! Cells, refs and groups, as scripts see them.

use crate::convert::{Arg, Native, expected, list};
use crate::declare::fields;
use crate::error::{engine, refuse};
use crate::routine::{Run, running};
use crate::sandbox;
use crate::slot::{Search, Slot, To};
use gai_core::{Audience, Cell, CellId, CellType, Group, Link, Refs};
use mlua::{Function, Lua, LuaString, MetaMethod, Result, Table, UserData, UserDataMethods, Value};
use std::time::Duration;

/// What can be called on a cell. No value that a script declares can have one of these names.
pub(crate) const METHODS: &[&str] = &[
    "ask",
    "askAbout",
    "atLeast",
    "atMost",
    "cellType",
    "dt",
    "emit",
    "get",
    "group",
    "hasLasted",
    "id",
    "iteration",
    "justBegan",
    "linkers",
    "nearby",
    "now",
    "reached",
    "refs",
    "remove",
    "send",
    "set",
    "setForTime",
    "spawn",
    "stableRandom",
    "timeLeft",
    "tryGet",
    "useCooldown",
];

/// The way from the running cell to another. It holds nothing of one run, so it cannot go stale.
#[derive(Clone, Copy)]
pub(crate) enum Handle {
    Own,
    /// Through one of the running cell's links, which is the cheapest way for the engine to watch.
    Linked(Link),
    Any(CellId),
}

impl Handle {
    #[inline]
    pub fn with<T>(self, then: impl FnOnce(&Cell) -> Result<T>) -> Result<T> {
        self.in_run(|cell, _| then(cell))
    }

    #[inline]
    fn in_run<T>(self, then: impl FnOnce(&Cell, &Run) -> Result<T>) -> Result<T> {
        running(|own, run| self.reach(own, |cell| then(cell, run)))
    }

    #[inline]
    pub fn reach<T>(self, own: Cell, then: impl FnOnce(&Cell) -> Result<T>) -> Result<T> {
        engine(|| {
            let cell = match self {
                Self::Own => Some(own),
                Self::Linked(link) => own.follow(link),
                Self::Any(id) => own.cell(id),
            };
            cell.map_or_else(|| refuse("that cell is gone"), |cell| then(&cell))
        })?
    }

    /// Calls `then` with the cell and what stands behind a name.
    #[inline]
    fn at<T>(
        self,
        name: &LuaString,
        then: impl FnOnce(&Cell, &dyn Slot) -> Result<T>,
    ) -> Result<T> {
        self.in_run(|cell, run| then(cell, &**run.machine.names.get(&name.as_bytes(), METHODS)?))
    }
}

/// The cell with an id, or nil if it is gone.
pub(crate) fn by_id(id: CellId) -> Result<Value> {
    running(|own, run| own.cell(id).map_or(Ok(Value::Nil), |_| run.handle(&own, id)))
}

/// A cell that is known to be there.
pub(crate) fn living(id: CellId) -> Result<Value> {
    running(|own, run| run.handle(&own, id))
}

fn cells<'a>(lua: &Lua, cells: impl Iterator<Item = Cell<'a>>) -> Result<Value> {
    list(lua, cells.map(|cell| living(cell.id())))
}

type Name = LuaString;
type Seconds = Arg<Duration>;

impl UserData for Handle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        let read =
            |lua: &Lua, this: &Self, name: Name| this.at(&name, |cell, slot| slot.read(lua, cell));
        methods.add_meta_method(MetaMethod::Index, move |lua, this, name| {
            running(|_, run| Ok(run.just_read.take()))?.unwrap_or_else(|| read(lua, this, name))
        });
        methods.add_method("get", read);
        methods.add_method("tryGet", move |lua, this, name: Name| {
            if this.at(&name, |cell, slot| Ok(slot.is_on(cell)))? {
                read(lua, this, name)
            } else {
                Ok(Value::Nil)
            }
        });
        methods.add_meta_method(MetaMethod::NewIndex, |_, _, name: String| {
            refuse::<()>(format_args!(
                "a write lands after the iteration, so it is spelt `c:set(\"{name}\", value)`"
            ))
        });
        methods.add_meta_function(MetaMethod::Eq, |lua, (a, b): (Value, Value)| {
            let [a, b] = [a, b].map(|cell| CellId::from_script(lua, &cell).ok());
            Ok(a.is_some() && a == b)
        });
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| {
            this.with(|cell| Ok(cell.id().to_string()))
        });
        add_other_cells(methods);
        add_time_and_chance(methods);
        add_effects(methods);
    }
}

fn add_other_cells(methods: &mut impl UserDataMethods<Handle>) {
    methods.add_method("id", |_, this, ()| this.with(|cell| Ok(cell.id().to_string())));
    methods.add_method("cellType", |_, this, ()| this.with(|cell| Ok(cell.cell_type().name())));
    methods.add_method("group", |_, this, ()| this.with(|cell| Ok(Arg(cell.group()))));
    methods.add_method("refs", |_, this, ()| Ok(RefsHandle(*this)));
    methods.add_method("linkers", |lua, this, name: Name| {
        this.at(&name, |cell, slot| cells(lua, cell.linkers(slot.link()?)))
    });
    methods.add_method("nearby", |lua, this, (name, options): (Name, Option<Table>)| {
        let names = ["around", "within", "direction", "halfAngle", "type", "count", "where"];
        let [around, within, direction, half_angle, cell_type, count, test] =
            fields(options.as_ref(), names)?;
        let (count, test) =
            (lua.unpack::<Option<usize>>(count)?, lua.unpack::<Option<Function>>(test)?);
        let search = Search {
            around,
            within: lua.unpack::<Option<f64>>(within)?.unwrap_or(f64::INFINITY),
            cone: if direction.is_nil() && half_angle.is_nil() {
                None
            } else {
                Some((direction, f64::from_script(lua, &half_angle)?))
            },
            cell_type: lua
                .unpack::<Option<String>>(cell_type)?
                .map(|name| type_named(&name))
                .transpose()?,
        };
        this.at(&name, |cell, slot| {
            let found = slot.position()?.nearby(lua, cell, &search)?.map(|other| {
                let other = living(other.id())?;
                Ok(test.as_ref().map_or(Ok(true), |test| test.call(&other))?.then_some(other))
            });
            list(lua, found.filter_map(Result::transpose).take(count.unwrap_or(usize::MAX)))
        })
    });
}

fn add_time_and_chance(methods: &mut impl UserDataMethods<Handle>) {
    methods.add_method("now", |_, this, ()| this.with(|cell| Ok(Arg(cell.now()))));
    methods.add_method("dt", |_, this, ()| this.with(|cell| Ok(Arg(cell.dt()))));
    methods.add_method("iteration", |_, this, ()| this.with(|cell| Ok(cell.iteration())));
    methods
        .add_method("reached", |_, this, Arg(moment)| this.with(|cell| Ok(cell.reached(moment))));
    methods.add_method("timeLeft", |_, this, name: Name| {
        this.at(&name, |cell, slot| slot.time_left(cell).map(Arg))
    });
    methods.add_method("stableRandom", |_, this, (salt, least, most): (i64, _, _)| {
        this.with(|cell| sandbox::draw(&mut cell.stable_rng(salt as u64), (least, most)))
    });
    methods.add_method("useCooldown", |_, this, (name, time): (Name, Seconds)| {
        this.at(&name, |cell, slot| Ok(cell.use_cooldown(slot.cooldown()?, time.0)))
    });
    methods.add_method("atLeast", |_, this, (name, level): (Name, f32)| {
        this.at(&name, |cell, slot| Ok(cell.get(slot.meter()?).is_at_least(cell, level)))
    });
    methods.add_method("atMost", |_, this, (name, level): (Name, f32)| {
        this.at(&name, |cell, slot| Ok(cell.get(slot.meter()?).is_at_most(cell, level)))
    });
    methods.add_method("hasLasted", |_, this, (name, time): (Name, Seconds)| {
        this.at(&name, |cell, slot| Ok(slot.lasting()?.has_lasted(cell, time.0)))
    });
    methods.add_method("justBegan", |_, this, name: Name| {
        this.at(&name, |cell, slot| Ok(slot.lasting()?.just_began(cell)))
    });
}

fn add_effects(methods: &mut impl UserDataMethods<Handle>) {
    add_writes(methods, |this| (*this, To::Cell));
    methods.add_method("remove", |_, this, ()| {
        this.with(|cell| {
            cell.remove();
            Ok(())
        })
    });
    methods.add_method("emit", |lua, this, (name, event): (Name, Value)| {
        this.at(&name, |cell, slot| sandbox::limit_event(|| slot.emit(lua, cell, &event)))
    });
    methods.add_method(
        "ask",
        |lua, this, (name, question, every): (Name, Value, Arg<Option<Duration>>)| {
            this.at(&name, |cell, slot| {
                slot.ask(lua, cell, &question, every.0.unwrap_or(Duration::MAX))
            })
        },
    );
    methods.add_method(
        "askAbout",
        |lua,
         this,
         (name, subject, payload, every): (Name, Value, Value, Arg<Option<Duration>>)| {
            this.at(&name, |cell, slot| {
                slot.ask_about(lua, cell, [&subject, &payload], every.0.unwrap_or(Duration::MAX))
            })
        },
    );
    methods.add_method("send", |lua, this, (to, name, message): (Value, Name, Value)| {
        let to = audience(lua, &to)?;
        this.at(&name, |cell, slot| {
            sandbox::limit_to_share(cell, || None, || slot.send(lua, cell, to, &message))
        })
    });
    methods.add_method("spawn", |lua, this, (cell_type, values): (String, Option<Table>)| {
        this.in_run(|cell, run| {
            let cell_type = type_named(&cell_type)?;
            let mut spawn = cell.spawn(cell_type);
            for pair in values.iter().flat_map(|values| values.pairs::<Name, Value>()) {
                spawn = match pair? {
                    (name, refs) if name == "refs" => spawn.refs(
                        Group::from_script(lua, &refs)
                            .map(Refs::from)
                            .or_else(|_| Vec::<CellId>::from_script(lua, &refs).map(Refs::from))?,
                    ),
                    (name, value) => {
                        let slot = run.machine.names.get(&name.as_bytes(), &["refs"])?;
                        let convert = || slot.first_value(lua, spawn, &value);
                        sandbox::limit_to_share(cell, || Some(cell_type), convert)?
                    }
                };
            }
            Ok(())
        })
    });
}

fn add_writes<T: 'static>(methods: &mut impl UserDataMethods<T>, target: fn(&T) -> (Handle, To)) {
    let write = move |lua: &Lua, this: &T, name: Name, value: Value, time: Option<Duration>| {
        let (handle, to) = target(this);
        handle.at(&name, |cell, slot| slot.write(lua, cell, to, &value, time))
    };
    methods.add_method("set", move |lua, this, (name, value)| write(lua, this, name, value, None));
    methods.add_method("setForTime", move |lua, this, (name, value, Arg(time))| {
        write(lua, this, name, value, Some(time))
    });
}

/// A cell type that a running function names. Names are kept for good, so it must be a known one.
fn type_named(name: &str) -> Result<CellType> {
    running(|_, run| run.machine.names.cell_type(name))
}

fn audience(lua: &Lua, to: &Value) -> Result<Audience> {
    match to {
        Value::Table(area) => {
            let [position, around, within] = fields(Some(area), ["position", "around", "within"])?;
            let (position, within) = (lua.unpack(position)?, f64::from_script(lua, &within)?);
            Handle::Own
                .at(&position, |cell, slot| slot.position()?.audience(lua, cell, &around, within))
        }
        Value::UserData(refs) if refs.is::<RefsHandle>() => {
            refs.borrow::<RefsHandle>()?.0.with(|cell| Ok(cell.refs().into()))
        }
        Value::UserData(group) if group.is::<GroupHandle>() => {
            Group::from_script(lua, to).map(Into::into)
        }
        Value::UserData(_) => CellId::from_script(lua, to).map(Into::into),
        other => expected("a cell, a group, refs or an area", other),
    }
}

/// The cells that a cell talks to.
struct RefsHandle(Handle);

impl UserData for RefsHandle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        add_writes(methods, |this| (this.0, To::Refs));
        methods
            .add_method("list", |lua, this, ()| this.0.with(|cell| cells(lua, cell.refs().iter())));
    }
}

pub(crate) struct GroupHandle(pub Group);

impl UserData for GroupHandle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Eq, |lua, this, other: Value| {
            Ok(Group::from_script(lua, &other).is_ok_and(|other| other == this.0))
        });
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(format!("{:?}", this.0)));
    }
}
