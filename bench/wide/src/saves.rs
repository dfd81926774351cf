//! Checkpoints, saves, checksums and access by name, in `garrison` in battle.

use crate::fort::Fort;
use crate::timing::{beside, each, medians, time};
use gai_core::{Save, Writer, serde_json};
use garrison::contenders::gai::Gai;
use garrison::game::Regime;
use std::hint::black_box;

pub fn checkpoints() {
    for guards in [1024, 10_240, 102_400] {
        let mut fort = Fort::new(Regime::Battle, guards);
        let [iteration, checkpoint, restore, next] = medians(41, |_| {
            let iteration = [fort.iterate(), fort.iterate()][1];
            let (engine, mut copy) = (&mut fort.mind.engine, None);
            let checkpoint = time(|| copy = Some(engine.checkpoint()));
            let restore = time(|| engine.restore(copy.as_ref().unwrap()).unwrap());
            [iteration, checkpoint, restore, fort.iterate()]
        });
        beside("checkpoint", guards, checkpoint, "an iteration", iteration);
        beside("restore", guards, restore, "an iteration", iteration);
        beside("the iteration after it", guards, next, "an iteration", iteration);
    }
}

pub fn saves() {
    for guards in [10_240, 102_400] {
        let mut fort = Fort::new(Regime::Battle, guards);
        let (engine, path) = (
            &mut fort.mind.engine,
            std::env::temp_dir().join(format!("gai-wide-{}", std::process::id())),
        );
        let save = engine.save().unwrap();
        let json = serde_json::to_vec(&save).unwrap();
        let times = medians(5, |_| {
            [
                time(|| engine.save().unwrap().write(&path).unwrap()),
                time(|| engine.load(&Save::read(&path).unwrap()).unwrap()),
                time(|| serde_json::to_vec(&engine.save().unwrap()).unwrap()),
                time(|| engine.load(&serde_json::from_slice(&json).unwrap()).unwrap()),
                time(|| engine.checksum()),
            ]
        });
        let names =
            ["save to a CBOR file", "load from it", "save as JSON", "load from that", "checksum"];
        names.into_iter().zip(times).for_each(|(name, took)| each(name, guards, took));
        let bytes = [std::fs::metadata(&path).unwrap().len() as usize, json.len()]
            .map(|bytes| bytes / guards);
        println!("  bytes a guard: {} in CBOR, {} in JSON", bytes[0], bytes[1]);
        std::fs::remove_file(&path).unwrap();
    }
}

pub fn names() {
    for guards in [10_240, 102_400] {
        let Gai { mut engine, cast } = *Fort::new(Regime::Battle, guards).mind;
        let times = medians(9, |round| {
            [
                time(|| {
                    cast.guards
                        .iter()
                        .for_each(|&guard| drop(black_box(engine.get_json(guard, "shoot"))))
                }),
                time(|| {
                    cast.guards
                        .iter()
                        .for_each(|&guard| engine.set_json(guard, "ammo", round.into()).unwrap())
                }),
                time(|| cast.guards.iter().for_each(|&guard| drop(black_box(engine.dump(guard))))),
            ]
        });
        ["get_json", "set_json", "dump"]
            .into_iter()
            .zip(times)
            .for_each(|(name, took)| each(name, guards, took));
    }
}
