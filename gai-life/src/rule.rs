//! Rules, and Golly's notation for them.

use crate::error::quote;
use crate::{Edges, Error};
use std::fmt;
use std::str::FromStr;

/// At which numbers of live neighbours a cell is born, and at which it survives.
///
/// It parses from `B3/S23`, `b3s23`, `S23/B3`, `23/3` and `Life`, and prints as the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    /// A bit for each number of neighbours.
    birth: u16,
    survival: u16,
}

/// The size and edges that a rule's suffix asks for: `:T64,48` for a torus, `:P64,48` for dead edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// How many columns.
    pub width: usize,
    /// How many rows.
    pub height: usize,
    /// What lies beyond them.
    pub edges: Edges,
}

impl Rule {
    /// Conway's Life, B3/S23.
    pub const LIFE: Self = Self { birth: 0b1000, survival: 0b1100 };

    /// The next state of a cell.
    #[inline]
    pub fn next(self, alive: bool, live_neighbours: usize) -> bool {
        live_neighbours <= 8
            && if alive { self.survival } else { self.birth } >> live_neighbours & 1 != 0
    }

    /// Parses a rule that may have a suffix, such as `B36/S23:T64,48`.
    ///
    /// # Errors
    ///
    /// If it is malformed, or of a kind that is not supported, which the message names.
    pub fn parse_with_grid(text: &str) -> Result<(Self, Option<Grid>), Error> {
        let plain: String = text.split_whitespace().flat_map(str::chars).take(2000).collect();
        let plain = plain.to_ascii_lowercase();
        let (rule, suffix) = plain.split_once(':').map_or((&*plain, None), |(a, b)| (a, Some(b)));
        let parse = || Ok((parse_rule(rule)?, suffix.map(parse_grid).transpose()?));
        parse()
            .map_err(|why: &str| Error::Invalid(format!("the rule {} {why}", quote(text.trim()))))
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match Self::parse_with_grid(text)? {
            (rule, None) => Ok(rule),
            (_, Some(_)) => Err(Error::Invalid(format!(
                "the rule {} has a grid, which needs `Rule::parse_with_grid`",
                quote(text)
            ))),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |alive| {
            String::from_iter(('0'..='8').filter(|&n| self.next(alive, n as usize - '0' as usize)))
        };
        write!(f, "B{}/S{}", digits(false), digits(true))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

const UNKNOWN: &str = "is unknown: expected one such as B3/S23";
const MULTI_STATE: &str = "is multi-state, and only two states are supported";
const NON_TOTALISTIC: &str = "is non-totalistic, which is not supported";
/// The letters of Hensel's notation, which tell arrangements of the same number of neighbours apart.
const ARRANGEMENTS: &str = "-cekainyqjrtwz";

/// `text` is in lower case, without blanks. The error goes on from "the rule X".
fn parse_rule(text: &str) -> Result<Rule, &'static str> {
    if text.is_empty() || text == "life" {
        return Ok(Rule::LIFE);
    }
    if let Some(kind) = other_kind(text) {
        return Err(kind);
    }
    let second_letter = text.rfind(['b', 's']).filter(|&at| at > 0);
    let (first, second) = match (text.split_once(['/', '_']), second_letter) {
        (Some(halves), _) => halves,
        (None, Some(at)) => text.split_at(at),
        (None, None) if text.starts_with(['b', 's']) => (text, ""),
        (None, None) => return Err(UNKNOWN),
    };
    // Without letters, survival comes first.
    let birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if birth_first { (first, second) } else { (second, first) };
    let rule = Rule { birth: parse_counts(birth, 'b')?, survival: parse_counts(survival, 's')? };
    if rule.next(false, 0) {
        Err("has B0, birth without neighbours, which is not supported")
    } else {
        Ok(rule)
    }
}

fn parse_counts(list: &str, letter: char) -> Result<u16, &'static str> {
    list.strip_prefix(letter).unwrap_or(list).bytes().try_fold(0, |counts, digit| match digit {
        b'0'..=b'8' => Ok(counts | 1 << (digit - b'0')),
        b'9' => Err("has the digit 9, but a cell has only 8 neighbours"),
        _ => Err(UNKNOWN),
    })
}

/// Recognises the families of rules that Golly runs and this crate does not.
fn other_kind(text: &str) -> Option<&'static str> {
    const MULTI_STATE_NAMES: [&str; 9] = [
        "history",
        "super",
        "investigator",
        "wireworld",
        "brain",
        "starwars",
        "langton",
        "jvn",
        "codd",
    ];
    let numbered = |letter| {
        text.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    let spelt_with = |more: &str| {
        has_digit
            && text.chars().all(|c| {
                c.is_ascii_digit()
                    || "bs/_".contains(c)
                    || ARRANGEMENTS.contains(c)
                    || more.contains(c)
            })
    };
    Some(match text {
        _ if text.starts_with("map") => NON_TOTALISTIC,
        _ if has_digit && text.matches(',').count() >= 3 || numbered('r') => {
            "is Larger than Life, which is not supported"
        }
        _ if numbered('w') => "is a Wolfram rule, which is not supported",
        _ if MULTI_STATE_NAMES.iter().any(|name| text.contains(name)) => MULTI_STATE,
        _ if spelt_with("ghv")
            && (text.trim_end_matches('/').matches('/').count() == 2 || numbered('g')) =>
        {
            MULTI_STATE
        }
        _ if text.ends_with('h') && spelt_with("homp") => "is hexagonal, which is not supported",
        _ if text.ends_with('v') && spelt_with("v") => {
            "has the von Neumann neighbourhood, which is not supported"
        }
        _ if spelt_with("") && text.contains(|c| c != '-' && ARRANGEMENTS.contains(c)) => {
            NON_TOTALISTIC
        }
        _ => return None,
    })
}

fn parse_grid(suffix: &str) -> Result<Grid, &'static str> {
    const MALFORMED: &str = "has a malformed grid: expected one such as :T64,48 or :P64,48";
    let (edges, size) = match suffix.split_at_checked(1).ok_or(MALFORMED)? {
        ("t", size) => (Edges::Torus, size),
        ("p", size) => (Edges::Dead, size),
        ("k", _) => return Err("asks for a Klein bottle, which is not supported"),
        ("c", _) => return Err("asks for a cross-surface, which is not supported"),
        ("s", _) => return Err("asks for a sphere, which is not supported"),
        _ => return Err(MALFORMED),
    };
    if size.contains(['+', '-']) {
        return Err("asks for edges that join with a shift, which is not supported");
    }
    let side = |text: &str| match text.parse() {
        Ok(0) => Err("asks for a grid that is infinite along one axis, which is not supported"),
        Ok(side) => Ok(side),
        Err(error)
            if *std::num::ParseIntError::kind(&error) == std::num::IntErrorKind::PosOverflow =>
        {
            Err("has a number that overflows")
        }
        Err(_) => Err(MALFORMED),
    };
    let (width, height) = size.split_once(',').unwrap_or((size, size));
    Ok(Grid { width: side(width)?, height: side(height)?, edges })
}
