use super::*;
use proptest::prelude::*;

const FOUND: Output<Vec<CellId>> = Output::new("found");
/// A radius, and the half angle of a cone along x.
const SEARCH: Global<(f32, f32)> = Global::new("search");

fn searching(limit: usize) -> Engine {
    engine(|rules| {
        rules.spatial(POS).global(SEARCH, (1.0, 4.0)).on([NPC, PLAYER]).value(POS, Vec3::ZERO);
        rules.on(NPC).define(FOUND, move |c| {
            let (radius, angle) = *c.global(SEARCH);
            let near = c.nearby(POS).within(radius).in_cone(Vec3::X, angle);
            assert!(
                limit < 1000
                    || near.iter().skip(1).count()
                        == near.iter().fold(0_usize, |count, _| count + 1).saturating_sub(1)
            );
            near.iter()
                .filter(|other| other.try_get(X) != Some(1))
                .take(limit)
                .map(|other| other.id())
                .collect()
        });
    })
}

fn by_brute_force(engine: &Engine, cell: CellId, limit: usize) -> Vec<CellId> {
    let (radius, angle) = *engine.global(SEARCH).unwrap();
    let centre = engine.get(cell, POS).unwrap().as_dvec3();
    let mut all: Vec<_> =
        engine.values(POS).map(|(id, pos)| (pos.as_dvec3() - centre, id)).collect();
    all.retain(|&(offset, id)| {
        let ahead = offset.length() == 0.0 || offset.angle_between(Vec3::X.into()) <= angle.into();
        let near = offset.is_finite() && offset.length() <= radius.into();
        id != cell && near && ahead && engine.get(id, X) != Some(1)
    });
    all.sort_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()).then(a.1.cmp(&b.1)));
    all.into_iter().take(limit).map(|(_, id)| id).collect()
}

fn point() -> impl Strategy<Value = Vec3> {
    // Whole numbers make ties, and cells that are exactly on the edge.
    let whole = [-8..8_i8, -8..8, -1..2].prop_map(|at| Vec3::from(at.map(f32::from)));
    let odd = prop::sample::select(vec![Vec3::NAN, Vec3::INFINITY, Vec3::MAX, Vec3::splat(1e-30)]);
    prop_oneof![30 => whole, 1 => odd]
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_search_equals_brute_force_as_cells_move_come_and_go(
        start in prop::collection::vec(point(), 1..150),
        frames in prop::collection::vec(prop::collection::vec((0..1000_usize, 0..8, point()), 0..4), 1..6),
        (scale, flat) in (prop::sample::select(vec![1.0_f32, 0.125, 4096.0]), any::<bool>()),
        radius in prop::sample::select(vec![0.0, 1.0, 2.0, 5.0, f32::INFINITY, f32::NAN, -1.0]),
        (angle, limit) in (prop::sample::select(vec![0.7, 2.0, 4.0]), prop::sample::select(vec![1, 5, 1000])),
    ) {
        let mut engine = searching(limit);
        let place = |at: Vec3| if flat { at.with_z(0.0) } else { at } * scale;
        engine.set_global(SEARCH, (radius * scale, angle));
        let mut cells: Vec<_> = start.iter().map(|&at| engine.spawn(NPC).with(POS, place(at)).id()).collect();
        step(&mut engine);
        for edits in frames {
            step(&mut engine);
            for (pick, what, at) in edits {
                let cell = cells[pick % cells.len()];
                match what {
                    0 => engine.remove(cell),
                    1 => cells.push(engine.spawn(PLAYER).with(POS, place(at)).id()),
                    2 if engine.cell_type(cell) == Some(NPC) => engine.set(cell, X, 1),
                    _ => engine.set(cell, POS, place(at)),
                }
            }
            step(&mut engine);
            for (cell, found) in engine.values(FOUND) {
                prop_assert_eq!(found, &by_brute_force(&engine, cell, limit));
            }
        }
    }
}

#[test]
fn one_moving_cell_wakes_its_neighbours_and_not_the_crowd() {
    let mut engine = searching(9);
    for i in 0..10_000 {
        engine.spawn(NPC).with(POS, Vec3::new((i % 100) as f32, (i / 100) as f32, 0.0));
    }
    let hero = engine.spawn(PLAYER).id();
    step(&mut engine);
    step(&mut engine);
    assert_eq!(step(&mut engine), []);
    engine.set(hero, POS, Vec3::new(50.0, 50.0, 0.0));
    let woken = step(&mut engine)[0].1;
    assert!((5..100).contains(&woken), "{woken}");
    assert_eq!(engine.values(FOUND).filter(|(_, found)| found.contains(&hero)).count(), 5);
}

#[test]
fn searching_without_an_index_is_a_fault_that_names_the_fix() {
    let mut engine = engine(|rules| {
        rules
            .on(NPC)
            .value(POS, Vec3::ZERO)
            .define(ANSWER, |c| c.nearby(POS).iter().count() as i32);
    });
    spawn::<1>(&mut engine);
    assert_eq!(
        only_fault(engine.step(TICK)).cause,
        "`pos` has no index; declare one with `Rules::spatial`"
    );
}

#[test]
fn the_edge_of_a_radius_is_inside_it_however_f32_rounds() {
    let mut engine = searching(1);
    let (npc, hero) = (engine.spawn(NPC).id(), engine.spawn(PLAYER).id());
    for i in 1..100 {
        let at = Vec3::new(0.1, 0.07, 0.03) * i as f32;
        engine.set(hero, POS, at);
        engine.set_global(SEARCH, (at.length(), 4.0));
        step(&mut engine);
        assert_eq!(engine.get(npc, FOUND).unwrap(), [hero]);
    }
}

#[test]
fn a_second_of_type_adds_to_the_first() {
    const DOG: CellType = CellType::new("dog");
    let mut engine = engine(|rules| {
        rules.spatial(POS).on([NPC, PLAYER, DOG]).value(POS, Vec3::ZERO);
        rules
            .on(NPC)
            .define(ANSWER, |c| c.nearby(POS).of_type(PLAYER).of_type(DOG).iter().count() as i32);
    });
    let [npc, ..] = [NPC, NPC, PLAYER, DOG, DOG].map(|cell_type| engine.spawn(cell_type).id());
    step(&mut engine);
    assert_eq!(engine.get(npc, ANSWER), Some(3));
}
