//! The one stepping interface.

use crate::cpu::CpuLife;
use crate::engine::EngineLife;
#[cfg(feature = "gpu")]
use crate::gpu::{Gpu, GpuLife};
use crate::{Beginning, BigBang, Board, Edges, Error, Rule, Simd, Square};
use std::fmt;
use std::num::NonZeroUsize;

const MAX_THREADS: usize = 1024;

/// What does the stepping. All give the same cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Starts on the CPU. Once that has worked for half a second, it times a hardware GPU, if there
    /// is one, and moves there if that is faster.
    #[default]
    Auto,
    /// The reference: a gai-core cell for each square. It takes at most 16,777,216 of them.
    Engine,
    /// Bit-sliced SIMD, on several threads.
    Cpu,
    /// wgpu, on any adapter, a software one too. It needs the cargo feature `gpu`.
    Gpu,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// How a [`Life`] steps. The default is Conway's rule on a torus, as fast as this machine can.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The rule.
    pub rule: Rule,
    /// What lies beyond the board.
    pub edges: Edges,
    /// What does the stepping.
    pub backend: Backend,
    /// How many threads it may use, up to 1,024; `None` for one on each core.
    pub threads: Option<NonZeroUsize>,
    /// Which instructions the CPU back end uses.
    pub simd: Simd,
}

impl Settings {
    pub(crate) fn thread_count(&self) -> usize {
        let cores =
            || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
        self.threads.map_or_else(cores, NonZeroUsize::get)
    }
}

/// What each back end does.
pub(crate) trait Stepper: Send {
    fn backend(&self) -> Backend;
    fn adapter_name(&self) -> Option<String> {
        None
    }
    fn step(&mut self, generations: u64) -> Result<(), Error>;
    /// Steps once, and returns the cells that flipped, row by row.
    fn step_flips(&mut self) -> Result<Vec<Square>, Error>;
    /// The squares are on the board, and of two that are the same, the last counts.
    fn set_cells(&mut self, cells: &[(Square, bool)]) -> Result<(), Error>;
    fn board(&self) -> Result<Board, Error>;
    fn into_board(self: Box<Self>) -> Result<Board, Error> {
        self.board()
    }
}

/// A board that is being stepped. It stays in its back end's own form, or on the GPU, until it is
/// asked for.
///
/// After an [`Error::Gpu`], the board is lost, and further calls fail too.
pub struct Life {
    stepper: Box<dyn Stepper>,
    size: (usize, usize),
    generation: i64,
    big_bang: Option<BigBang>,
}

impl Life {
    /// Starts from a [`Board`], or a [`BigBang`].
    ///
    /// # Errors
    ///
    /// If the board is too large for the back end or for memory, or there are too many threads, or
    /// a GPU is asked for and there is none.
    pub fn new(beginning: impl Into<Beginning>, settings: &Settings) -> Result<Self, Error> {
        let threads = settings.thread_count();
        if threads > MAX_THREADS {
            return Err(Error::Invalid(format!(
                "there can be at most {MAX_THREADS} threads, not {threads}"
            )));
        }
        Self::begin(beginning.into(), |board| {
            Ok(match settings.backend {
                Backend::Engine => Box::new(EngineLife::new(board, settings)?),
                Backend::Cpu => Box::new(CpuLife::new(board, settings)?),
                #[cfg(feature = "gpu")]
                Backend::Auto => Box::new(crate::auto::Auto::new(board, settings)?),
                #[cfg(feature = "gpu")]
                Backend::Gpu => Box::new(GpuLife::new(board, settings, &Gpu::open()?)?),
                #[cfg(not(feature = "gpu"))]
                Backend::Auto => Box::new(CpuLife::new(board, settings)?),
                #[cfg(not(feature = "gpu"))]
                Backend::Gpu => {
                    return Err(Error::Gpu("gai-life was built without its `gpu` feature".into()));
                }
            })
        })
    }

    /// Like [`new`](Self::new), on a device of the caller's, whatever back end the settings name.
    ///
    /// # Errors
    ///
    /// If the board does not fit the device, or the device is lost.
    #[cfg(feature = "gpu")]
    pub fn on_gpu(
        beginning: impl Into<Beginning>,
        settings: &Settings,
        gpu: &Gpu,
    ) -> Result<Self, Error> {
        Self::begin(beginning.into(), |board| Ok(Box::new(GpuLife::new(board, settings, gpu)?)))
    }

    fn begin(
        beginning: Beginning,
        stepper: impl FnOnce(&Board) -> Result<Box<dyn Stepper>, Error>,
    ) -> Result<Self, Error> {
        let (size, big_bang) = (beginning.size(), beginning.big_bang());
        let generation = beginning.first_generation();
        Ok(Self { stepper: stepper(&beginning.into_board()?)?, size, generation, big_bang })
    }

    /// Whether a big bang has yet to reach the whole board.
    pub fn is_expanding(&self) -> bool {
        self.big_bang.is_some_and(|bang| bang.is_expanding_in(self.generation))
    }

    /// One generation of a big bang is a plain one, after which the two outer rings are put right.
    fn expand(&mut self, bang: BigBang) -> Result<(), Error> {
        self.stepper.step(1)?;
        self.generation += 1;
        self.set_cells(bang.ring(self.generation + 1).chain(bang.ring(self.generation + 2)))
    }

    /// Steps, and returns when that is done. Many generations in one call are faster than one in each.
    ///
    /// # Errors
    ///
    /// If the GPU fails.
    pub fn step(&mut self, mut generations: u64) -> Result<(), Error> {
        while let Some(bang) = self.big_bang.filter(|_| generations > 0 && self.is_expanding()) {
            self.expand(bang)?;
            generations -= 1;
        }
        self.stepper.step(generations)?;
        self.generation = self.generation.saturating_add_unsigned(generations);
        Ok(())
    }

    /// Steps one generation, and returns the cells that were born or died, row by row.
    ///
    /// # Errors
    ///
    /// If the GPU fails.
    pub fn step_flips(&mut self) -> Result<Vec<Square>, Error> {
        if self.is_expanding() {
            let before = self.board()?;
            self.step(1)?;
            return Ok(self.board()?.differences(&before));
        }
        self.stepper.step_flips().inspect(|_| self.generation = self.generation.saturating_add(1))
    }

    /// Makes cells alive or dead. Those off the board are left out.
    ///
    /// # Errors
    ///
    /// If the GPU fails.
    pub fn set_cells(
        &mut self,
        cells: impl IntoIterator<Item = (Square, bool)>,
    ) -> Result<(), Error> {
        let on_board = |(Square { x, y }, _): &(Square, bool)| *x < self.size.0 && *y < self.size.1;
        self.stepper.set_cells(&Vec::from_iter(cells.into_iter().filter(on_board)))
    }

    /// A copy of the board as it is now.
    ///
    /// # Errors
    ///
    /// If the GPU fails, or there is no memory for the copy.
    pub fn board(&self) -> Result<Board, Error> {
        self.stepper.board()
    }

    /// Like [`board`](Self::board), but it first frees what only stepping needs.
    ///
    /// # Errors
    ///
    /// As for `board`.
    pub fn into_board(self) -> Result<Board, Error> {
        self.stepper.into_board()
    }

    /// The generation that it is in.
    pub fn generation(&self) -> i64 {
        self.generation
    }

    /// The back end that is stepping now, which is never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.stepper.backend()
    }

    /// The name of the GPU adapter that is stepping now, or `None` on another back end.
    pub fn adapter_name(&self) -> Option<String> {
        self.stepper.adapter_name()
    }
}

impl fmt::Debug for Life {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = self.size;
        write!(f, "Life({width}x{height}, generation {}, on {})", self.generation, self.backend())
    }
}
