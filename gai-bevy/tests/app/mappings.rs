//! Components, resources and messages, to and from the engine.

use super::*;
use bevy_transform::components::Transform;
use gai_core::glam::Vec3;

#[test]
fn a_component_may_come_before_or_after_the_brain_and_go_again() {
    in_both_modes(
        |_| {},
        |game| {
            let [early, late] = [game.spawn(Health(5)), game.spawn(Brain(GUARD))];
            game.settle();
            game.edit(early).insert(Brain(GUARD));
            game.edit(late).insert(Health(6));
            game.settle();
            assert_eq!([early, late].map(|it| game.value(it, HEALTH)), [5, 6]);

            game.edit(early).remove::<Health>();
            game.edit(late).remove::<Health>().insert(Health(7));
            (0..5).for_each(|_| game.frame(0));
            game.settle();
            assert_eq!([early, late].map(|it| game.value(it, HEALTH)), [100, 7]);
        },
    );
}

#[test]
fn only_changed_components_are_copied_however_they_are_stored() {
    const POS: Input<Vec3> = Input::new("pos");
    const RANK: Input<u32> = Input::new("rank");
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Rank(u32);

    let more = |rules: &mut Rules| _ = rules.on(GUARD).value(POS, Vec3::ZERO).value(RANK, 0);
    in_both_modes(more, |game| {
        game.app.map_translation(POS).map_input(RANK, |rank: &Rank| rank.0);
        let guard = || (Brain(GUARD), Transform::default(), Rank(1));
        let guards: Vec<_> = (0..150).map(|_| game.spawn(guard())).collect();
        game.settle();
        let changed = [0, 31, 32, 127, 149];
        for (i, &guard) in guards.iter().enumerate() {
            // A copy of an unchanged component would undo these.
            let cell = game.cell(guard);
            game.ai_mut().set(cell, POS, Vec3::NEG_ONE);
            game.ai_mut().set(cell, RANK, 9);
            if changed.contains(&i) {
                game.edit(guard).insert((Transform::from_xyz(1.0, 2.0, 3.0), Rank(2)));
            }
        }
        game.settle();
        for (i, &guard) in guards.iter().enumerate() {
            let copied = changed.contains(&i).then_some((Vec3::new(1.0, 2.0, 3.0), 2));
            let found = (game.value(guard, POS), game.value(guard, RANK));
            assert_eq!(found, copied.unwrap_or((Vec3::NEG_ONE, 9)), "guard {i}");
        }
    });
}

#[test]
fn a_result_is_only_marked_as_changed_when_its_component_differs() {
    #[derive(Component, PartialEq)]
    struct Hurt(bool);

    in_both_modes(
        |_| {},
        |game| {
            let tell = |changed: Query<(Entity, &Hurt), Changed<Hurt>>,
                        mut out: MessageWriter<Said>| {
                out.write_batch(changed.iter().map(|(entity, hurt)| Said(entity, hurt.0.into())));
            };
            game.app.map_output(HEALTH, |health| Hurt(health < 50));
            game.app.add_message::<Said>().add_systems(Update, tell);
            game.listen::<Said>();
            let ana = game.spawn(Brain(GUARD));
            for health in [90, 80, 20, 10] {
                game.edit(ana).insert(Health(health));
                game.settle();
            }
            assert_eq!(game.heard::<Said>(), [Said(ana, 0), Said(ana, 1)]);
        },
    );
}

#[test]
fn an_optional_result_comes_and_goes() {
    #[derive(Component, PartialEq)]
    struct Fleeing;

    in_both_modes(
        |_| {},
        |game| {
            game.app.map_optional_output(FLEE, |flee| flee.then_some(Fleeing));
            let ana = game.spawn(Brain(GUARD));
            for (health, flees) in [(90, false), (5, true), (90, false)] {
                game.edit(ana).insert(Health(health));
                game.settle();
                assert_eq!(game.get::<Fleeing>(ana).is_some(), flees);
            }
        },
    );
}

#[test]
fn links_and_refs_follow_an_entity_whose_cell_comes_later_or_is_replaced() {
    in_both_modes(
        |_| {},
        |game| {
            let hero = game.spawn(());
            let ana = game.spawn((Brain(GUARD), Target(hero), Friends(vec![hero])));
            game.settle();
            assert_eq!(game.value(ana, TARGET), None);
            for cell_type in [PLAYER, GUARD] {
                game.edit(hero).insert(Brain(cell_type));
                game.settle();
                assert_eq!(game.value(ana, TARGET), Some(game.cell(hero)));
                assert_eq!(game.ai().refs(game.cell(ana)), Some(&[game.cell(hero)].into()));
            }
            game.edit(ana).remove::<(Target, Friends)>();
            game.settle();
            assert_eq!(game.value(ana, TARGET), None);
            assert_eq!(game.ai().refs(game.cell(ana)), Some(&Default::default()));
        },
    );
}

#[test]
fn a_warning_stays_within_the_group_of_an_entity() {
    #[derive(Component)]
    struct InSquad(Entity);

    in_both_modes(
        |_| {},
        |game| {
            game.app.map_group(|squad: &InSquad| group_of(squad.0));
            let [red, blue, hero] = [game.spawn(()), game.spawn(()), game.spawn(Brain(PLAYER))];
            game.spawn((Brain(GUARD), InSquad(red), Target(hero)));
            let others = [red, blue].map(|squad| game.spawn((Brain(GUARD), InSquad(squad))));
            game.settle();
            assert_eq!(others.map(|it| game.value(it, WARNED)), [true, false]);
        },
    );
}

#[test]
fn a_chosen_link_is_read_as_an_entity() {
    const PATIENT: Link = Link::new("patient");
    #[derive(Component, Debug, PartialEq)]
    #[component(immutable)]
    struct Healing(Entity);

    let weakest = |medic: &Cell| Some(medic.refs().iter().min_by_key(|it| it.get(HEALTH))?.id());
    in_both_modes(
        |rules| _ = rules.on(GUARD).link(PATIENT).update(PATIENT, weakest),
        |game| {
            game.app.map_link_output(PATIENT, Healing);
            let patients = [10, 20].map(|health| game.spawn((Brain(GUARD), Health(health))));
            let medic = game.spawn((Brain(GUARD), Friends(patients.into())));
            for patient in patients {
                game.settle();
                assert_eq!(game.get(medic), Some(&Healing(patient)));
                game.edit(patient).despawn();
            }
            game.settle();
            assert_eq!(game.get::<Healing>(medic), None);
        },
    );
}

#[test]
fn every_event_arrives_once_and_in_order_however_many_steps_a_frame_has() {
    const ORDER: gai_core::Message<u32> = gai_core::Message::new("order");
    const ECHO: gai_core::Event<u32> = gai_core::Event::new("echo");
    let echo = |guard: &Cell| guard.messages(ORDER).iter().for_each(|&it| guard.emit(ECHO, it));
    in_both_modes(
        |rules| _ = rules.event(ECHO).on(GUARD).message(ORDER).act("echo", echo),
        |game| {
            game.app.map_event(ECHO, Said);
            game.listen::<Said>();
            let ana = game.spawn(Brain(GUARD));
            let cell = game.cell(ana);
            for (order, steps) in (0..).zip([0, 0, 0, 5, 1, 0, 0, 0, 2, 1]) {
                game.ai_mut().send(cell, ORDER, order);
                game.frame(steps);
            }
            game.edit(ana).despawn(); // From the thread, its last echo has yet to arrive.
            game.settle();
            assert_eq!(game.heard::<Said>(), (0..10).map(|it| Said(ana, it)).collect::<Vec<_>>());
        },
    );
}

#[test]
fn globals_questions_and_pins_reach_the_functions() {
    const BONUS: gai_core::Global<u32> = gai_core::Global::new("bonus");
    const DOUBLE: gai_core::Question<u32, u32> = gai_core::Question::new("double");
    const TOTAL: Output<u32> = Output::new("total");
    #[derive(Resource)]
    struct Bonus(u32);

    let total = |it: &Cell| it.global(BONUS) + it.ask(DOUBLE, 20).map_or(0, |answer| answer.value);
    let more = |rules: &mut Rules| {
        rules.global(BONUS, 0).on(GUARD).question(DOUBLE).define(TOTAL, total);
    };
    in_both_modes(more, |game| {
        let answer = |mut ai: ResMut<Ai>| {
            for asked in ai.take_questions(DOUBLE) {
                let double = asked.question * 2;
                ai.answer(DOUBLE, asked, double);
            }
        };
        game.app.map_global(BONUS, |bonus: &Bonus| bonus.0);
        game.app.add_systems(AiStep, answer.after(AiPhase::Read));
        let ana = game.spawn(Brain(GUARD));
        for bonus in [1, 2] {
            game.app.insert_resource(Bonus(bonus));
            game.settle();
            assert_eq!(game.value(ana, TOTAL), 40 + bonus);
        }
        let cell = game.cell(ana);
        game.ai_mut().pin(cell, FLEE, true);
        game.settle();
        assert_eq!(game.get(ana), Some(&Flee(true)));
    });
}

#[test]
fn a_new_child_is_never_seen_at_the_origin() {
    use bevy_transform::components::{GlobalTransform, Transform};
    const POS: Input<gai_core::glam::Vec3> = Input::new("pos");
    const NEAREST: Internal<f32> = Internal::new("nearest");
    in_both_modes(
        |rules| {
            let guards = rules.on(GUARD).value(POS, Default::default()).value(NEAREST, f32::MAX);
            guards.update(NEAREST, |guard| guard.get(NEAREST).min(guard.get(POS).x));
        },
        |game| {
            game.app.map_input(POS, |at: &GlobalTransform| at.translation().to_gai());
            let ship = game.spawn(Transform::from_xyz(10.0, 0.0, 0.0));
            let ana = game.spawn((Brain(GUARD), Transform::from_xyz(2.0, 0.0, 0.0), ChildOf(ship)));
            game.settle();
            assert_eq!(game.value(ana, NEAREST), 12.0);
        },
    );
}

#[test]
fn every_mapped_message_is_heard_once_however_seldom_the_engine_steps() {
    const NOISE: gai_core::Message<u32> = gai_core::Message::new("noise");
    const HEARD: Internal<Vec<u32>> = Internal::new("heard");
    let mut rules = rules();
    let guards = rules.on(GUARD).message(NOISE).value(HEARD, Vec::new());
    guards.update(HEARD, |guard| [guard.get(HEARD), guard.messages(NOISE).to_vec()].concat());
    let create_plugin = || GaiPlugin::new(rules.build().unwrap()).every(7 * TICK);
    for plugin in [create_plugin(), create_plugin().in_background()] {
        let mut game = Game::new(plugin);
        game.app.map_message(NOISE, |said: &Said| (said.0, said.1));
        let (ana, bystander) = (game.spawn(Brain(GUARD)), game.spawn(()));
        for noise in 0..60 {
            game.app.world_mut().write_message_batch([Said(ana, noise), Said(bystander, 0)]);
            game.frame(noise % 3);
        }
        (0..4).for_each(|_| game.frame(7));
        assert_eq!(game.value(ana, HEARD), Vec::from_iter(0..60));
        assert!(game.heard::<AiFaults>().is_empty());
    }
}
