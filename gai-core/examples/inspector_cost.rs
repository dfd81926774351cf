//! Measures what the inspector costs a game that steps a crowd itself, and how long the page waits
//! for its list and its map. Run it with `--release --features inspect`.

use gai_core::prelude::*;
use std::error::Error;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

const GUARD: CellType = CellType::new("guard");
const POS: Input<Vec2> = Input::new("pos");
const HEALTH: Input<u32> = Input::new("health");
const FAR: Derived<bool> = Derived::new("far");
const SHOOT: Output<bool> = Output::new("shoot");

const FRAME: Duration = Duration::from_millis(16);
const FRAMES: usize = 250;

fn main() -> Result<(), Box<dyn Error>> {
    [10_000, 100_000].into_iter().try_for_each(measure)
}

fn measure(count: usize) -> Result<(), Box<dyn Error>> {
    println!("{count} cells");
    let mut rules = Rules::new();
    (rules.on(GUARD).value(POS, Vec2::ZERO).value(HEALTH, 100))
        .define(FAR, |guard| guard.get(POS).length() > 200.0)
        .define(SHOOT, |guard| !guard.get(FAR) && guard.get(HEALTH) >= 30);
    let mut engine = rules.build()?;
    let cells: Vec<_> = (0..count).map(|_| engine.spawn(GUARD).id()).collect();
    report("step, no inspector", play(&mut engine, &cells)?);

    let inspector = engine.inspect()?;
    let port = inspector.port();
    report("step, no page open", play(&mut engine, &cells)?);

    let (cell, why) =
        (format!("cell?cell={}", cells[0]), format!("why?cell={}&name=shoot", cells[0]));
    // What the page asks for with the map up, and the pause after each, in milliseconds.
    let polls = [("status", 250), ("cells", 700), ("map", 300), (&cell, 250), (&why, 500)];
    thread::scope(|scope| {
        let game = scope.spawn(|| play(&mut engine, &cells));
        for (route, pause) in polls {
            scope.spawn(move || {
                let end = Instant::now() + FRAME * FRAMES as u32;
                while Instant::now() < end && fetch(port, route).is_ok() {
                    thread::sleep(Duration::from_millis(pause));
                }
            });
        }
        game.join()
            .expect("the game does not panic")
            .map(|times| report("step, a page polling", times))
    })?;

    let _ai = engine.run_in_background(Duration::from_millis(100));
    for route in ["cells", "cells?q=shoot=true", "map"] {
        let answers = (0..20).map(|_| fetch(port, route)).collect::<io::Result<Vec<_>>>()?;
        report(
            &format!("{route}, {} KB", answers[0].1 / 1000),
            answers.iter().map(|answer| answer.0).collect(),
        );
    }
    Ok(())
}

/// Moves every cell in every frame, and returns how long each step took.
fn play(engine: &mut Engine, cells: &[CellId]) -> Result<Vec<Duration>, gai_core::Faults> {
    let frame = |frame| {
        let place = |n: usize| Vec2::new((n % 400 + frame % 2) as f32, (n / 400) as f32);
        engine.set_many(POS, cells.iter().enumerate().map(|(n, &cell)| (cell, place(n))));
        let began = Instant::now();
        engine.step(FRAME)?;
        let took = began.elapsed();
        thread::sleep(FRAME);
        Ok(took)
    };
    (0..FRAMES).map(frame).collect()
}

/// How long the answer took, and its size.
fn fetch(port: u16, route: &str) -> io::Result<(Duration, usize)> {
    let (began, mut answer) = (Instant::now(), Vec::new());
    let mut stream = TcpStream::connect(("127.0.0.1", port))?;
    let request =
        format!("GET /api/{route} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nConnection: close\r\n\r\n");
    stream.write_all(request.as_bytes())?;
    stream.read_to_end(&mut answer)?;
    Ok((began.elapsed(), answer.len()))
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let (median, high) = (times[times.len() / 2], times[(times.len() - 1) * 99 / 100]);
    println!("  {what:28} median {median:>9.2?}   99th percentile {high:>9.2?}");
}
