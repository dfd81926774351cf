//! `life render`: the window's picture, without a window.

use super::job::{DEFAULT_SIZE, Job, Outcome, check_folder, saving};
use super::{picture_file, progress};
use anyhow::{Result, anyhow};
use clap::{Args, value_parser};
use gai_life::{Backend, CpuUniverse, Gpu, GpuUniverse, Life, Universe, View};
use std::path::PathBuf;
use std::time::{Duration, Instant};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    job: Job,
    /// The picture to write: .png for the last generation, or .gif for a loop that leads up to it
    #[arg(long, value_name = "FILE", default_value = "life.png")]
    output: PathBuf,
    /// The side of a cell [default: up to 16, for a picture about 1024 across]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u16).range(1..=256))]
    cell_size: Option<u16>,
    /// The most frames that a GIF has
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u16).range(1..))]
    frames: u16,
    /// The generations from one frame of a GIF to the next
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..))]
    every: u16,
}

pub fn render(options: &Options) -> Result<()> {
    let Options { job, output, .. } = options;
    let is_gif = match output.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "gif" || extension == "png" => extension == "gif",
        _ => return saving(output, Err(anyhow!("the name must end in .png or .gif"))),
    };
    saving(output, check_folder(output))?;
    let plan = job.start.plan(None, 0)?;
    let (settings, beginning) = (job.settings(&plan), plan.begin(DEFAULT_SIZE)?);
    let (width, height) = beginning.size();
    let cell_size =
        options.cell_size.map_or((1024 / width.max(height).max(1)).clamp(1, 16), usize::from);
    let view = View::of_board((width, height), cell_size as f32);
    view.check()?;

    let gpu = match settings.backend {
        Backend::Gpu => Some(Gpu::open()?),
        Backend::Auto => Gpu::open_hardware(),
        Backend::Cpu | Backend::Engine => None,
    };
    let on_gpu =
        gpu.as_ref().map(|gpu| GpuUniverse::new(beginning.clone(), &settings, plan.seed, gpu));
    let (mut universe, backend): (Box<dyn Universe>, _) = match (on_gpu, settings.backend) {
        (Some(Ok(universe)), _) => (Box::new(universe), Backend::Gpu),
        (Some(Err(error)), Backend::Gpu) => return Err(error.into()),
        (_, backend) => (
            Box::new(CpuUniverse::new(beginning.clone(), &settings, plan.seed)?),
            if backend == Backend::Auto { Backend::Cpu } else { backend },
        ),
    };
    // A GIF leads up to the end, so that has to be known first.
    let (last, has_ended) = if job.until_end {
        job.step(Life::new(beginning, &settings)?).map(|end| (end.generation, end.has_ended))?
    } else {
        (job.last_generation(universe.generation())?, false)
    };

    let mut film = Film { universe: &mut *universe, view, stepping: Duration::ZERO };
    if is_gif {
        let record =
            |add: &mut dyn FnMut(_) -> _| film.record(last, options.frames, options.every, add);
        saving(output, picture_file::save_gif(output, record))?;
    } else {
        film.record(last, 1, 1, &mut |picture| {
            saving(output, picture_file::save_png(output, &picture))
        })?;
    }
    let (stepping, board) = (film.stepping, universe.board()?);
    let adapter_name = gpu.filter(|_| backend == Backend::Gpu).map(|gpu| gpu.adapter_name());
    let outcome = Outcome { board, generation: last, backend, adapter_name, stepping, has_ended };
    job.report(settings.rule, &outcome)
}

struct Film<'a> {
    universe: &'a mut dyn Universe,
    view: View,
    stepping: Duration,
}

impl Film<'_> {
    /// Steps to generation `last`, and gives `add` up to `frames` pictures, of which that is the last.
    fn record(
        &mut self,
        last: i64,
        frames: u16,
        every: u16,
        add: &mut dyn FnMut(gai_life::Picture) -> Result<()>,
    ) -> Result<()> {
        let first = self.universe.generation();
        let frames = (0..i64::from(frames)).rev().map(|back| last - back * i64::from(every));
        let mut frames = frames.filter(|&generation| generation >= first).peekable();
        let mut advance = |generations: u64| {
            let goal = self.universe.generation().saturating_add_unsigned(generations);
            while let Some(frame) = frames.next_if(|&frame| frame <= goal) {
                self.step_to(frame)?;
                add(self.universe.picture(&self.view)?)?;
            }
            self.step_to(goal).map(|()| true)
        };
        advance(0)?;
        progress::show(first, last, advance).map(drop)
    }

    fn step_to(&mut self, generation: i64) -> Result<()> {
        let started = Instant::now();
        self.universe.step(u32::try_from(generation - self.universe.generation())?)?;
        self.stepping += started.elapsed();
        Ok(())
    }
}
