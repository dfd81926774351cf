//! What the readers share: lines, numbers, and errors that name their line.

use super::Header;
use crate::error::quote;
use crate::{Error, Rule};
use std::fmt::Display;
use std::num::{IntErrorKind, ParseIntError};
use std::str::FromStr;

/// A whole file. Each `&str` that its methods take is a part of it.
#[derive(Clone, Copy)]
pub(super) struct Text<'a>(pub &'a str);

impl<'a> Text<'a> {
    /// The lines, which end in LF, CRLF or CR.
    pub fn lines(self) -> impl Iterator<Item = &'a str> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let (line, ending) = rest.split_at(line_length(rest.as_bytes()));
            let any_left = !rest.is_empty();
            rest = ending.strip_prefix("\r\n").or(ending.get(1..)).unwrap_or(ending);
            any_left.then_some(line)
        })
    }

    /// The lines that are not blank, trimmed.
    pub fn filled_lines(self) -> impl Iterator<Item = &'a str> {
        self.lines().map(str::trim).filter(|line| !line.is_empty())
    }

    pub fn offset_of(self, part: &str) -> usize {
        part.as_ptr().addr() - self.0.as_ptr().addr()
    }

    #[cold]
    pub fn error(self, at: &str, cause: impl Display) -> Error {
        let line = self.lines().take_while(|line| line.as_ptr() <= at.as_ptr()).count();
        Error::Invalid(format!("line {line}: {cause}"))
    }

    pub fn rule(self, rule: &str) -> Result<Header, Error> {
        Rule::parse_with_grid(rule).map(Some).map_err(|error| self.error(rule, error))
    }

    pub fn number<T: FromStr<Err = ParseIntError>>(self, word: &str) -> Result<T, Error> {
        word.parse().map_err(|error: ParseIntError| match error.kind() {
            IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => self.overflow(word),
            _ => self.error(word, format_args!("expected a number, but found {}", quote(word))),
        })
    }

    /// Exactly `N` numbers between blanks.
    pub fn numbers<T, const N: usize>(self, line: &str) -> Result<[T; N], Error>
    where
        T: FromStr<Err = ParseIntError> + Copy + Default,
    {
        let wrong_count =
            || self.error(line, format_args!("expected {N} numbers, but found {}", quote(line)));
        let (mut words, mut numbers) = (line.split_whitespace(), [T::default(); N]);
        for number in &mut numbers {
            *number = self.number(words.next().ok_or_else(wrong_count)?)?;
        }
        if words.next().is_some() { Err(wrong_count()) } else { Ok(numbers) }
    }

    #[cold]
    pub fn overflow(self, part: &str) -> Error {
        self.error(part, format_args!("{} is too large: it overflows", quote(part)))
    }
}

pub(super) fn line_length(text: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

/// What follows `word`, in any letter case, and the blanks after it.
pub(super) fn strip_word<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then(|| rest.trim_start())
}
