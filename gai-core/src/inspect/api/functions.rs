//! Which function reads what, and what each costs.

use super::{Answer, Asker};
use crate::rules::role::Kind;
use axum::Json;
use axum::extract::State;
use serde_json::json;

pub(super) async fn functions(State(line): Asker) -> Answer {
    let facts = line.ask(|engine| {
        let facts = engine.stats().into_iter().enumerate().map(|(function, stats)| {
            (stats, engine.evaluator.timing(function), engine.evaluator.values_read_by(function))
        });
        Ok((engine.schema.clone(), facts.collect::<Vec<_>>()))
    });
    let (schema, facts) = facts.await?;
    let role = |value: usize| match schema.values[value].key.role {
        Kind::Global => "global",
        role => role.saved_name(),
    };
    let rows = facts.into_iter().zip(&schema.functions).map(|((stats, timing, reads), def)| {
        let reads = reads
            .into_iter()
            .map(|value| json!({ "name": schema.values[value].key.name, "role": role(value) }));
        json!({
            "name": stats.name,
            "role": def.value.map_or("action", role),
            "types": stats.cell_types.iter().map(|of| of.name()).collect::<Vec<_>>(),
            "runs": stats.runs,
            "skips": stats.skips,
            "timedRuns": timing.runs,
            "seconds": timing.took.as_secs_f64(),
            "reads": reads.collect::<Vec<_>>(),
        })
    });
    Ok(Json(rows.collect()))
}
