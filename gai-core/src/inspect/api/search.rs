//! The search box: words that must all hold, such as `guard shoot=true health<30`.

use super::Refusal;
use crate::explain::readable::gist;
use crate::rules::ValueId;
use crate::{CellId, State};
use serde_json::{Number, Value as Json};
use std::cmp::Ordering::{self, Equal, Greater, Less};

const MOST_TERMS: usize = 8;

type Test = fn(&Json, &Json) -> bool;

/// Those of two characters come first, so that `<=` is not taken for `<`.
const OPERATORS: [(&str, Test); 8] = [
    ("==", |a, b| compare(a, b) == Some(Equal)),
    ("!=", |a, b| compare(a, b) != Some(Equal)),
    ("<=", |a, b| matches!(compare(a, b), Some(Less | Equal))),
    (">=", |a, b| matches!(compare(a, b), Some(Greater | Equal))),
    ("=", |a, b| compare(a, b) == Some(Equal)),
    ("<", |a, b| compare(a, b) == Some(Less)),
    (">", |a, b| compare(a, b) == Some(Greater)),
    ("~", |a, b| plain(a).contains(&plain(b))),
];

pub(super) struct Search(Vec<Term>);

enum Term {
    /// The start of an id.
    Id(String),
    /// For each cell type, whether its name has the word in it.
    Types(Vec<bool>),
    Value(ValueId, Test, Json),
}

impl Search {
    pub fn parse(state: &State, query: &str) -> Result<Self, Refusal> {
        let words = words(query);
        if words.len() > MOST_TERMS {
            return Err(Refusal::bad(format!("a search has at most {MOST_TERMS} terms")));
        }
        words.iter().map(|word| Term::parse(state, word)).collect::<Result<_, _>>().map(Self)
    }

    /// The values that it asks about.
    pub fn values(&self) -> impl Iterator<Item = ValueId> {
        self.0
            .iter()
            .filter_map(|term| if let Term::Value(value, ..) = term { Some(*value) } else { None })
    }

    /// `cell` is alive.
    pub fn matches(&self, state: &State, cell: CellId) -> bool {
        let place = cell.place();
        self.0.iter().all(|term| match term {
            Term::Id(start) => cell.to_string().starts_with(start),
            Term::Types(wanted) => wanted[crate::store::type_of_table(place.table())],
            Term::Value(value, test, wanted) => (state.tables[place.table()].column(*value))
                .is_some_and(|column| {
                    test(&gist(column.values.shown(place.row()), state.now()), wanted)
                }),
        })
    }
}

impl Term {
    fn parse(state: &State, word: &str) -> Result<Self, Refusal> {
        let operator = word.char_indices().find_map(|(at, _)| {
            OPERATORS
                .iter()
                .find_map(|&(sign, test)| Some((&word[..at], test, word[at..].strip_prefix(sign)?)))
        });
        Ok(match operator {
            Some((name, test, wanted)) => {
                let wanted = serde_json::from_str(wanted).unwrap_or_else(|_| wanted.into());
                Self::Value(state.schema.value_named(name)?, test, wanted)
            }
            None if word.starts_with(|c: char| c.is_ascii_digit()) => Self::Id(word.into()),
            None => {
                let names = state.schema.types.iter().map(|def| def.key.name().to_lowercase());
                Self::Types(names.map(|name| name.contains(&word.to_lowercase())).collect())
            }
        })
    }
}

/// Splits at spaces, but not inside quotes or beside an operator.
fn words(query: &str) -> Vec<String> {
    let is_sign = |c: char| "=!<>~".contains(c);
    let mut words: Vec<String> = Vec::new();
    for piece in query.split_whitespace() {
        match words.last_mut() {
            Some(last) if last.matches('"').count() % 2 == 1 => last.extend([" ", piece]),
            Some(last) if last.ends_with(is_sign) || piece.starts_with(is_sign) => {
                last.push_str(piece)
            }
            _ => words.push(piece.into()),
        }
    }
    words
}

fn compare(value: &Json, wanted: &Json) -> Option<Ordering> {
    match (value, wanted) {
        (Json::Number(a), Json::Number(b)) => compare_numbers(a, b),
        (Json::String(a), Json::String(b)) => a.eq_ignore_ascii_case(b).then_some(Equal),
        _ => (value == wanted).then_some(Equal),
    }
}

/// Whole numbers are compared as such, since an `f64` cannot tell large ones apart.
fn compare_numbers(a: &Number, b: &Number) -> Option<Ordering> {
    match (a.as_i128(), b.as_i128()) {
        (Some(a), Some(b)) => Some(a.cmp(&b)),
        _ => a.as_f64()?.partial_cmp(&b.as_f64()?),
    }
}

fn plain(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), String::from).to_lowercase()
}
