//! Times gai-life beside bgolly and a plain shader. Each argument names a section to run; without
//! any, it runs them all: `memory`, `cpu`, `load`, `engine`, `gpu` and `frame`.
//! `gpu-check` runs only the checks of `gpu`.

mod golly;
mod gpu_check;
mod gpu_sweep;
mod plain_shader;
mod workload;

use anyhow::{Context, Result, ensure};
use gai_life::{Backend, Board, Edges, Gpu, Life, Pattern, Settings, Simd};
use gai_life::{GpuUniverse, Universe, View};
use workload::{median, on_cpu, rate, seconds, soup};

const GENERATIONS: u64 = 1000;

type Section = fn() -> Result<()>;

fn main() -> Result<()> {
    // Memory goes first, as it reads the peak of the whole process.
    let sections: [(&str, Section); 7] = [
        ("memory", memory),
        ("cpu", cpu),
        ("load", load),
        ("engine", engine),
        ("gpu-check", || gpu_check::check_gpu(&Gpu::open()?)),
        ("gpu", gpu),
        ("frame", frame),
    ];
    let requested: Vec<_> = std::env::args().skip(1).collect();
    for name in &requested {
        ensure!(sections.iter().any(|(known, _)| known == name), "there is no section `{name}`");
    }
    let is_selected = |name: &str| match &requested[..] {
        [] => name != "gpu-check",
        names => names.iter().any(|requested| requested == name),
    };
    sections.iter().filter(|(name, _)| is_selected(name)).try_for_each(|(_, section)| section())
}

fn measure(board: &Board, settings: &Settings) -> Result<f64> {
    let time = median(|| {
        let mut life = Life::new(board.clone(), settings)?;
        seconds(|| life.step(GENERATIONS))
    });
    Ok(rate(board, GENERATIONS, time?))
}

fn memory() -> Result<()> {
    let mut life = Life::new(soup(16384, 16384)?, &on_cpu(2))?;
    life.step(32)?;
    std::hint::black_box(life.board()?);
    let status =
        std::fs::read_to_string("/proc/self/status").context("this section needs Linux")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let bits = peak.context("no peak")?.trim().parse::<f64>()? * 8192.0 / f64::from(1 << 28);
    println!(
        "memory: {bits:.2} bits a cell at the peak of making, stepping and reading 16384x16384"
    );
    Ok(())
}

fn cpu() -> Result<()> {
    let board = soup(4096, 4096)?;
    let golly = golly::Soup::new(&board)?;
    golly.check(&board)?;
    let stepping = median(|| Ok(golly.seconds(GENERATIONS)? - golly.seconds(0)?))?;
    let golly = rate(&board, GENERATIONS, stepping);
    let base = measure(&board, &on_cpu(1))?;
    println!(
        "cpu ({:?}): billions of cell updates a second, over {GENERATIONS} generations",
        Simd::default()
    );
    let show = |name: &str, rate: f64| {
        println!(
            "  {name:<38}{rate:9.1}{:9.1}x bgolly{:8.2}x one thread",
            rate / golly,
            rate / base
        );
    };
    show("bgolly, 4096x4096 soup", golly);
    show("4096x4096 soup, one thread", base);
    show("two threads", measure(&board, &on_cpu(2))?);
    show("dead edges", measure(&board, &Settings { edges: Edges::Dead, ..on_cpu(1) })?);
    for simd in Simd::available().into_iter().skip(1) {
        show(&format!("{simd:?}"), measure(&board, &Settings { simd, ..on_cpu(1) })?);
    }
    for rule in ["B36/S23", "B3678/S34678", "B1357/S02468"] {
        show(rule, measure(&board, &Settings { rule: rule.parse()?, ..on_cpu(1) })?);
    }
    for (width, height) in [(16384, 16384), (1001, 997), (200, 150)] {
        let board = soup(width, height)?;
        show(&format!("{width}x{height} soup"), measure(&board, &on_cpu(1))?);
        show("  two threads", measure(&board, &on_cpu(2))?);
    }
    show(
        "a gun on 16384x16384",
        measure(&Pattern::built_in("gosper-gun")?.centred(16384, 16384)?, &on_cpu(1))?,
    );
    Ok(())
}

fn load() -> Result<()> {
    let golly = golly::Soup::new(&soup(5120, 5120)?)?;
    let theirs = median(|| golly.seconds(0))?;
    let ours = median(|| {
        seconds(|| Life::new(Pattern::load(golly.path())?.centred(5120, 5120)?, &on_cpu(1)))
    })?;
    let megabytes = golly.path().metadata()?.len() as f64 / 1e6;
    println!(
        "load: {megabytes:.1} MB of RLE in {ours:.3} s; bgolly {theirs:.3} s; {:.1}x",
        theirs / ours
    );
    Ok(())
}

fn engine() -> Result<()> {
    let settings = Settings { backend: Backend::Engine, ..on_cpu(1) };
    for side in [128, 1024] {
        let mut life = Life::new(Pattern::built_in("glider")?.centred(side, side)?, &settings)?;
        let first = seconds(|| life.step(1))?;
        let later = median(|| seconds(|| life.step(10_000)))? / 10_000.0;
        println!(
            "engine: a glider on {side}x{side}: {:.2} µs a generation, after {:.1} ms for the first",
            later * 1e6,
            first * 1e3
        );
    }
    Ok(())
}

fn gpu() -> Result<()> {
    let deadline = std::time::Instant::now() + gpu_sweep::TIME_LIMIT;
    let gpu = Gpu::open()?;
    gpu_check::check_gpu(&gpu)?;
    gpu_sweep::run_sweep(&gpu, deadline)
}

/// What the window does for a frame, less handing it to the display.
fn frame() -> Result<()> {
    const FRAMES: u32 = 10;
    let gpu = Gpu::open()?;
    for cell_size in [1, 4] {
        let size = (1920 / cell_size, 1080 / cell_size);
        let mut universe = GpuUniverse::new(soup(size.0, size.1)?, &Settings::default(), 0, &gpu)?;
        let view = View::of_board(size, cell_size as f32);
        let mut frame = || {
            universe.draw(&view)?;
            universe.step(1).map(drop)
        };
        let time =
            median(|| seconds(|| (0..FRAMES).try_for_each(|_| frame())))? / f64::from(FRAMES);
        println!(
            "frame: {:.1} ms at 1920x1080 with cells of {cell_size} px ({})",
            time * 1e3,
            gpu.device().adapter_info().name
        );
    }
    Ok(())
}
