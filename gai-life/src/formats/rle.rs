//! Reading run-length encoded patterns.

use super::text::{Text, line_length, strip_word};
use super::{Header, Sink};
use crate::error::quote;
use crate::{Error, Grid};

/// Counts and positions stay under this, so that no single step of the reader can overflow.
const MAX_NUMBER: i64 = 1 << 59;

pub(super) fn scan(text: Text, sink: &mut impl Sink) -> Result<Header, Error> {
    let (mut header, mut size, mut position) = (None, None, None);
    for line in text.filled_lines() {
        // A comment such as `#random` is no rule, but `#rB36/S23` is.
        let is_rule = |rest: &&str| {
            rest.starts_with([' ', '\t'])
                || rest.contains(|c: char| c.is_ascii_digit()) && !rest.contains(' ')
        };
        if let Some(rule) = line.strip_prefix("#r").filter(is_rule) {
            header = text.rule(rule)?;
        } else if strip_word(line, "x").is_some_and(|rest| rest.starts_with('=')) {
            header = header_line(text, line, size.insert([0; 2]))?.or(header);
        } else if let Some(fields) = strip_word(line, "#CXRLE") {
            position = parse_position(fields).or(position);
        } else if !line.starts_with('#') {
            body(text, text.offset_of(line), sink)?;
            break;
        }
    }
    // As in Golly, the header's box is centred if it fits, and otherwise starts at the grid's corner.
    let fits = |size: [u64; 2], grid: Grid| {
        (1..=grid.width as u64).contains(&size[0]) && (1..=grid.height as u64).contains(&size[1])
    };
    match (position, size.zip(header.and_then(|(_, grid)| grid))) {
        (Some(position), _) => sink.set_origin(position),
        (None, None) => sink.set_origin([0; 2]),
        (None, Some((size, grid))) if fits(size, grid) => {
            sink.set_origin(size.map(|side| -i128::from(side / 2)));
        }
        (None, Some(_)) => {}
    }
    Ok(header)
}

/// Finds `Pos=X,Y` in a comment of extended RLE.
fn parse_position(fields: &str) -> Option<[i128; 2]> {
    let start = fields.to_ascii_lowercase().find("pos")?;
    let (x, rest) = strip_word(fields[start + 3..].trim_start(), "=")?.split_once(',')?;
    let parse = |number: &str| number.trim().parse::<i64>().ok().map(i128::from);
    Some([parse(x)?, parse(rest.split_whitespace().next()?)?])
}

/// `x = W, y = H, rule = R`. The `size` does not bound the cells, and only places them on a grid.
fn header_line(text: Text, mut rest: &str, size: &mut [u64; 2]) -> Result<Header, Error> {
    while !rest.is_empty() {
        let field = |name| strip_word(strip_word(rest, name)?, "=");
        if let Some(rule) = field("rule") {
            return text.rule(rule.trim_end_matches(','));
        }
        let malformed =
            || text.error(rest, format_args!("the header has {}, not x, y or rule", quote(rest)));
        let value = field("x").or_else(|| field("y")).ok_or_else(malformed)?;
        let (number, after) = value.split_at(value.find([',', ' ', '\t']).unwrap_or(value.len()));
        size[usize::from(field("x").is_none())] = text.number(number)?;
        rest = after.trim_start_matches([',', ' ', '\t']);
    }
    Ok(None)
}

fn body(text: Text, mut at: usize, sink: &mut impl Sink) -> Result<(), Error> {
    let bytes = text.0.as_bytes();
    let (mut x, mut y, mut count) = (0, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        // As in Golly, a count of 0 is like none.
        let length = count.max(1);
        match byte {
            b'0'..=b'9' => count = count * 10 + i64::from(byte - b'0'),
            b'b' | b'.' => (x, count) = (x + length, 0),
            b'p'..=b'y' if matches!(bytes.get(at + 1), Some(b'A'..=b'X')) => {
                return Err(multi_state(text, at, 2));
            }
            b'o' | b'A' | b'p'..=b'y' => {
                sink.run(x, y, length);
                (x, count) = (x + length, 0);
            }
            b'$' => (x, y, count) = (0, y + length, 0),
            b'\n' | b'\r' | b' ' | b'\t' => {}
            b'!' => return Ok(()),
            b'#' if starts_line(text, at) => at += line_length(&bytes[at..]) - 1,
            b'B'..=b'X' => return Err(multi_state(text, at, 1)),
            _ => {
                let tag = &text.0[at..text.0.ceil_char_boundary(at + 1)];
                return Err(text.error(tag, format_args!("unknown tag {} in RLE", quote(tag))));
            }
        }
        if (count | x | y) >= MAX_NUMBER {
            return Err(text.overflow(word_around(text, at)));
        }
        at += 1;
    }
    if count == 0 {
        return Ok(());
    }
    let last = word_around(text, text.0.trim_end().len() - 1);
    Err(text.error(last, format_args!("the file is cut off: it ends in the count {}", quote(last))))
}

fn starts_line(text: Text, at: usize) -> bool {
    text.0[..at].trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
}

#[cold]
fn multi_state(text: Text, at: usize, length: usize) -> Error {
    let tag = &text.0[at..at + length];
    text.error(
        tag,
        format_args!("the tag {} is multi-state, and only two states are supported", quote(tag)),
    )
}

/// The byte at `at`, with the digits on either side of it.
#[cold]
fn word_around<'a>(text: Text<'a>, at: usize) -> &'a str {
    let is_digit = |c: char| c.is_ascii_digit();
    let (start, end) = (text.0.floor_char_boundary(at), text.0.ceil_char_boundary(at + 1));
    let (before, after) =
        (text.0[..start].trim_end_matches(is_digit), text.0[end..].trim_start_matches(is_digit));
    &text.0[before.len()..text.offset_of(after)]
}
