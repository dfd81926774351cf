//! Random rule sets, which between them use everything that a function can do.

use super::*;
use proptest::prelude::*;

pub const TYPES: [CellType; 2] = [NPC, PLAYER];
pub const INPUTS: [Input<i32>; 2] = [X, Y];
/// The last has a merge.
pub const INTERNALS: [Internal<i32>; 3] = [MEMORY, Internal::new("mood"), Internal::new("merged")];
pub const LINKS: [Link; 2] = [TARGET, Link::new("chosen")];
pub const FRIEND: Input<Option<CellId>> = Input::new("friend");
pub const BOSS: Global<Option<CellId>> = Global::new("boss");
pub const POS: Input<Vec2> = Input::new("pos");
pub const MAIL: Message<i32> = Message::new("mail");
pub const BARK: Event<i32> = Event::new("bark");
pub const RIDDLE: Question<i32, i32> = Question::new("riddle");
pub const SURVEY: KeyedQuestion<i32, i32, i32> = KeyedQuestion::new("survey");
const SPOT: Claim<i32> = Claim::new("spot");
const TOTAL: Derived<i32> = Derived::new("total");
const RELOAD: Internal<Cooldown> = Internal::new("reload");
const PLAN: Internal<Choice<i32>> = Internal::new("plan");
const FEAR: Internal<Meter> = Internal::new("fear");
pub const THINKS: [Think; 4] = [Think::Every(1), Think::Every(2), Think::Every(5), Think::Asleep];
pub const CELL_LIMIT: usize = 400;

#[derive(Clone, Debug)]
enum Hop {
    Link(usize),
    Friend,
    Boss,
    LastRef,
    LastLinker(usize),
    /// The nearest cell whose `x` is not 0.
    Nearest(Search),
}

#[derive(Clone, Copy, Debug)]
struct Search {
    radius: Option<u8>,
    in_cone: bool,
    only_players: bool,
}

#[derive(Clone, Debug)]
enum Read {
    Input(usize),
    Internal(usize),
    /// That of the function this far back; now and then a later one, which is a fault.
    Derived(usize),
    TimeLeft(usize),
    Id,
    CellCount(Option<usize>),
    Mail,
    Spot,
    Total,
    Plan,
    Fear,
    Linkers(usize),
    Crowd(Search),
}

#[derive(Clone, Debug)]
enum Expr {
    Constant(i32),
    Bonus,
    Now,
    Random,
    StableRandom(Box<Expr>),
    Read(Vec<Hop>, Read),
    SumOfRefs(Vec<Hop>, Read),
    Add(Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Write {
        to: Vec<Hop>,
        refs: bool,
        key: usize,
        value: Box<Expr>,
        seconds: Option<u32>,
    },
    SetLink(Vec<Hop>),
    Spawn(usize),
    Remove(Vec<Hop>),
    Fail,
    Dt,
    Reached(u32),
    Cooldown(Vec<Hop>),
    Ask(Box<Expr>, bool),
    /// The subject, and whether the question is repeated.
    AskAbout(Box<Expr>, bool),
    Send(Vec<Hop>, usize),
    Emit,
    SetThink(Vec<Hop>, usize),
}

#[derive(Clone, Debug)]
pub struct RuleSet {
    /// Each with whether it updates the next internal value, if one is left.
    functions: Vec<(Expr, bool)>,
    /// Before which function the second link is chosen, and from which two cells.
    chooser: (usize, Expr, [Vec<Hop>; 2]),
    /// Before which function the tactics come, and what the bids, the fold, the scores and the
    /// meter go by.
    tactics: (usize, [Expr; 4]),
    /// Which period NPCs start with, if they have one.
    think: Option<usize>,
}

fn search() -> impl Strategy<Value = Search> + Clone {
    (prop::option::weighted(0.8, 0..6_u8), prop::bool::weighted(0.3), prop::bool::weighted(0.3))
        .prop_map(|(radius, in_cone, only_players)| Search { radius, in_cone, only_players })
}

fn hops() -> impl Strategy<Value = Vec<Hop>> + Clone {
    let hop = prop_oneof![3 => (0..2_usize).prop_map(Hop::Link), 1 => Just(Hop::Friend), 1 => Just(Hop::Boss), 1 => Just(Hop::LastRef), 1 => (0..2_usize).prop_map(Hop::LastLinker), 1 => search().prop_map(Hop::Nearest)];
    prop::collection::vec(hop, 0..3)
}

fn expr() -> impl Strategy<Value = Expr> {
    let read = prop_oneof![
        8 => (0..2_usize).prop_map(Read::Input),
        8 => (0..3_usize).prop_map(Read::Internal),
        8 => (0..4_usize).prop_map(Read::Derived),
        1 => (0..3_usize).prop_map(Read::TimeLeft),
        2 => (0..2_usize).prop_map(Read::Linkers),
        1 => prop::option::of(0..2_usize).prop_map(Read::CellCount),
        2 => search().prop_map(|search| Read::Crowd(Search { radius: search.radius.or(Some(2)), ..search })),
        10 => prop::sample::select(vec![Read::Id, Read::Mail, Read::Spot, Read::Total, Read::Plan, Read::Fear]),
    ];
    let leaf = prop_oneof![
        4 => (0..3).prop_map(Expr::Constant),
        4 => Just(Expr::Bonus),
        1 => Just(Expr::Now),
        1 => Just(Expr::Random),
        40 => (hops(), read.clone()).prop_map(|(hops, read)| Expr::Read(hops, read)),
        10 => (hops(), read).prop_map(|(hops, read)| Expr::SumOfRefs(hops, read)),
        1 => hops().prop_map(Expr::SetLink),
        1 => (0..2_usize).prop_map(Expr::Spawn),
        1 => hops().prop_map(Expr::Remove),
        1 => Just(Expr::Fail),
        1 => Just(Expr::Dt),
        3 => (0..8_u32).prop_map(Expr::Reached),
        2 => hops().prop_map(Expr::Cooldown),
        2 => (hops(), 0..4_usize).prop_map(|(to, way)| Expr::Send(to, way)),
        1 => Just(Expr::Emit),
        1 => (hops(), 0..4_usize).prop_map(|(to, think)| Expr::SetThink(to, think)),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let inner = inner.prop_map(Box::new);
        prop_oneof![
            1 => inner.clone().prop_map(Expr::StableRandom),
            1 => (inner.clone(), any::<bool>()).prop_map(|(question, again)| Expr::Ask(question, again)),
            2 => (inner.clone(), any::<bool>()).prop_map(|(subject, again)| Expr::AskAbout(subject, again)),
            4 => (inner.clone(), inner.clone()).prop_map(|(a, b)| Expr::Add(a, b)),
            6 => (inner.clone(), inner.clone(), inner.clone()).prop_map(|(test, a, b)| Expr::If(test, a, b)),
            2 => (hops(), any::<bool>(), 0..3_usize, inner, prop::option::of(0..3_u32))
                .prop_map(|(to, refs, key, value, seconds)| Expr::Write { to, refs, key, value, seconds }),
        ]
    })
}

pub fn rule_set() -> impl Strategy<Value = RuleSet> {
    let functions = prop::collection::vec((expr(), prop::bool::weighted(0.3)), 1..7);
    let chooser = (0..6_usize, expr(), [hops(), hops()]);
    let tactics = (0..3_usize, [expr(), expr(), expr(), expr()]);
    (functions, chooser, tactics, prop::option::of(0..3_usize)).prop_map(
        |(functions, chooser, tactics, think)| RuleSet { functions, chooser, tactics, think },
    )
}

pub fn derived(number: usize) -> Derived<i32> {
    Derived::named(&format!("derived{number}"))
}

fn walk<'a>(cell: &Cell<'a>, hops: &[Hop]) -> Option<Cell<'a>> {
    hops.iter().try_fold(*cell, |cell, hop| match hop {
        Hop::Link(link) => cell.follow(LINKS[*link]),
        Hop::Friend => cell.cell(cell.get(FRIEND)?),
        Hop::Boss => cell.cell((*cell.global(BOSS))?),
        Hop::LastRef => cell.refs().iter().last(),
        Hop::LastLinker(link) => cell.linkers(LINKS[*link]).last(),
        Hop::Nearest(search) => search.round(&cell).find(|other| other.get(X) != 0),
    })
}

impl Search {
    fn round<'a>(self, cell: &Cell<'a>) -> impl Iterator<Item = Cell<'a>> + use<'a> {
        let mut near = cell.nearby(POS).within(self.radius.map_or(f32::INFINITY, f32::from));
        if self.in_cone {
            near = near.in_cone(Vec2::ONE, 1.0);
        }
        if self.only_players { near.of_type(PLAYER) } else { near }.iter()
    }
}

impl Expr {
    /// `defined` is how many derived values come before the running function.
    fn eval(&self, cell: &Cell, defined: usize) -> i32 {
        let eval = |expr: &Expr| expr.eval(cell, defined);
        let read = |cell: Cell, read: &Read| match *read {
            Read::Input(key) => cell.get(INPUTS[key]),
            Read::Internal(key) => cell.get(INTERNALS[key]),
            Read::Derived(3) if cell.get(X) == 2 => cell.get(derived(defined)),
            Read::Derived(back) => {
                defined.checked_sub(back + 1).map_or(0, |key| cell.get(derived(key)))
            }
            Read::TimeLeft(key) => {
                cell.time_left(INTERNALS[key]).map_or(0, |left| left.as_secs() as i32)
            }
            Read::Id => cell.id().to_string().bytes().map(i32::from).sum::<i32>() % 5,
            Read::CellCount(None) => cell.cell_count() as i32,
            Read::CellCount(Some(index)) => cell.cell_count_of(TYPES[index]) as i32,
            Read::Mail => cell.messages(MAIL).iter().fold(0, |all, next| (all * 2 + next) % 5),
            Read::Spot => cell.get(SPOT).unwrap_or(4),
            Read::Total if defined < 3 => 0,
            Read::Total => cell.get(TOTAL),
            Read::Plan if cell.get(PLAN).just_began(&cell) => 3,
            Read::Plan => cell.get(PLAN).current().copied().unwrap_or(4),
            Read::Fear => cell.get(FEAR).is_at_least(&cell, 0.5).into(),
            Read::Linkers(link) => cell.linkers(LINKS[link]).count() as i32,
            Read::Crowd(search) => search.round(&cell).count() as i32,
        };
        let answer = match self {
            Expr::Constant(value) => *value,
            Expr::Bonus => *cell.global(BONUS),
            Expr::Now => cell.now().as_secs() as i32,
            Expr::Random => cell.rng().random_range(0..4),
            Expr::StableRandom(salt) => cell.stable_rng(eval(salt) as u64).random_range(0..4),
            Expr::Read(hops, what) => walk(cell, hops).map_or(3, |other| read(other, what)),
            Expr::SumOfRefs(hops, what) => walk(cell, hops)
                .map_or(3, |of| of.refs().iter().map(|other| read(other, what) + 1).sum()),
            Expr::Add(a, b) => eval(a) + eval(b),
            Expr::If(test, a, b) => eval(if eval(test) == 1 { a } else { b }),
            Expr::Write { to, refs, key, value, seconds } => {
                let (key, value) = (INTERNALS[*key], eval(value));
                match (walk(cell, to).filter(|_| value != 0), refs, seconds.map(|s| s * SECOND)) {
                    (Some(to), true, Some(time)) => to.refs().set_for_time(key, value, time),
                    (Some(to), true, None) => to.refs().set(key, value),
                    (Some(to), false, Some(time)) => to.set_for_time(key, value, time),
                    (Some(to), false, None) => to.set(key, value),
                    (None, ..) => {}
                }
                value
            }
            Expr::Dt => cell.dt().as_millis() as i32,
            Expr::Reached(seconds) => cell.reached(*seconds * SECOND).into(),
            Expr::Cooldown(owner) => {
                walk(cell, owner).is_some_and(|owner| owner.use_cooldown(RELOAD, SECOND)).into()
            }
            Expr::AskAbout(subject, again) => {
                let interval = if *again { SECOND } else { Duration::MAX };
                let answer = cell.ask_about_every(SURVEY, eval(subject), cell.get(X), interval);
                answer.map_or(0, |answer| answer.value)
            }
            Expr::Ask(question, again) => {
                let interval = if *again { SECOND } else { Duration::MAX };
                cell.ask_every(RIDDLE, eval(question), interval).map_or(0, |answer| answer.value)
            }
            _ if cell.get(Y) != 1 => 0,
            Expr::Send(to, way) => walk(cell, to).map_or(0, |to| {
                let around = Audience::around(POS, to.get(POS), 2.0);
                let ways = [to.id().into(), to.refs().into(), Group::new(1).into(), around];
                cell.send(ways[*way], MAIL, cell.get(X) + 1);
                1
            }),
            Expr::Emit => {
                cell.emit(BARK, cell.get(MEMORY));
                1
            }
            Expr::SetThink(to, think) => walk(cell, to)
                .inspect(|to| to.set_for_time(THINK, THINKS[*think], SECOND))
                .map_or(0, |_| 1),
            Expr::SetLink(to) => {
                cell.set_for_time(LINKS[0], walk(cell, to).map(|to| to.id()), SECOND);
                1
            }
            Expr::Spawn(cell_type) => {
                cell.spawn(TYPES[*cell_type])
                    .with(X, 1)
                    .link(TARGET, cell.id())
                    .refs(Group::new(1));
                1
            }
            Expr::Remove(hops) => walk(cell, hops).inspect(Cell::remove).map_or(0, |_| 1),
            // Like a panic, without the noise.
            Expr::Fail => cell.get(Input::new("unknown")),
        };
        answer % 5
    }
}

impl RuleSet {
    pub fn rules(&self) -> Rules {
        let mut rules = Rules::new();
        self.declare(&mut rules);
        rules
    }

    pub fn declare(&self, rules: &mut Rules) {
        // A reference is `Copy`, so the functions count as pure.
        let Self { functions, chooser: (choose_at, test, candidates), tactics, think } =
            &*Box::leak(Box::new(self.clone()));
        rules.cell_limit(CELL_LIMIT).check_purity(false).global(BONUS, 0).global(BOSS, None);
        rules.merge(INTERNALS[2], |a, b| (a * 2 + b) % 5);
        let on = rules
            .on(TYPES)
            .value(X, 0)
            .value(Y, 0)
            .value(FRIEND, None)
            .link(LINKS[0])
            .link(LINKS[1]);
        INTERNALS.into_iter().fold(on, |on, key| on.value(key, 0));
        rules.spatial(POS).event(BARK).capacity(SPOT, |spot| *spot as usize);
        rules
            .on(TYPES)
            .value(POS, Vec2::ZERO)
            .message(MAIL)
            .question(RIDDLE)
            .keyed_question(SURVEY);
        rules
            .on(TYPES)
            .value(RELOAD, Cooldown::READY)
            .value(PLAN, Choice::NONE)
            .value(FEAR, Meter::new(0.0));
        if let Some(think) = think {
            rules.on(NPC).value(THINK, THINKS[*think]).wake_on(MEMORY).wake_on(RIDDLE);
            rules.on(PLAYER).value(THINK, Think::Every(1)).wake_on(MAIL).wake_on(SURVEY);
        }
        let (mut defined, mut to_update) = (0, INTERNALS.into_iter());
        for (index, (expr, updates)) in functions.iter().enumerate() {
            if index == tactics.0.min(functions.len() - 1) {
                add_tactics(rules, &tactics.1, defined);
            }
            if index == *choose_at {
                rules.on(TYPES).update(LINKS[1], move |c| match test.eval(c, defined) {
                    4 => c.get(FRIEND),
                    pick => walk(c, &candidates[pick as usize % 2]).map(|chosen| chosen.id()),
                });
            }
            if *updates && let Some(key) = to_update.next() {
                rules.on(TYPES).update(key, move |c| expr.eval(c, defined));
            } else {
                rules.on(TYPES).define(derived(defined), move |c| expr.eval(c, defined));
                defined += 1;
            }
        }
    }
}

fn add_tactics(rules: &mut Rules, [bids, term, scores, rate]: &'static [Expr; 4], defined: usize) {
    rules
        .on(TYPES)
        .claim(SPOT, move |c| {
            let pick = bids.eval(c, defined);
            let first = Bid::new(pick).priority(c.get(Y) as f32);
            [first, Bid::new(c.get(X) + 1).for_time(SECOND), Bid::new(4 - pick).sticky()]
        })
        .fold(TOTAL, 1, move |total, member| (total * 2 + term.eval(member, defined)) % 5)
        .update(PLAN, move |c| {
            let options = [(0, 2.0), (1, scores.eval(c, defined) as f32)];
            c.choose(PLAN)
                .hold(SECOND)
                .options(options)
                .priority(1)
                .option(2, c.get(X) as f32 - 1.0)
                .pick()
        })
        .update(FEAR, move |c| c.get(FEAR).moving(c, rate.eval(c, defined) as f32 / 4.0 - 0.3));
}
