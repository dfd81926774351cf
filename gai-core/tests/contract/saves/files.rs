//! Files that are cut off, damaged, edited or too new.

use super::released::{rules, world};
use super::*;
use gai_core::Recording;
use rand::{RngExt, SeedableRng};
use serde_json::Value as Json;
use std::path::Path;

fn read(path: &Path, bytes: &[u8]) -> Result<Save, gai_core::Error> {
    std::fs::write(path, bytes).unwrap();
    Save::read(path)
}

#[test]
fn a_file_that_is_cut_off_or_has_a_bit_flipped_never_loads_as_something_else() {
    let (save, folder) = (world().save().unwrap(), tempfile::tempdir().unwrap());
    for name in ["save.json", "save.gai"] {
        let path = folder.path().join(name);
        save.write(&path).unwrap();
        let bytes = std::fs::read(&path).unwrap();
        assert_eq!(Save::read(&path).unwrap(), save);
        for at in (0..bytes.len() - 1).filter(|at| *at < 100 || at % 7 == 0) {
            let error = read(&path, &bytes[..at]).unwrap_err();
            assert!(
                error.kind() == ErrorKind::BadSave && error.to_string().contains(name),
                "{error}"
            );
            let mut damaged = bytes.clone();
            damaged[at] ^= 1 << (at % 8);
            // The last digit of a float, for one, may not matter.
            assert!(
                read(&path, &damaged).is_err_and(|error| error.kind() == ErrorKind::BadSave)
                    || Save::read(&path).unwrap() == save,
                "byte {at}"
            );
        }
    }
}

#[test]
fn a_newer_or_foreign_file_says_so_and_a_reformatted_one_loads() {
    let (save, folder) = (world().save().unwrap(), tempfile::tempdir().unwrap());
    let (path, text) = (folder.path().join("a.json"), serde_json::to_string_pretty(&save).unwrap());
    let problem = |text: &str| read(&path, text.as_bytes()).unwrap_err().to_string();
    let newer = r#"{"format": "gai-save", "version": 3, "parts": []}"#;
    assert!(problem(newer).ends_with(
        "the save is of format version 3, from a newer release; this one reads up to 2"
    ));
    assert!(problem(r#"{"level": 3}"#).ends_with("it is not a gai save"));
    assert!(problem(&"[".repeat(100_000)).contains("not a gai save"));
    assert!(
        problem(&text.replace("\"seed\": 7", "\"seed\": 8"))
            .ends_with("its checksum does not match")
    );
    assert_eq!(
        read(&path, format!("\u{feff}\r\n{}\r\n\r\n", text.replace('\n', "\r\n")).as_bytes())
            .unwrap(),
        save
    );
    assert!(Recording::read(&path).unwrap_err().to_string().ends_with("it is not a gai recording"));
    assert_eq!(Save::read(folder.path()).unwrap_err().kind(), ErrorKind::File);
}

#[test]
fn a_binary_file_is_standard_cbor_with_the_same_content() {
    let (save, folder) = (world().save().unwrap(), tempfile::tempdir().unwrap());
    save.write(folder.path().join("a")).unwrap();
    let bytes = std::fs::read(folder.path().join("a")).unwrap();
    let tagged: ciborium::tag::Required<Json, 55799> = ciborium::from_reader(&bytes[..]).unwrap();
    assert_eq!(tagged.0, serde_json::to_value(&save).unwrap());
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save");
    std::fs::write(&path, "old").unwrap();
    let failure = gai_core::write_whole_file(&path, |mut file| {
        std::io::Write::write_all(&mut file, b"half").and(Err(std::io::Error::other("disk full")))
    });
    assert!(failure.is_err() && std::fs::read(&path).unwrap() == b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert_eq!(
        world().save().unwrap().write(path.join("below")).unwrap_err().kind(),
        ErrorKind::File
    );
}

/// Every place in a document, as a JSON pointer.
fn places(json: &Json, at: String, all: &mut Vec<String>) {
    match json {
        Json::Array(items) => {
            items.iter().enumerate().for_each(|(i, item)| places(item, format!("{at}/{i}"), all))
        }
        Json::Object(entries) => {
            entries.iter().for_each(|(key, item)| places(item, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

/// Documents without a checksum, in which a few places hold something else.
fn edited(document: &impl serde::Serialize) -> impl Iterator<Item = Json> {
    let (mut original, mut all) = (serde_json::to_value(document).unwrap(), Vec::new());
    original["checksum"] = "none".into();
    places(&original["content"], "/content".into(), &mut all);
    let odd = serde_json::json!([
        0,
        1,
        2,
        63,
        64,
        4000,
        u64::MAX,
        -1,
        null,
        [],
        {},
        "x",
        "0:0v1",
        "0:900v1",
        "77:1v1",
        [0, 0],
        "asleep"
    ]);
    let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
    let cases = std::env::var("PROPTEST_CASES").map_or(1000, |cases| cases.parse().unwrap());
    (0..cases).map(move |_| {
        let mut json = original.clone();
        for _ in 0..rng.random_range(1..3) {
            let other = original.pointer(&all[rng.random_range(0..all.len())]).unwrap();
            let new = if rng.random_bool(0.3) { other } else { &odd[rng.random_range(0..17)] };
            json.pointer_mut(&all[rng.random_range(0..all.len())])
                .into_iter()
                .for_each(|old| *old = new.clone());
        }
        json
    })
}

#[test]
fn a_save_edited_by_hand_loads_and_runs_or_is_refused_without_a_trace() {
    let (mut loaded, mut engine) = (0, world());
    for json in edited(&world().save().unwrap()) {
        let before = engine.checksum();
        match serde_json::from_value(json).ok().and_then(|save| engine.load(&save).ok()) {
            None => assert_eq!(engine.checksum(), before),
            Some(_) => {
                loaded += 1;
                engine.spawn(NPC);
                (0..3).for_each(|_| _ = engine.step(SECOND));
                assert!(rules().build().unwrap().load(&engine.save().unwrap()).is_ok());
            }
        }
    }
    assert!(loaded > 100, "{loaded}");
}

#[test]
fn a_recording_edited_by_hand_plays_or_is_refused() {
    let mut played = 0;
    for json in edited(&super::released::recording()) {
        let mut engine = rules().build().unwrap();
        if let Some(mut replay) =
            serde_json::from_value(json).ok().and_then(|recording| engine.replay(&recording).ok())
        {
            while replay.step() != Ok(false) {}
            played += 1;
        }
    }
    assert!(played > 100, "{played}");
}

#[test]
fn a_save_survives_inside_a_tagged_enum_in_a_binary_format() {
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(tag = "version")]
    enum Game {
        First { ai: Save },
    }
    let (save, mut bytes) = (world().save().unwrap(), Vec::new());
    ciborium::into_writer(&Game::First { ai: save.clone() }, &mut bytes).unwrap();
    let Game::First { ai } = ciborium::from_reader(&bytes[..]).unwrap();
    assert_eq!(ai, save);
}
