//! Pattern files: unzipping, telling the formats apart, and collecting what a reader finds.
//!
//! Every reader only reports runs of live cells. It is run twice: to find their bounding box, which
//! is checked before any memory is taken, and then to paint them.

mod life_10x;
mod macrocell;
mod plaintext;
mod rle;
mod text;
mod write;

pub use write::Format;

use crate::{Board, Error, Grid, Pattern, Rule};
use flate2::bufread::MultiGzDecoder;
use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;
use text::{Text, strip_word};

/// The rule and the grid that a file names, if it does.
type Header = Option<(Rule, Option<Grid>)>;

trait Sink {
    /// Takes the position of the reader's (0, 0) in Golly's coordinates, where that is the middle of
    /// the grid. Without this call, it is the grid's top left corner.
    fn set_origin(&mut self, _: [i128; 2]) {}

    /// Takes `length` live cells, at least one, from `x` rightwards. `x + length` does not overflow.
    fn run(&mut self, x: i64, y: i64, length: i64);
}

impl Pattern {
    /// Reads a file, as [`parse`](Self::parse) does.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, and as for `parse`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = std::fs::File::open(path)?;
        let length = file.metadata()?.len();
        check_length("the file", length)?;
        let mut bytes = Vec::with_capacity(length as usize);
        // A pipe has no length to check.
        file.take(Self::MAX_BYTES + 1).read_to_end(&mut bytes)?;
        Self::parse(&bytes)
    }

    /// Reads RLE, plaintext, Life 1.05, Life 1.06 or macrocell, gzipped or not, going by content.
    ///
    /// # Errors
    ///
    /// If it is malformed, or its rule is not supported, or it is beyond [`MAX_BYTES`](Self::MAX_BYTES)
    /// or [`MAX_CELLS`](Self::MAX_CELLS). The message names the line and the cause.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let bytes = unzip(bytes)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let text = Text(&text);

        let mut bounds = Bounds { low: [i64::MAX; 2], high: [i64::MIN; 2], origin: None };
        let (rule, grid) = scan(text, &mut bounds)?.unzip();
        let grid = grid.flatten();
        let Bounds { low, high, origin } = bounds;
        if low > high {
            return Ok(Self { cells: None, rule, grid, corner: [0; 2] });
        }
        let [width, height] = [0, 1].map(|axis| u128::from(high[axis].abs_diff(low[axis])) + 1);
        Self::check_size(width, height)?;
        let mut painter =
            Painter { board: Board::new(width as usize, height as usize)?, origin: low };
        scan(text, &mut painter)?;
        let corner = grid.map_or([0; 2], |grid| {
            let middle = [grid.width, grid.height].map(|side| side as i128 / 2);
            [0, 1]
                .map(|axis| i128::from(low[axis]) + origin.map_or(0, |at| at[axis] + middle[axis]))
        });
        Ok(Self { cells: Some(painter.board), rule, grid, corner })
    }
}

fn check_length(what: &str, bytes: u64) -> Result<(), Error> {
    if bytes > Pattern::MAX_BYTES {
        let limit = Pattern::MAX_BYTES >> 20;
        return Err(Error::TooLarge(format!("{what} is too large: the limit is {limit} MiB")));
    }
    Ok(())
}

fn unzip(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    check_length("the file", bytes.len() as u64)?;
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes.into());
    }
    let damaged = |error| Error::Invalid(format!("the gzip stream is cut off or damaged: {error}"));
    // Measuring it first costs time, but a bomb is then refused without taking any memory.
    let mut measured = MultiGzDecoder::new(bytes).take(Pattern::MAX_BYTES + 1);
    let length = io::copy(&mut measured, &mut io::sink()).map_err(damaged)?;
    check_length("the content of the gzip stream", length)?;
    let mut unzipped = Vec::with_capacity(length as usize);
    MultiGzDecoder::new(bytes).read_to_end(&mut unzipped).map_err(damaged)?;
    Ok(unzipped.into())
}

fn scan(text: Text, sink: &mut impl Sink) -> Result<Header, Error> {
    let first = text.filled_lines().next().ok_or(Error::Invalid("the file is empty".into()))?;
    if strip_word(first, "[M2]").is_some() {
        macrocell::scan(text, sink)
    } else if let Some(version) = strip_word(first, "#Life").filter(|rest| rest.starts_with("1.0"))
    {
        if version.starts_with("1.06") {
            life_10x::scan_106(text, sink)
        } else {
            life_10x::scan_105(text, sink)
        }
    } else if strip_word(first, "#MCell").is_some() {
        Err(text.error(first, "MCell files are not supported"))
    } else if plaintext::recognises(text, first) {
        plaintext::scan(text, sink)
    } else if plaintext::follows_comments(text) {
        let has_blocks = text
            .filled_lines()
            .any(|line| strip_word(line, "#P").is_some() || strip_word(line, "#Life") == Some(""));
        if has_blocks { life_10x::scan_105(text, sink) } else { plaintext::scan(text, sink) }
    } else {
        rle::scan(text, sink)
    }
}

/// Both corners are live cells' coordinates.
struct Bounds {
    low: [i64; 2],
    high: [i64; 2],
    origin: Option<[i128; 2]>,
}

impl Sink for Bounds {
    fn set_origin(&mut self, origin: [i128; 2]) {
        self.origin = Some(origin);
    }

    #[inline]
    fn run(&mut self, x: i64, y: i64, length: i64) {
        self.low = [self.low[0].min(x), self.low[1].min(y)];
        self.high = [self.high[0].max(x + length - 1), self.high[1].max(y)];
    }
}

struct Painter {
    board: Board,
    origin: [i64; 2],
}

impl Sink for Painter {
    #[inline]
    fn run(&mut self, x: i64, y: i64, length: i64) {
        let row = self.board.row_mut((y - self.origin[1]) as usize);
        let (mut x, mut left) = ((x - self.origin[0]) as usize, length as usize);
        while left > 0 {
            let here = left.min(64 - x % 64);
            row[x / 64] |= u64::MAX >> (64 - here) << (x % 64);
            (x, left) = (x + here, left - here);
        }
    }
}
