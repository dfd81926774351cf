//! Values that JSON, or a format without names, would lose.

use super::*;
use gai_core::Value;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;

/// Each value as a load gives it back, by every way that a save travels.
fn round_trips<T: Value>(values: Vec<T>) -> Vec<Vec<T>> {
    let key = Input::<T>::new("value");
    let build = || engine(|rules| _ = rules.on(NPC).value(key, values[0].clone()));
    let mut original = build();
    let cells: Vec<_> =
        values.iter().map(|value| original.spawn(NPC).with(key, value.clone()).id()).collect();
    let (save, folder) = (original.save().unwrap(), tempfile::tempdir().unwrap());
    save.write(folder.path().join("save")).unwrap();
    let as_tree = serde_json::from_value(serde_json::to_value(&save).unwrap()).unwrap();
    let saves = [
        by_json(&save),
        by_postcard(&save),
        as_tree,
        Save::read(folder.path().join("save")).unwrap(),
    ];
    let loaded = saves.map(|save| {
        let mut later = build();
        assert_eq!(later.load(&save).unwrap().to_string(), "");
        assert_eq!(later.checksum(), original.checksum());
        cells.iter().map(|&cell| later.get(cell, key).unwrap()).collect()
    });
    loaded.into()
}

#[track_caller]
fn survive<T: Value + Debug>(values: Vec<T>) {
    round_trips(values.clone()).into_iter().for_each(|loaded| assert_eq!(loaded, values));
}

#[test]
fn floats_keep_their_bits() {
    let singles = [
        0x3f80_0000,
        0x7fc0_0000,
        0xffc0_0000,
        0x7fc0_1234,
        0x7f80_0000,
        0xff80_0000,
        0x8000_0000,
        1,
        0x15ae_43fd,
        0x7f7f_ffff,
    ];
    for loaded in round_trips(singles.map(f32::from_bits).into()) {
        assert_eq!(loaded.into_iter().map(f32::to_bits).collect::<Vec<_>>(), singles);
    }
    let doubles =
        [1.0, f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.1, 5e-324, f64::MAX];
    for loaded in round_trips(doubles.into()) {
        assert_eq!(
            loaded.into_iter().map(f64::to_bits).collect::<Vec<_>>(),
            doubles.map(f64::to_bits)
        );
    }
}

#[test]
fn options_keep_their_depth() {
    survive(vec![None, Some(None), Some(Some(None)), Some(Some(Some(())))]);
    survive(vec![Some(Some(1)), Some(None), None]);
}

#[test]
fn maps_keep_keys_of_any_type() {
    survive(vec![HashMap::new(), HashMap::from([((1, -2), Some(None::<u8>)), ((3, 4), None)])]);
    survive(vec![BTreeMap::from([(None, 1), (Some(true), 2)])]);
    let lookalikes = ["$some", "$map", "$f32", "$int", "plain", ""];
    survive(
        lookalikes.map(|key| Some(BTreeMap::from([(key.to_owned(), "NaN".to_owned())]))).into(),
    );
}

#[test]
fn numbers_text_and_bytes_keep_their_extremes() {
    survive(vec![
        (0, 0, 0, 0),
        (u128::MAX, i128::MIN, u64::MAX, i64::MIN),
        (1 << 64, i128::MAX, 1, -1),
        (1, 1 << 63, 0, 0),
    ]);
    survive(vec![(String::new(), 'a'), ("\0\"\u{feff}<é>".into(), '\u{10ffff}')]);
    survive(vec![std::ffi::CString::new([255, 1]).unwrap()]);
}

#[test]
fn every_shape_that_serde_derives_survives() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Marker;
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Plain {
        Unit,
        One(Option<Option<Marker>>),
        Two(u8, f32),
        Named { cell: Option<CellId> },
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Walk { speed: f32, to: Option<Option<u8>> },
        Wait,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(f64),
        Text(String),
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Flat {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
        #[serde(flatten)]
        rest: Tagged,
    }
    let cell = "0:4v2".parse().ok();
    survive(vec![
        Plain::Unit,
        Plain::One(Some(Some(Marker))),
        Plain::One(Some(None)),
        Plain::Two(1, 0.1),
        Plain::Named { cell },
    ]);
    survive(vec![Untagged::Number(f64::INFINITY), Untagged::Text("inf".into())]);
    let walk = Tagged::Walk { speed: f32::NEG_INFINITY, to: Some(None) };
    survive(vec![
        Flat { note: None, rest: walk },
        Flat { note: Some("x".into()), rest: Tagged::Wait },
    ]);
    survive(vec![Level::from_text("#.+.#", 1.0).unwrap()]);
}

#[test]
fn a_value_too_deep_to_load_is_refused_when_saving() {
    const TREE: Input<serde_json::Value> = Input::new("tree");
    let nested =
        |depth| (0..depth).fold(serde_json::json!(1), |inner, _| serde_json::json!([inner]));
    survive(vec![nested(99)]);
    let mut engine = engine(|rules| _ = rules.on(NPC).value(TREE, nested(100)));
    spawn::<1>(&mut engine);
    assert_eq!(
        engine.save().unwrap_err().to_string(),
        "`tree` cannot be saved: it nests more than 100 deep"
    );
}
