//! Reading Life 1.05, which has blocks of rows, and Life 1.06, which lists cells.

use super::text::{Text, strip_word};
use super::{Header, Sink, plaintext};
use crate::{Error, Rule};

pub(super) fn scan_105(text: Text, sink: &mut impl Sink) -> Result<Header, Error> {
    let (mut header, mut corner) = (None, [0, 0]);
    sink.set_origin([0; 2]);
    for line in text.filled_lines() {
        match strip_word(line, "#P") {
            Some("") => corner = [0, 0],
            Some(position) => corner = text.numbers(position)?,
            None if line.starts_with('#') => header = rule_line(text, line)?.or(header),
            None => {
                plaintext::row(text, line, corner, sink)?;
                corner[1] = corner[1].checked_add(1).ok_or_else(|| text.overflow(line))?;
            }
        }
    }
    Ok(header)
}

pub(super) fn scan_106(text: Text, sink: &mut impl Sink) -> Result<Header, Error> {
    let mut header = None;
    sink.set_origin([0; 2]);
    for line in text.filled_lines() {
        if line.starts_with('#') {
            header = rule_line(text, line)?.or(header);
        } else {
            let [x, y]: [i64; 2] = text.numbers(line)?;
            x.checked_add(1).ok_or_else(|| text.overflow(line))?;
            sink.run(x, y, 1);
        }
    }
    Ok(header)
}

fn rule_line(text: Text, line: &str) -> Result<Header, Error> {
    match strip_word(line, "#R") {
        Some(rule) => text.rule(rule),
        None => Ok(line.eq_ignore_ascii_case("#N").then_some((Rule::LIFE, None))),
    }
}
