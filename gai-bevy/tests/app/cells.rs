//! Entities and cells, as either comes and goes.

use super::*;
use bevy_ecs::entity_disabling::Disabled;

#[test]
fn a_brain_gives_a_cell_until_it_is_removed_or_despawned() {
    in_both_modes(
        |_| {},
        |game| {
            let [ana, bo] = [(); 2].map(|()| game.spawn(Brain(GUARD)));
            let hero = game.spawn(Brain(PLAYER));
            let cells = [ana, bo, hero].map(|entity| game.cell(entity));
            game.settle();
            assert_eq!(cells.map(|cell| game.ai().entity(cell)), [ana, bo, hero].map(Some));
            assert_eq!((game.get(ana), game.get::<Flee>(hero)), (Some(&Flee(false)), None));

            game.edit(ana).remove::<Brain>();
            game.edit(bo).despawn();
            assert_eq!(cells.map(|cell| game.ai().entity(cell)), [None, None, Some(hero)]);
            game.settle();
            assert_eq!(game.ai().cells().collect::<Vec<_>>(), [cells[2]]);
            assert_eq!((game.brains(), game.get::<Flee>(ana)), (vec![hero], None));
        },
    );
}

#[test]
fn only_a_brain_of_another_type_makes_a_new_cell() {
    in_both_modes(
        |_| {},
        |game| {
            let ana = game.spawn((Brain(GUARD), Health(5)));
            let first = game.cell(ana);
            game.settle();
            game.edit(ana).insert(Brain(GUARD));
            assert_eq!(game.cell(ana), first);

            game.edit(ana).insert(Brain(PLAYER));
            game.settle();
            assert_eq!(
                (game.ai().cell_type(game.cell(ana)), game.ai().cell_count()),
                (Some(PLAYER), 1)
            );
            assert_eq!(game.get::<Flee>(ana), None);

            game.edit(ana).insert(Brain(GUARD));
            game.settle();
            assert_eq!(game.get(ana), Some(&Flee(true)));
            assert!(game.heard::<AiFaults>().is_empty(), "a player ignores its `Health`");
        },
    );
}

#[test]
fn an_entity_that_lives_between_two_steps_leaves_nothing() {
    in_both_modes(
        |_| {},
        |game| {
            for steps in [0, 0, 1, 2] {
                let brief = game.spawn((Brain(GUARD), Health(5)));
                game.frame(steps);
                game.edit(brief).despawn();
            }
            let ana = game.spawn(Brain(GUARD));
            game.settle();
            assert_eq!((game.ai().cell_count(), game.brains()), (1, vec![ana]));
            assert_eq!(game.get(ana), Some(&Flee(false)));
        },
    );
}

#[test]
fn despawning_one_that_others_link_to_and_warn_harms_nobody() {
    in_both_modes(
        |_| {},
        |game| {
            let [victim, bo] = [(); 2].map(|()| game.spawn(Brain(GUARD)));
            let ana = game.spawn((Brain(GUARD), Target(victim), Friends(vec![victim, bo])));
            game.settle();
            assert_eq!([victim, bo].map(|it| game.get(it)), [Some(&Warned(true)); 2]);

            game.edit(victim).despawn();
            game.frame(1);
            let heir = game.spawn(Brain(GUARD));
            game.settle();
            assert_eq!(game.value(ana, TARGET), None);
            assert_eq!(game.ai().refs(game.cell(ana)), Some(&[game.cell(bo)].into()));
            assert_eq!(
                [heir, bo].map(|it| game.get(it)),
                [Some(&Warned(false)), Some(&Warned(true))]
            );
            game.frame(10);
            game.settle();
            assert_eq!(game.get(bo), Some(&Warned(false)));
            assert!(game.heard::<AiFaults>().is_empty());
        },
    );
}

#[test]
fn cells_of_functions_get_and_lose_entities_and_their_last_words_are_heard() {
    const EGG: CellType = CellType::new("egg");
    const LAST_WORDS: gai_core::Event<u32> = gai_core::Event::new("last_words");
    let more = |rules: &mut Rules| {
        rules.event(LAST_WORDS).on(EGG).value(HEALTH, 1);
        rules.on([EGG, GUARD]).act("die", |cell| {
            if cell.get(HEALTH) == 0 {
                cell.emit(LAST_WORDS, 7);
                cell.remove();
            }
        });
        rules.on(GUARD).act("lay", |guard| {
            if guard.get(HEALTH) == 0 {
                guard.spawn(EGG);
            }
        });
    };
    in_both_modes(more, |game| {
        game.app.map_event(LAST_WORDS, Said);
        game.listen::<Said>();
        let ana = game.spawn((Brain(GUARD), Health(0)));
        game.settle();
        let [egg] = game.brains()[..] else { panic!("the guard gives way to one egg") };
        assert_eq!(game.get(egg), Some(&Brain(EGG)));
        assert!(game.get::<Health>(ana).is_some(), "the game's own entity stays");

        game.edit(egg).insert(Health(0));
        game.settle();
        assert!(game.app.world().get_entity(egg).is_err());
        assert_eq!(game.heard::<Said>(), [Said(ana, 7), Said(egg, 7)]);
    });
}

#[test]
fn a_disabled_entity_misses_no_change() {
    in_both_modes(
        |_| {},
        |game| {
            let ana = game.spawn((Brain(GUARD), Health(5), Disabled));
            game.settle();
            assert_eq!(game.get(ana), Some(&Flee(true)));
        },
    );
}

#[test]
fn loaded_cells_go_to_the_entities_attached_to_them_or_to_new_ones() {
    let mut engine = rules().build().unwrap();
    let [warned, other] = [true, false].map(|it| engine.spawn(GUARD).with(WARNED, it).id());
    let save = engine.save().unwrap();
    in_both_modes(
        |_| {},
        |game| {
            let hero = game.spawn(Brain(PLAYER));
            game.settle();
            let _report = game.ai_mut().load(&save).unwrap();
            let ana =
                game.app.world_mut().commands().spawn(Health(5)).queue(attach(GUARD, warned)).id();
            game.app.world_mut().flush();
            game.settle();
            assert_eq!((game.get(ana), game.get(ana)), (Some(&Warned(true)), Some(&Flee(true))));
            assert_eq!(game.get(game.ai().entity(other).unwrap()), Some(&Warned(false)));
            assert_eq!((game.brains().len(), game.get::<Brain>(hero)), (2, None));
        },
    );
}

#[test]
fn a_restore_leaves_components_the_last_word_on_inputs() {
    in_both_modes(
        |_| {},
        |game| {
            let ana = game.spawn((Brain(GUARD), Health(50)));
            game.settle();
            let checkpoint = match game.ai().engine() {
                Some(engine) => engine.checkpoint(),
                None => game.ai_mut().handle_mut().unwrap().checkpoint().wait().unwrap(),
            };
            let cell = game.cell(ana);
            game.ai_mut().set(cell, WARNED, true);
            game.edit(ana).insert(Health(5));
            game.settle();
            assert_eq!(game.get(ana), Some(&Warned(true)));
            game.ai_mut().restore(&checkpoint).unwrap();
            game.settle();
            assert_eq!((game.get(ana), game.value(ana, HEALTH)), (Some(&Warned(false)), 5));
        },
    );
}

#[test]
fn a_games_own_disabling_component_hides_no_change() {
    #[derive(Component)]
    struct Stunned;
    #[derive(Component, Debug, PartialEq)]
    struct Fleeing;
    in_both_modes(
        |_| {},
        |game| {
            game.app.register_disabling_component::<Stunned>();
            game.app.map_optional_output(FLEE, |flee| flee.then_some(Fleeing));
            let ana = game.spawn((Brain(GUARD), Health(5), Stunned));
            game.settle();
            assert_eq!((game.get(ana), game.get(ana)), (Some(&Flee(true)), Some(&Fleeing)));
            game.edit(ana).insert(Health(50));
            game.settle();
            assert_eq!((game.get(ana), game.get::<Fleeing>(ana)), (Some(&Flee(false)), None));
            assert_eq!(game.brains(), [], "the game's own queries still leave it out");
        },
    );
}

#[test]
fn an_observer_of_a_new_brain_finds_its_cell() {
    in_both_modes(
        |_| {},
        |game| {
            game.app.add_observer(|added: On<Add<Brain>>, mut ai: ResMut<Ai>| {
                let cell = ai.cell(added.entity).unwrap();
                ai.set(cell, HEALTH, 7);
            });
            let ana = game.spawn(Brain(GUARD));
            game.settle();
            assert_eq!((game.value(ana, HEALTH), game.ai().cell_count()), (7, 1));
        },
    );
}

#[test]
fn entities_can_change_while_the_ai_is_scoped_out_of_the_world() {
    in_both_modes(
        |_| {},
        |game| {
            let [despawned, healed] = [(); 2].map(|()| game.spawn((Brain(GUARD), Health(5))));
            game.settle();
            let world = game.app.world_mut();
            let (spawned, attached) = world.resource_scope(|world, mut ai: Mut<Ai>| {
                world.despawn(despawned);
                world.entity_mut(healed).remove::<Health>();
                let cell = ai.spawn(GUARD).with(HEALTH, 9).id();
                let attached = world.commands().spawn_empty().queue(attach(GUARD, cell)).id();
                (world.spawn((Brain(GUARD), Health(6))).id(), attached)
            });
            assert!(game.ai().cell(despawned).is_none() && game.ai().cell(spawned).is_some());
            game.settle();
            assert_eq!([healed, spawned, attached].map(|it| game.value(it, HEALTH)), [100, 6, 9]);
            assert_eq!((game.ai().cell_count(), game.brains().len()), (3, 3));
        },
    );
}
