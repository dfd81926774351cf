//! Why a value is what it is, and what it has been.

use super::{Answer, Asker, SHORT, cut, seconds};
use crate::explain::readable::in_words;
use crate::rules::role::Kind;
use crate::{CellId, Explanation};
use axum::Json;
use axum::extract::{Query, State};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
pub(super) struct Why {
    cell: CellId,
    name: String,
    /// An earlier iteration.
    at: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct Whose {
    pub cell: CellId,
}

pub(super) async fn why(State(line): Asker, Query(Why { cell, name, at }): Query<Why>) -> Answer {
    let explanation = line.ask(move |engine| {
        engine.look_at(cell);
        Ok(match at {
            Some(iteration) => engine.explain_at(cell, name, iteration)?,
            None => engine.explain(cell, name)?,
        })
    });
    Ok(Json(tree(&explanation.await?)))
}

fn tree(node: &Explanation) -> serde_json::Value {
    json!({
        "cell": node.cell,
        "name": node.name,
        "text": cut(in_words(&node.value), SHORT),
        "reason": node.reason(),
        "reads": node.reads.iter().map(tree).collect::<Vec<_>>(),
        "moreReads": node.more_reads,
    })
}

pub(super) async fn timeline(State(line): Asker, Query(Whose { cell }): Query<Whose>) -> Answer {
    let histories = line.ask(move |engine| {
        engine.look_at(cell);
        let (schema, table) = (&engine.schema, cell.place().table());
        let columns = schema.has_table(table).then(|| &schema.type_of(table).columns);
        let keys = columns.into_iter().flatten().map(|column| schema.values[column.value].key);
        let histories = keys
            .filter(|key| key.role != Kind::Part)
            .filter_map(|key| Some((key.name, engine.history(cell, key.name).ok()?)));
        Ok((engine.now, histories.collect::<Vec<_>>()))
    });
    let (now, histories) = histories.await?;
    let change = |change: &Explanation| {
        json!({
            "iteration": change.when.map_or(0, |when| when.iteration).to_string(),
            "at": change.when.map(|when| when.at.as_secs_f64()),
            "text": cut(in_words(&change.value), SHORT),
        })
    };
    let rows = histories
        .iter()
        .map(|(name, changes)| json!({ "name": name, "changes": changes.iter().map(change).collect::<Vec<_>>() }));
    Ok(Json(json!({ "now": seconds(now), "rows": rows.collect::<Vec<_>>() })))
}
