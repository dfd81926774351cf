//! Reading patterns that are drawn as rows of `.` and `O`.

use super::text::Text;
use super::{Header, Sink};
use crate::Error;
use crate::error::quote;

/// The format has no rule, so a file that is saved here starts with this and its rule.
pub(super) const RULE_COMMENT: &str = "!Saved by gai-life with the rule ";

pub(super) fn recognises(text: Text, first_line: &str) -> bool {
    let drawn_with =
        |line: &str, marks: &str| line.starts_with('!') || line.chars().all(|c| marks.contains(c));
    // A small `o` is also a tag of RLE, so it takes the whole file to tell.
    drawn_with(first_line, ".O*") || text.filled_lines().all(|line| drawn_with(line, ".O*o"))
}

/// Whether a file that starts with `#` lines, as RLE does, goes on with nothing but drawn rows.
pub(super) fn follows_comments(text: Text) -> bool {
    let rows = || text.filled_lines().filter(|line| !line.starts_with('#'));
    rows().all(|row| row.chars().all(|mark| ".O*o".contains(mark)))
        && rows().any(|row| row.contains(['.', 'O', '*']))
        && !text.filled_lines().any(|line| line.starts_with("#r"))
}

pub(super) fn scan(text: Text, sink: &mut impl Sink) -> Result<Header, Error> {
    let is_comment = |line: &str| {
        let line = line.trim();
        // A row that is drawn with `#` must not pass for a comment.
        line.starts_with('!')
            || line.starts_with('#') && !line.chars().all(|mark| ".#".contains(mark))
    };
    let rows = text.lines().filter(|line| !is_comment(line));
    rows.zip(0..).try_for_each(|(line, y)| row(text, line, [0, y], sink))?;
    let rule = text.filled_lines().next().and_then(|first| first.strip_prefix(RULE_COMMENT));
    rule.map_or(Ok(None), |rule| text.rule(rule))
}

/// Reads a row whose first cell is at `[left, y]`. As in Golly, a blank is a dead cell.
pub(super) fn row(
    text: Text,
    line: &str,
    [left, y]: [i64; 2],
    sink: &mut impl Sink,
) -> Result<(), Error> {
    left.checked_add(line.len() as i64).ok_or_else(|| text.overflow(line))?;
    for (x, mark) in line.trim_end().char_indices() {
        match mark {
            'O' | 'o' | '*' => sink.run(left + x as i64, y, 1),
            '.' | ' ' | '\t' => {}
            _ => {
                let mark = quote(&mark.to_string());
                return Err(
                    text.error(line, format_args!("unknown cell {mark}: expected `.`, `O` or `*`"))
                );
            }
        }
    }
    Ok(())
}
