//! The `gai` table, with which a script declares its rules.

use crate::Data;
use crate::cell::{GroupHandle, METHODS};
use crate::convert::{Arg, Native, expected};
use crate::error::{hint, refuse};
use crate::names::Names;
use crate::routine::Routine;
use crate::sandbox;
use crate::slot::{ChoiceSlot, Declaration, Declare, KeyedSlot, Slot, StateSlot, declaration};
use gai_core::glam::{DVec3, Vec3};
use gai_core::role::Role;
use gai_core::{
    Bid, Cell, CellType, Claim, Cooldown, Curve, Derived, Event, Group, Internal, Key,
    KeyedQuestion, Link, Message, Meter, Output, Question, THINK, Think, role,
};
use mlua::{
    AnyUserData, Function, Lua, MultiValue, Result, Table, UserData, UserDataMethods, Value,
    Variadic,
};
use std::sync::Arc;
use std::time::Duration;

const MAX_DECLARATIONS: usize = 4096;
const MAX_NAME: usize = 128;

/// What a script has declared so far. The machine holds it only while the script loads.
#[derive(Default)]
pub(crate) struct Loading {
    pub names: Names,
    pub declarations: Vec<Declaration>,
    pub routines: Vec<Routine>,
}

fn loading<T>(lua: &Lua, change: impl FnOnce(&mut Loading) -> Result<T>) -> Result<T> {
    match lua.app_data_mut::<Loading>() {
        Some(loading)
            if loading.declarations.len().max(loading.names.len()) >= MAX_DECLARATIONS =>
        {
            refuse(format_args!(
                "a script can have at most {MAX_DECLARATIONS} names and declarations"
            ))
        }
        Some(mut loading) => change(&mut loading),
        None => refuse("rules are declared when the script loads, not while a function runs"),
    }
}

/// A name that a script brings in.
struct Name(String);

impl mlua::FromLua for Name {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let Some(name) = value.as_string() else { return expected("a name", &value) };
        let name = name.to_str()?;
        if name.is_empty() || name.len() > MAX_NAME || name.contains('$') {
            return refuse(format_args!("a name has 1 to {MAX_NAME} bytes, and no `$`"));
        }
        Ok(Self(name.to_owned()))
    }
}

/// The slot of a name that Rust has shared or the script has declared, or else a `new` one.
fn slot(
    lua: &Lua,
    Name(name): &Name,
    new: impl FnOnce(&str) -> Arc<dyn Slot>,
) -> Result<Arc<dyn Slot>> {
    loading(lua, |loading| match loading.names.find(name) {
        Some(slot) => Ok(slot.clone()),
        None if METHODS.contains(&&**name) => {
            refuse(format_args!("`{name}` is a method of cells; call the value something else"))
        }
        None => {
            let slot = new(name);
            loading.names.insert(slot.clone());
            Ok(slot)
        }
    })
}

fn known(lua: &Lua, Name(name): &Name) -> Result<Arc<dyn Slot>> {
    loading(lua, |loading| loading.names.get(name.as_bytes(), &[]).cloned())
}

fn routine(lua: &Lua, function: Function) -> Result<Routine> {
    let routine = Routine::new(function);
    loading(lua, |loading| {
        loading.routines.push(routine.clone());
        Ok(routine)
    })
}

/// Adds a declaration, with the location of the script's call.
fn add(lua: &Lua, declare: Result<Declaration>) -> Result<()> {
    let location = lua.inspect_stack(1, |frame| {
        Some(format!("{}:{}", frame.source().short_src?, frame.current_line()?))
    });
    let (declare, location) = (declare?, location.flatten().unwrap_or_default());
    add_confirmed(
        lua,
        declaration(move |rules| _ = rules.declare_from_script(&location, &declare))?,
    )
}

/// Adds a declaration whose cell types are taken to be spelt as intended.
fn add_confirmed(lua: &Lua, declaration: Declaration) -> Result<()> {
    loading(lua, |loading| {
        loading.declarations.push(declaration);
        Ok(())
    })
}

fn keyed<T: 'static, R: Role>(name: &str) -> Arc<dyn Slot>
where
    Key<T, R>: Slot,
{
    Arc::new(Key::<T, R>::named(name))
}

/// Makes the key of a stored value, whose default gives its type.
macro_rules! typed_by {
    ($default:expr, $role:ident) => {
        match $default {
            Value::Boolean(_) => keyed::<bool, role::$role>,
            Value::Integer(_) | Value::Number(_) => keyed::<f64, role::$role>,
            Value::Vector(_) => keyed::<Vec3, role::$role>,
            Value::String(_) => keyed::<String, role::$role>,
            _ => keyed::<Data, role::$role>,
        }
    };
}

/// The values of a table of options, which may have no others.
pub(crate) fn fields<const N: usize>(
    options: Option<&Table>,
    names: [&'static str; N],
) -> Result<[Value; N]> {
    let mut values = [const { Value::Nil }; N];
    for pair in options.iter().flat_map(|options| options.pairs::<String, Value>()) {
        let (name, value) = pair?;
        match names.iter().position(|known| *known == name) {
            Some(index) => values[index] = value,
            None => {
                return refuse(format_args!(
                    "no option is called `{name}`{}",
                    hint(&name, names.into_iter())
                ));
            }
        }
    }
    Ok(values)
}

/// The cell types that declarations are made on.
struct On(Vec<CellType>);

impl On {
    fn new(lua: &Lua, names: &[Name]) -> Result<Self> {
        if names.is_empty() {
            return refuse("`gai.on` and `gai.cellType` need the name of a cell type");
        }
        let add_type = |Name(name): &Name| {
            loading(lua, |loading| Ok(loading.names.add_cell_type(CellType::named(name))))
        };
        names.iter().map(add_type).collect::<Result<_>>().map(Self)
    }

    fn declare_types(&self) -> Result<Declaration> {
        let types = self.0.clone();
        declaration(move |rules| _ = rules.on(&types))
    }
}

/// Adds a method that returns its `On`, so that calls can be chained.
fn chain<A: mlua::FromLuaMulti + 'static>(
    methods: &mut impl UserDataMethods<On>,
    name: &'static str,
    declare: fn(&Lua, Vec<CellType>, A) -> Result<Declaration>,
) {
    methods.add_function(name, move |lua, (this, arguments): (Value, MultiValue)| {
        let Some(Ok(on)) = this.as_userdata().map(AnyUserData::borrow::<On>) else {
            return refuse(format_args!("call `{name}` with a colon"));
        };
        let declaration =
            sandbox::limit_default(|| declare(lua, on.0.clone(), lua.unpack_multi(arguments)?));
        add(lua, declaration).map(|()| this.clone())
    });
}

impl UserData for On {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        chain(methods, "input", |lua, on, (name, default): (Name, Value)| {
            slot(lua, &name, typed_by!(default, Input))?.declare(lua, on, Declare::Input(default))
        });
        chain(methods, "internal", |lua, on, (name, default): (Name, Value)| {
            slot(lua, &name, typed_by!(default, Internal))?.declare(
                lua,
                on,
                Declare::Internal(default),
            )
        });
        chain(methods, "link", |lua, on, name: Name| {
            slot(lua, &name, |name| Arc::new(Link::named(name)))?.declare(lua, on, Declare::Link)
        });
        chain(methods, "define", |lua, on, (name, function): (Name, _)| {
            slot(lua, &name, |name| Arc::new(Derived::<Data>::named(name)))?.declare(
                lua,
                on,
                Declare::Define(routine(lua, function)?),
            )
        });
        chain(methods, "output", |lua, on, (name, function): (Name, _)| {
            slot(lua, &name, |name| Arc::new(Output::<Data>::named(name)))?.declare(
                lua,
                on,
                Declare::Define(routine(lua, function)?),
            )
        });
        chain(methods, "update", |lua, on, (name, function): (Name, _)| {
            known(lua, &name)?.declare(lua, on, Declare::Update(routine(lua, function)?))
        });
        chain(methods, "act", |lua, on, (Name(name), function): (Name, _)| {
            let function = routine(lua, function)?;
            declaration(move |rules| {
                let function = function.clone();
                rules
                    .on(&on)
                    .promise_pure()
                    .act(&name, move |cell| function.run(cell, |_, _| Ok(())));
            })
        });
        add_tactics(methods);
    }
}

fn add_tactics(methods: &mut impl UserDataMethods<On>) {
    chain(methods, "message", |lua, on, name: Name| {
        slot(lua, &name, |name| Arc::new(Message::<Data>::named(name)))?.declare(
            lua,
            on,
            Declare::Message,
        )
    });
    chain(methods, "question", |lua, on, name: Name| {
        slot(lua, &name, |name| Arc::new(Question::<Data, Data>::named(name)))?.declare(
            lua,
            on,
            Declare::Question,
        )
    });
    chain(methods, "keyedQuestion", |lua, on, name: Name| {
        let create_slot = |name: &str| -> Arc<dyn Slot> {
            Arc::new(KeyedSlot(KeyedQuestion::<Data, Data, Data>::named(name)))
        };
        slot(lua, &name, create_slot)?.declare(lua, on, Declare::KeyedQuestion)
    });
    chain(methods, "claim", |lua, on, (name, function): (Name, _)| {
        slot(lua, &name, |name| Arc::new(Claim::<Data>::named(name)))?.declare(
            lua,
            on,
            Declare::Claim(routine(lua, function)?),
        )
    });
    chain(methods, "fold", |lua, on, (name, start, step): (Name, Value, _)| {
        slot(lua, &name, |name| Arc::new(Derived::<Data>::named(name)))?.declare(
            lua,
            on,
            Declare::Fold(start, routine(lua, step)?),
        )
    });
    chain(methods, "think", |_, on, Arg(period): Arg<Think>| {
        declaration(move |rules| _ = rules.on(&on).value(THINK, period))
    });
    chain(methods, "wakeOn", |lua, on, name: Name| {
        known(lua, &name)?.declare(lua, on, Declare::WakeOn)
    });
    chain(methods, "cooldown", |lua, on, name: Name| {
        let key = slot(lua, &name, keyed::<Cooldown, role::Internal>)?.cooldown()?;
        declaration(move |rules| _ = rules.on(&on).value(key, Cooldown::READY))
    });
    chain(methods, "meter", |lua, on, (name, level, function): (Name, f32, _)| {
        let (key, function) =
            (slot(lua, &name, keyed::<Meter, role::Internal>)?.meter()?, routine(lua, function)?);
        declaration(move |rules| {
            let function = function.clone();
            let update = move |cell: &Cell| {
                let (Arg(rate), Arg(jump)): (Arg<f32>, Arg<Option<f32>>) = function.run_with(
                    cell,
                    |machine| Ok(&machine.shortcuts.own),
                    |_, both| Ok(both),
                );
                cell.get(key).plus(cell, jump.unwrap_or(0.0)).moving(cell, rate)
            };
            rules.on(&on).value(key, Meter::new(level)).promise_pure().update(key, update);
        })
    });
    chain(methods, "state", |lua, on, (name, Arg(first), next): (Name, _, _)| {
        slot(lua, &name, |name| Arc::new(StateSlot(Internal::named(name))))?.lasting()?;
        StateSlot(Internal::named(&name.0)).declare_with(on, first, routine(lua, next)?)
    });
    chain(methods, "choice", |lua, on, (name, options, settings): (Name, _, Option<Table>)| {
        slot(lua, &name, |name| Arc::new(ChoiceSlot(Internal::named(name))))?.lasting()?;
        let [margin, hold, commit] = fields(settings.as_ref(), ["margin", "hold", "commit"])?;
        let time =
            |seconds| Option::<Duration>::from_script(lua, seconds).map(Option::unwrap_or_default);
        let settings = (Option::from_script(lua, &margin)?, time(&hold)?, time(&commit)?);
        ChoiceSlot(Internal::named(&name.0)).declare_with(on, settings, routine(lua, options)?)
    });
}

/// A candidate of a claim, with its terms.
pub(crate) struct BidHandle {
    pub what: Data,
    priority: Option<f32>,
    lease: Option<Duration>,
    is_sticky: bool,
}

impl UserData for BidHandle {}

impl BidHandle {
    pub fn of<K>(&self, what: K) -> Bid<K> {
        let bid = Bid::new(what).priority(self.priority.unwrap_or(0.0));
        let bid = if self.is_sticky { bid.sticky() } else { bid };
        if let Some(lease) = self.lease { bid.for_time(lease) } else { bid }
    }
}

pub(crate) fn gai_table(lua: &Lua) -> Result<Table> {
    let gai = lua.create_table()?;
    macro_rules! functions {
        ($($name:literal => $function:expr,)*) => { $(gai.raw_set($name, lua.create_function($function)?)?;)* };
    }
    functions! {
        "on" => |lua, names: Variadic<Name>| On::new(lua, &names).and_then(|on| add(lua, on.declare_types()).map(|()| on)),
        "cellType" => |lua, names: Variadic<Name>| On::new(lua, &names).and_then(|on| add_confirmed(lua, on.declare_types()?).map(|()| on)),
        "global" => |lua, (name, value): (Name, Value)| add(lua, slot(lua, &name, typed_by!(value, Global))?.declare(lua, Vec::new(), Declare::Global(value))),
        "event" => |lua, name: Name| add(lua, slot(lua, &name, |name| Arc::new(Event::<Data>::named(name)))?.declare(lua, Vec::new(), Declare::Event)),
        "spatial" => |lua, name: Name| add(lua, known(lua, &name)?.position().map(|position| position.index())),
        "capacity" => |lua, (name, capacity): (Name, usize)| add(lua, known(lua, &name)?.declare(lua, Vec::new(), Declare::Capacity(capacity))),
        "merge" => |lua, (name, way): (Name, String)| add(lua, known(lua, &name)?.declare(lua, Vec::new(), Declare::Merge(way))),
        "renamed" => |lua, (Name(old), Name(new))| add(lua, declaration(move |rules| _ = rules.renamed(&old, &new))),
        "group" => |_, name: Value| match (&name, name.as_u64()) {
            (Value::String(name), _) => Ok(GroupHandle(Group::named(&name.to_str()?))),
            (_, Some(number)) => Ok(GroupHandle(Group::new(number))),
            _ => expected("a name, or a whole number from 0", &name),
        },
        "bid" => |lua, (Arg(what), terms): (_, Option<Table>)| {
            let [priority, seconds, sticky] = fields(terms.as_ref(), ["priority", "seconds", "sticky"])?;
            let (priority, lease) = (Native::from_script(lua, &priority)?, Native::from_script(lua, &seconds)?);
            Ok(BidHandle { what, priority, lease, is_sticky: bool::from_script(lua, &sticky)? })
        },
        "distance" => |_, (Arg(a), Arg(b)): (Arg<DVec3>, Arg<DVec3>)| Ok(a.distance(b)),
        "score" => |_, (curve, fact, from, to, shape): (String, f32, f32, f32, Option<f32>)| {
            let curves = [
                ("linear", Curve::Linear), ("power", Curve::Power(shape.unwrap_or(2.0))), ("smooth", Curve::Smooth),
                ("logistic", Curve::Logistic(shape.unwrap_or(10.0))), ("step", Curve::Step), ("bell", Curve::Bell),
            ];
            match curves.iter().find(|(name, _)| *name == curve) {
                Some((_, curve)) => Ok(curve.score(fact, from, to)),
                None => refuse(format_args!("no curve is called `{curve}`{}", hint(&curve, curves.iter().map(|(name, _)| *name)))),
            }
        },
    }
    Ok(gai)
}
