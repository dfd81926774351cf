//! The flags that say which board to start from, and by which rule.

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use gai_life::{Beginning, BigBang, Board, Edges, Grid, Pattern, Rule, Soup};
use std::path::{Path, PathBuf};

/// The least room that a pattern gets on each side, if nothing says how large its board is.
const MARGIN: usize = 64;

#[derive(Args)]
pub struct Start {
    /// A pattern file (RLE, plaintext, Life 1.05 or 1.06, macrocell; gzipped or not), or the name of
    /// a built-in pattern, such as glider, pulsar or acorn [default: gosper-gun for `run`, and
    /// otherwise a big bang]
    #[arg(value_name = "FILE|NAME", conflicts_with_all = ["soup", "big_bang", "seed", "density"])]
    pattern: Option<PathBuf>,
    /// The board's size [default: the file's own, or else with room round the pattern]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(usize, usize)>,
    /// What lies beyond the board [default: the file's own, or else torus]
    #[arg(long, ignore_case = true)]
    edges: Option<EdgesFlag>,
    /// A rule such as B36/S23 [default: the file's own, or else B3/S23]
    #[arg(long, value_parser = Rule::parse_with_grid)]
    rule: Option<(Rule, Option<Grid>)>,
    /// Start from a random board
    #[arg(long)]
    soup: bool,
    /// Start from a point in generation -2, which grows into a random board
    #[arg(long, conflicts_with = "soup")]
    big_bang: bool,
    /// The seed of the random board [default: 0, and in a window a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The share of the random board that is alive, from 0 to 1 [default: 0.5]
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    density: Option<f64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum EdgesFlag {
    Torus,
    Dead,
}

/// Where the first cells come from.
#[derive(Clone)]
pub enum Source {
    Pattern { name: String, pattern: Pattern },
    Soup,
    BigBang,
}

/// What the flags and the file come to.
#[derive(Clone)]
pub struct Plan {
    pub source: Source,
    /// `None` leaves it to whoever begins the board.
    pub size: Option<(usize, usize)>,
    /// Whether a pattern goes in the middle even of the grid that its file names.
    pub is_centred: bool,
    pub rule: Rule,
    pub edges: Edges,
    pub seed: u64,
    pub density: f64,
}

impl Start {
    /// With no `default_pattern`, the default is a big bang.
    pub fn plan(&self, default_pattern: Option<&str>, default_seed: u64) -> Result<Plan> {
        let source = match self.pattern.as_deref().or(default_pattern.map(Path::new)) {
            _ if self.big_bang => Source::BigBang,
            _ if self.soup => Source::Soup,
            Some(path) => {
                ensure!(
                    self.seed.is_none() && self.density.is_none(),
                    "--seed and --density need --soup or --big-bang"
                );
                Source::open(path)?
            }
            None => Source::BigBang,
        };
        let mut plan =
            Plan::new(source, self.seed.unwrap_or(default_seed), self.density.unwrap_or(0.5));
        Soup::new(plan.seed, plan.density)?;
        if let Some((rule, grid)) = self.rule {
            plan.rule = rule;
            plan.take_grid(grid);
        }
        plan.size = self.size.or(plan.size);
        plan.is_centred = self.size.is_some();
        plan.edges = match self.edges {
            Some(EdgesFlag::Torus) => Edges::Torus,
            Some(EdgesFlag::Dead) => Edges::Dead,
            None => plan.edges,
        };
        Ok(plan)
    }
}

impl Plan {
    /// With the source's own rule, size and edges.
    pub fn new(source: Source, seed: u64, density: f64) -> Self {
        let (rule, grid) = match &source {
            Source::Pattern { pattern, .. } => (pattern.rule(), pattern.grid()),
            Source::Soup | Source::BigBang => (None, None),
        };
        let mut plan = Self {
            source,
            size: None,
            is_centred: false,
            rule: rule.unwrap_or_default(),
            edges: Edges::Torus,
            seed,
            density,
        };
        plan.take_grid(grid);
        plan
    }

    fn take_grid(&mut self, grid: Option<Grid>) {
        if let Some(Grid { width, height, edges }) = grid {
            (self.size, self.edges) = (Some((width, height)), edges);
        }
    }

    /// Without a size of its own, the board is `least`, or larger if the pattern needs room.
    pub fn begin(&self, least: (usize, usize)) -> Result<Beginning> {
        let (soup, (width, height)) =
            (Soup::new(self.seed, self.density)?, self.size.unwrap_or(least));
        Ok(match &self.source {
            Source::BigBang => BigBang { soup, width, height }.into(),
            Source::Soup => soup.board(width, height)?.into(),
            Source::Pattern { name, pattern }
                if !self.is_centred
                    && pattern
                        .grid()
                        .is_some_and(|grid| self.size == Some((grid.width, grid.height))) =>
            {
                pattern.place_on_grid().with_context(|| name.clone())?.into()
            }
            Source::Pattern { name, pattern } => {
                let roomy = |side: usize, least: usize| match side {
                    _ if side * 2 <= least => least,
                    _ => (side + 2 * MARGIN).max(least).min(Board::MAX_SIDE),
                };
                let roomy = (roomy(pattern.size().0, width), roomy(pattern.size().1, height));
                let (width, height) = self.size.unwrap_or(roomy);
                pattern.centred(width, height).with_context(|| name.clone())?.into()
            }
        })
    }
}

impl Source {
    /// A file if there is one, or if the name looks like that of a file; otherwise a built-in pattern.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        if path.is_file() || name.contains(['.', '/', '\\']) {
            Ok(Self::Pattern { pattern: Pattern::load(path).with_context(|| name.clone())?, name })
        } else {
            Self::built_in(&name).map_err(|error| anyhow!("there is no such file, and {error}"))
        }
    }

    pub fn built_in(name: &str) -> Result<Self> {
        Ok(Self::Pattern { name: name.into(), pattern: Pattern::built_in(name)? })
    }
}

fn parse_size(text: &str) -> Result<(usize, usize), String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let sides = width.trim().parse().ok().zip(height.trim().parse().ok());
    sides.ok_or_else(|| "expected a width and a height, such as 640x480".into())
}
