//! Conway's Life, and every other B/S rule without B0, on three back ends that agree cell for cell.
//!
//! A [`Pattern`] comes from a file or by name, and is placed on a [`Board`]. [`Life`] steps the
//! board by a [`Rule`], on the [`Backend`] that its [`Settings`] name.
//!
//! ```
//! use gai_life::{Life, Pattern, Settings};
//!
//! let board = Pattern::built_in("r-pentomino")?.centred(1024, 1024)?;
//! let mut life = Life::new(board, &Settings::default())?;
//! life.step(1103)?;
//! assert_eq!(life.board()?.population(), 116);
//! # Ok::<(), gai_life::Error>(())
//! ```
//!
//! A [`Universe`] is a board whose cells also have a hue, a history and a period, and can be drawn.
//!
//! The cargo feature `gpu` adds the back end that steps on wgpu, and `GpuUniverse`.

// The SIMD and GPU back ends read rows of words as bytes and as shorter words.
#[cfg(target_endian = "big")]
compile_error!("gai-life needs a little-endian target");

#[cfg(feature = "gpu")]
mod auto;
mod big_bang;
mod board;
mod built_in;
mod circuit;
mod cpu;
mod ending;
mod engine;
mod error;
mod formats;
#[cfg(feature = "gpu")]
mod gpu;
mod life;
mod pattern;
mod rule;
mod soup;
mod universe;

pub use big_bang::{Beginning, BigBang};
pub use board::{Board, Edges, Square};
pub use cpu::Simd;
pub use ending::EndWatch;
pub use error::Error;
pub use formats::Format;
#[cfg(feature = "gpu")]
pub use gpu::{Gpu, GpuTuning, select_adapter};
pub use life::{Backend, Life, Settings};
pub use pattern::Pattern;
pub use rule::{Grid, Rule};
pub use soup::Soup;
#[cfg(feature = "gpu")]
pub use universe::GpuUniverse;
pub use universe::{
    Cell, Census, CpuUniverse, Layer, MAX_UNIVERSE_CELLS, MIN_MATCHES, PERIODS, Picture, Tone,
    Universe, View,
};
#[cfg(feature = "gpu")]
pub use wgpu;
