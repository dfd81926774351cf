//! The boards, settings and timers that the sections share.

use anyhow::Result;
use gai_life::{Backend, Board, Gpu, Settings, Soup};
use std::num::NonZeroUsize;
use std::time::Instant;

/// Every figure is the median of this many runs.
const RUNS: usize = 3;

pub fn soup(width: usize, height: usize) -> Result<Board> {
    Ok(Soup::new(1, 0.5)?.board(width, height)?)
}

pub fn on_cpu(threads: usize) -> Settings {
    Settings { backend: Backend::Cpu, threads: NonZeroUsize::new(threads), ..Settings::default() }
}

pub fn seconds<T, E: Into<anyhow::Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<f64> {
    let started = Instant::now();
    work().map_err(Into::into)?;
    Ok(started.elapsed().as_secs_f64())
}

pub fn median(mut run: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut figures = (0..RUNS).map(|_| run()).collect::<Result<Vec<_>>>()?;
    figures.sort_by(f64::total_cmp);
    Ok(figures[RUNS / 2])
}

/// In billions of cell updates a second.
pub fn rate(board: &Board, generations: u64, seconds: f64) -> f64 {
    board.width() as f64 * board.height() as f64 * generations as f64 / seconds / 1e9
}

pub fn is_software(gpu: &Gpu) -> bool {
    gpu.device().adapter_info().device_type == gai_life::wgpu::DeviceType::Cpu
}
