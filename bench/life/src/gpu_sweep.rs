//! Times the GPU back end at three sizes, varying one parameter of its default tuning at a time.

use crate::gpu_check::compare_boards;
use crate::plain_shader::PlainLife;
use crate::workload::{median, rate, seconds, soup};
use anyhow::{Context, Result};
use gai_life::{Backend, Board, Edges, Gpu, GpuTuning, Life, Settings};
use std::time::{Duration, Instant};

/// No measurement starts after this, which leaves time for the last one within three minutes.
pub const TIME_LIMIT: Duration = Duration::from_secs(120);
const SIDES: [usize; 3] = [1024, 4096, 32768];
/// A multiple of every depth in the sweep. Each variant is compared with the CPU after this many.
const GENERATION_UNIT: u64 = 48;
/// The minimum duration of a timed run.
const MIN_RUN_SECONDS: f64 = 0.1;

/// Prints a table for each size. Each size gets an equal share of the time until `deadline`.
pub fn run_sweep(gpu: &Gpu, deadline: Instant) -> Result<()> {
    for (index, side) in SIDES.into_iter().enumerate() {
        let share =
            deadline.saturating_duration_since(Instant::now()) / (SIDES.len() - index) as u32;
        sweep_board(gpu, &soup(side, side)?, Instant::now() + share)
            .with_context(|| format!("{side}x{side}"))?;
    }
    Ok(())
}

fn list_tunings(default: GpuTuning) -> Vec<GpuTuning> {
    let rows = default.strip_rows;
    let mut tunings = vec![default];
    let variants = [
        &[4, 6, 8, 12, 16].map(|depth| GpuTuning { depth, ..default })[..],
        &[rows.div_ceil(4), rows.div_ceil(2), rows * 2, rows * 4]
            .map(|strip_rows| GpuTuning { strip_rows, ..default }),
        &[32, 64, 128, 256].map(|workgroup_size| GpuTuning { workgroup_size, ..default }),
    ];
    for tuning in variants.concat() {
        if !tunings.contains(&tuning) {
            tunings.push(tuning);
        }
    }
    tunings
}

fn sweep_board(gpu: &Gpu, board: &Board, deadline: Instant) -> Result<()> {
    let side = board.width();
    println!("{side}x{side}, in billions of cell updates a second");
    println!("  {:>9}  depth  strip_rows  workgroup_size", "rate");
    let settings = Settings { backend: Backend::Cpu, ..Settings::default() };
    let expected = step_on_cpu(board, &settings, GENERATION_UNIT)?;
    let default = GpuTuning::for_board(&gpu.device().adapter_info(), side, side);
    for tuning in list_tunings(default) {
        if tuning != default && Instant::now() > deadline {
            println!("  the remaining variants are skipped, to stay within the time limit");
            return Ok(());
        }
        let GpuTuning { depth, strip_rows, workgroup_size } = tuning;
        // A variant may exceed the device's limit on workgroups.
        let Ok(tuned_gpu) = gpu.clone().with_tuning(tuning) else { continue };
        let rate = measure_rate(&tuned_gpu, board, &settings, &expected)
            .with_context(|| format!("{tuning:?}"))?;
        let label = if tuning == default { "  default" } else { "" };
        println!("  {rate:9.1}{depth:7}{strip_rows:12}{workgroup_size:16}{label}");
    }
    let variants = [
        ("dead edges", Settings { edges: Edges::Dead, ..settings.clone() }),
        ("B3678/S34678", Settings { rule: "B3678/S34678".parse()?, ..settings.clone() }),
    ];
    for (name, settings) in variants.iter().take_while(|_| Instant::now() < deadline) {
        let rate =
            measure_rate(gpu, board, settings, &step_on_cpu(board, settings, GENERATION_UNIT)?);
        println!("  {:9.1}  default, {name}", rate.context(*name)?);
    }
    if Instant::now() < deadline
        && let Some(plain) = PlainLife::new(gpu, board)
    {
        // It is a hundred times as slow.
        plain.step(2)?;
        compare_boards(&plain.board()?, &step_on_cpu(board, &settings, 2)?)
            .context("the plain shader")?;
        let rate = time_steps(board, 2, |generations| plain.step(generations))?;
        println!("  {rate:9.2}  a plain shader, with one cell an invocation");
    }
    Ok(())
}

fn step_on_cpu(board: &Board, settings: &Settings, generations: u64) -> Result<Board> {
    let mut life = Life::new(board.clone(), settings)?;
    life.step(generations)?;
    Ok(life.into_board()?)
}

fn measure_rate(gpu: &Gpu, board: &Board, settings: &Settings, expected: &Board) -> Result<f64> {
    let mut life = Life::on_gpu(board.clone(), settings, gpu)?;
    life.step(GENERATION_UNIT)?;
    compare_boards(&life.board()?, expected)?;
    time_steps(board, GENERATION_UNIT, |generations| Ok(life.step(generations)?))
}

/// Doubles the generations per run until a run takes [`MIN_RUN_SECONDS`], and returns the median rate.
fn time_steps(
    board: &Board,
    mut generations: u64,
    mut step: impl FnMut(u64) -> Result<()>,
) -> Result<f64> {
    while seconds(|| step(generations))? < MIN_RUN_SECONDS {
        generations *= 2;
    }
    Ok(rate(board, generations, median(|| seconds(|| step(generations)))?))
}
