//! Where the engine is, its faults, and pausing it. None of these waits for the engine.

use super::{Answer, Asker, LONG, cut, seconds};
use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", tag = "action")]
pub(super) enum Control {
    Pause,
    Resume,
    Step,
}

pub(super) async fn status(State(line): Asker) -> Answer {
    let (paused, stalled) = (line.bridge.is_paused(), line.bridge.is_stalled());
    let news = line.bridge.news.lock();
    let state = match () {
        () if news.is_gone => "gone",
        () if stalled => "stalled",
        () if paused => "paused",
        () => "running",
    };
    Ok(Json(json!({
        "state": state,
        "paused": paused,
        "iteration": news.iteration.to_string(),
        "now": seconds(news.now),
        "cells": news.cells,
        "faults": news.faults.count(),
    })))
}

pub(super) async fn faults(State(line): Asker) -> Answer {
    let faults = line.bridge.news.lock().faults.clone();
    let rows = faults.iter().map(|fault| {
        json!({
            "kind": format!("{:?}", fault.kind),
            "name": fault.name,
            "cell": fault.cell,
            "cause": cut(fault.cause.clone(), LONG),
            "count": fault.count,
        })
    });
    Ok(Json(rows.collect()))
}

pub(super) async fn control(State(line): Asker, Json(control): Json<Control>) -> Answer {
    match control {
        Control::Pause => line.bridge.set_paused(true),
        Control::Resume => line.bridge.set_paused(false),
        Control::Step => line.bridge.step(),
    }
    status(State(line)).await
}
