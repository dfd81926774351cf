//! Time, ordering, the thread, faults and mistakes.

use super::*;
use bevy_app::FixedUpdate;
use std::sync::Arc;

fn plugin() -> GaiPlugin {
    GaiPlugin::new(rules().build().unwrap())
}

#[test]
fn game_time_follows_the_pause_and_speed_of_virtual_time() {
    in_both_modes(
        |_| {},
        |game| {
            let mut play = |frames, set: fn(&mut Time<Virtual>)| {
                set(&mut game.app.world_mut().resource_mut());
                game.app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK));
                (0..frames).for_each(|_| game.app.update());
                match game.ai().handle() {
                    Some(handle) => handle.handle().sync_and_wait().unwrap().now(),
                    None => game.ai().now(),
                }
            };
            assert_eq!(play(4, |_| {}), 4 * TICK);
            assert_eq!(play(4, |time| time.set_relative_speed(0.5)), 6 * TICK);
            assert_eq!(play(4, |time| time.pause()), 6 * TICK);
        },
    );
}

#[test]
fn a_slower_pace_keeps_time() {
    let mut game = Game::new(plugin().every(TICK * 5 / 2));
    game.frame(11);
    assert_eq!((game.ai().iteration(), game.ai().now()), (4, 10 * TICK));
}

#[test]
fn a_system_before_the_set_is_answered_in_the_same_fixed_step() {
    let hurt = |mut health: Single<&mut Health>| health.0 = 5;
    let react = |ana: Single<(Entity, &Flee)>, mut said: MessageWriter<Said>| {
        said.write(Said(ana.0, ana.1.0.into()));
    };
    let mut game = Game::new(plugin());
    game.app.add_message::<Said>();
    game.app.add_systems(FixedUpdate, (hurt.before(AiSystems), react.after(AiSystems)));
    game.listen::<Said>();
    let ana = game.spawn((Brain(GUARD), Health(100)));
    game.frame(1);
    assert_eq!(game.heard::<Said>(), [Said(ana, 1)]);
}

#[test]
fn the_thread_ends_with_the_app() {
    let (mut engine, alive) = (rules().build().unwrap(), Arc::new(()));
    let held = alive.clone();
    engine.provide(HEALTH, move |_| Some(Arc::strong_count(&held) as u32));
    let mut game = Game::new(GaiPlugin::new(engine).in_background());
    game.settle();
    assert_eq!(Arc::strong_count(&alive), 2);
    game.app.run();
    assert_eq!(Arc::strong_count(&alive), 1, "the thread has dropped the engine");
}

#[test]
fn an_unknown_cell_type_is_a_fault_and_gives_no_cell() {
    in_both_modes(
        |_| {},
        |game| {
            let ana = game.spawn(Brain(CellType::new("gaurd")));
            game.settle();
            let [AiFaults(faults)] = game.heard() else { panic!("one message") };
            assert!(faults.to_string().contains("`guard`"), "{faults}");
            assert_eq!(game.ai().cell(ana), None);
        },
    );
}

#[test]
fn faults_reach_the_log_from_either_thread() {
    let log = tempfile::NamedTempFile::new().unwrap();
    tracing_subscriber::fmt().with_writer(log.reopen().unwrap()).init();
    let seen = std::cell::Cell::new(0);
    let more = |rules: &mut Rules| _ = rules.on(PLAYER).act("trip", |_| panic!("over a rake"));
    in_both_modes(more, |game| {
        game.spawn(Brain(PLAYER));
        game.settle();
        let count = std::fs::read_to_string(log.path()).unwrap().matches("over a rake").count();
        assert_eq!(count, seen.replace(count) + 1);
    });
}

#[test]
#[should_panic(expected = "cannot map `helth`: no value is called `helth`; did you mean `health`?")]
fn an_unknown_key_is_refused_at_once() {
    Game::new(plugin()).app.map_input(Input::new("helth"), |health: &Health| health.0);
}

#[test]
#[should_panic(expected = "add `GaiPlugin` before mapping `flee`")]
fn a_mapping_needs_the_plugin() {
    App::new().map_output(FLEE, Flee);
}

#[test]
#[should_panic(expected = "needs Bevy's `TimePlugin`")]
fn the_plugin_needs_time() {
    App::new().add_plugins(plugin()).update();
}

#[test]
fn mappings_reach_a_type_that_new_rules_give_their_keys() {
    in_both_modes(
        |_| {},
        |game| {
            let [ana, hero] = [GUARD, PLAYER].map(|of| game.spawn((Brain(of), Health(40))));
            game.settle();
            let mut rules = rules();
            rules.on(PLAYER).value(HEALTH, 100).define(FLEE, |player| player.get(HEALTH) < 50);
            let mut ai = game.ai_mut();
            let _report = match ai.engine_mut() {
                Some(engine) => engine.change_rules(&rules).unwrap(),
                None => ai.handle_mut().unwrap().change_rules(&rules).unwrap().wait().unwrap(),
            };
            ai.resync();
            game.settle();
            assert_eq!([ana, hero].map(|it| game.get(it)), [Some(&Flee(false)), Some(&Flee(true))]);
        },
    );
}
