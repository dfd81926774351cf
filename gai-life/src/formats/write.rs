//! Writing boards as RLE or plaintext.

use super::plaintext::RULE_COMMENT;
use crate::pattern::live_runs;
use crate::{Board, Edges, Error, Rule};
use flate2::Compression;
use flate2::write::GzEncoder;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

const LINE_LENGTH: usize = 70;

/// The formats that a board can be written in. Golly reads both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Run-length encoded, with the rule, the size and the edges.
    Rle,
    /// Rows of `.` and `O`. The rule, the size and the edges go in a comment, which only this crate
    /// reads.
    Plaintext,
}

impl Format {
    /// The format that a file's name asks for: `.rle`, or `.cells` or `.txt`, in any letter case,
    /// and with or without a further `.gz`.
    ///
    /// # Errors
    ///
    /// If it has another extension.
    pub fn of_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = if has_extension(path, "gz") { path.with_extension("") } else { path.into() };
        match ["rle", "cells", "txt"].map(|extension| has_extension(&name, extension)) {
            [true, ..] => Ok(Self::Rle),
            [_, true, _] | [.., true] => Ok(Self::Plaintext),
            _ => Err(Error::Invalid(
                "the name must end in .rle, .cells or .txt, and then .gz if wanted".into(),
            )),
        }
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| OsStr::eq_ignore_ascii_case(found, extension))
}

impl Board {
    /// Writes a file in the [format that its name asks for](Format::of_path). The file is replaced
    /// whole or not at all.
    ///
    /// # Errors
    ///
    /// If the name asks for no format, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>, rule: Rule, edges: Edges) -> Result<(), Error> {
        let (format, zip) = (Format::of_path(&path)?, has_extension(path.as_ref(), "gz"));
        let write = |file: &File| {
            if !zip {
                return self.write(file, format, rule, edges);
            }
            let mut zipped = GzEncoder::new(file, Compression::default());
            self.write(&mut zipped, format, rule, edges)?;
            zipped.try_finish()
        };
        Ok(gai_core::write_whole_file(&path, write)?)
    }

    /// Writes the board to anything, with a buffer of its own.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write(
        &self,
        out: impl Write,
        format: Format,
        rule: Rule,
        edges: Edges,
    ) -> io::Result<()> {
        let (width, height, mut out) = (self.width(), self.height(), BufWriter::new(out));
        let grid = if edges == Edges::Torus { 'T' } else { 'P' };
        let rule = format!("{rule}:{grid}{width},{height}");
        match format {
            Format::Plaintext => write!(out, "{RULE_COMMENT}{rule}\n{self}")?,
            Format::Rle => {
                // With the whole board as its box, Golly puts every cell back where it was.
                writeln!(out, "x = {width}, y = {height}, rule = {rule}")?;
                self.write_runs(&mut RunWriter { out: &mut out, column: 0 })?;
            }
        }
        out.flush()
    }

    fn write_runs(&self, runs: &mut RunWriter<impl Write>) -> io::Result<()> {
        let mut last_y = 0;
        for (y, row) in self.rows().enumerate() {
            let mut x = 0;
            for (start, end) in live_runs(row) {
                runs.write(y - last_y, b'$')?;
                runs.write(start - x, b'b')?;
                runs.write(end - start, b'o')?;
                (x, last_y) = (end, y);
            }
        }
        runs.write(1, b'!')?;
        writeln!(runs.out)
    }
}

struct RunWriter<W> {
    out: W,
    column: usize,
}

impl<W: Write> RunWriter<W> {
    #[inline]
    fn write(&mut self, count: usize, tag: u8) -> io::Result<()> {
        let mut digits = itoa::Buffer::new();
        let digits = match count {
            0 => return Ok(()),
            1 => "",
            _ => digits.format(count),
        };
        if self.column + digits.len() >= LINE_LENGTH {
            self.out.write_all(b"\n")?;
            self.column = 0;
        }
        self.column += digits.len() + 1;
        self.out.write_all(digits.as_bytes())?;
        self.out.write_all(&[tag])
    }
}
