//! Saving the file while the game runs.

use super::*;
use gai_lua::{LiveScript, Reloadable};
use std::fs;
use std::path::Path;

fn counter(step: i32) -> String {
    format!(
        "gai.global('step', {step})\ngai.on('npc'):internal('count', 0):update('count', function(c) return c.count + c.step end)"
    )
}

fn open(folder: &Path) -> LiveScript {
    fs::write(folder.join("mind.luau"), counter(1)).unwrap();
    LiveScript::open(folder.join("mind.luau"), shared(), rules_with).unwrap()
}

/// The next outcome, as text.
fn reloaded(script: &mut LiveScript, ai: &mut impl Reloadable) -> Result<String, String> {
    for _ in 0..6000 {
        match script.reload(ai) {
            Some(outcome) => {
                return outcome.map(|report| report.to_string()).map_err(|error| error.to_string());
            }
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    }
    panic!("it was never reloaded")
}

#[test]
fn a_save_keeps_the_cells_state_and_a_broken_one_keeps_the_old_rules() {
    let folder = tempfile::tempdir().unwrap();
    let (mut script, path) = (open(folder.path()), folder.path().join("mind.luau"));
    let mut engine = script.rules().build().unwrap();
    spawn::<1>(&mut engine);
    assert_eq!(step(&mut engine, "count"), json!([1.0]));

    fs::write(&path, counter(10) + ":input('fresh', 'new')").unwrap();
    assert_eq!(
        reloaded(&mut script, &mut engine).unwrap(),
        "defaulted `fresh` in 1 of the `npc` cells: the save does not have it"
    );
    assert_eq!(step(&mut engine, "count"), json!([11.0]));

    let broken = [
        (counter(5) + "(", "mind.luau:2: Expected"),
        (String::new(), "mind.luau: it declares nothing"),
        (counter(5) + ":link('target')", "mind.luau: `target` is declared twice"),
    ];
    for (source, problem) in broken {
        fs::write(&path, source).unwrap();
        let error = reloaded(&mut script, &mut engine).unwrap_err();
        assert!(error.starts_with(problem), "{error}");
    }
    fs::remove_file(&path).unwrap();
    assert!(reloaded(&mut script, &mut engine).unwrap_err().starts_with("cannot read"));
    assert_eq!((step(&mut engine, "count"), script.reload(&mut engine)), (json!([21.0]), None));
}

#[test]
fn an_editor_that_saves_by_renaming_reloads_a_background_engine_each_time() {
    let folder = tempfile::tempdir().unwrap();
    let mut script = open(folder.path());
    let mut ai = script.rules().build().unwrap().run_in_background(Duration::MAX);
    let npc = ai.spawn(NPC).id();
    let count = |ai: &mut gai_core::Runner| {
        ai.sync_and_wait().unwrap().get(npc, Internal::<f64>::new("count")).unwrap()
    };
    count(&mut ai);
    for step in [10, 100] {
        fs::write(folder.path().join("new"), counter(step)).unwrap();
        fs::rename(folder.path().join("new"), folder.path().join("mind.luau")).unwrap();
        assert_eq!(reloaded(&mut script, &mut ai).unwrap(), "");
        let counts = [(); 2].map(|()| count(&mut ai));
        assert!(counts[0] > step.into() && counts[1] - counts[0] >= step.into(), "{counts:?}");
    }
}
