//! The big bang, and what a universe knows and shows of its cells.

use super::*;

fn plain(beginning: impl Into<Beginning>) -> CpuUniverse {
    CpuUniverse::new(beginning, &Settings::default(), 0).unwrap()
}

fn big_bang(seed: u64, density: f64, width: usize, height: usize) -> BigBang {
    BigBang { soup: Soup::new(seed, density).unwrap(), width, height }
}

/// A pattern by name, or else in RLE.
fn board(pattern: &str) -> Board {
    Pattern::built_in(pattern)
        .or_else(|_| Pattern::parse(pattern.as_bytes()))
        .unwrap()
        .centred(24, 24)
        .unwrap()
}

/// Octagon 2, whose period is 5.
const OCTAGON: &str = "3b2o$2bo2bo$bo4bo$o6bo$o6bo$bo4bo$2bo2bo$3b2o!";

#[test]
fn a_big_bang_follows_its_definition_on_every_back_end() {
    #[cfg(feature = "gpu")]
    let gpu = Gpu::open().inspect_err(|error| skip::without_gpu(error)).ok().map(|_| Backend::Gpu);
    #[cfg(not(feature = "gpu"))]
    let gpu = None;
    let backends = Vec::from_iter([Backend::Cpu, Backend::Engine].into_iter().chain(gpu));
    for (width, height, edges) in
        [(1, 1, Edges::Torus), (20, 20, Edges::Torus), (37, 10, Edges::Torus), (8, 33, Edges::Dead)]
    {
        let bang = big_bang(width as u64, 0.5, width, height);
        let start =
            |backend| Life::new(bang, &Settings { backend, edges, ..Settings::default() }).unwrap();
        let mut lives = Vec::from_iter(backends.iter().copied().map(start));
        let mut expected = Board::new(width, height).unwrap();
        for generation in -2..30 {
            let ticked = naive_step(&expected, Rule::LIFE, edges);
            for (x, y) in (0..width * height).map(|i| (i % width, i / width)) {
                match x.abs_diff(width / 2).max(y.abs_diff(height / 2)) as i64 - generation {
                    2 => expected.set(x, y, bang.soup.get(x, y)),
                    ..=0 => expected.set(x, y, ticked.get(x, y)),
                    _ => {}
                }
            }
            for life in &mut lives {
                assert_eq!(
                    (life.generation(), life.board().unwrap().to_string()),
                    (generation, expected.to_string())
                );
                life.step(1).unwrap();
            }
        }
        let mut at_once = start(Backend::Cpu);
        at_once.step(31).unwrap();
        assert_eq!(at_once.board().unwrap(), expected);
    }
}

#[test]
fn a_horizon_that_is_all_alive_makes_a_symmetric_pattern() {
    let mut life = Life::new(big_bang(0, 1.0, 81, 81), &Settings::default()).unwrap();
    life.step(30).unwrap();
    let board = life.board().unwrap();
    assert!(
        board.population() > 500
            && board.live_cells().all(|Square { x, y }| board.get(y, x) && board.get(80 - x, y))
    );
}

#[test]
fn the_highest_counter_is_the_least_period_and_stops_at_256_less_it() {
    for (pattern, period) in [
        ("block", 1),
        ("blinker", 2),
        ("pulsar", 3),
        ("mazing", 4),
        (OCTAGON, 5),
        ("figure-eight", 8),
        ("pentadecathlon", 15),
    ] {
        let mut universe = plain(board(pattern));
        universe.step(u32::from(MIN_MATCHES) - 1).unwrap();
        assert!(universe.cells().unwrap().iter().all(|cell| cell.period().is_none()));
        for generations in [40, 400] {
            universe.step(generations).unwrap();
            let cells = universe.cells().unwrap();
            assert_eq!(
                cells.iter().map(|cell| cell.period().unwrap()).max(),
                Some(period),
                "{pattern}"
            );
        }
        let empty = universe.cells().unwrap()[0];
        assert_eq!((empty.matches, empty.dead_for), (PERIODS.map(|period| 255 - period + 1), 255));
    }
}

#[test]
fn a_universe_ends_unless_a_glider_or_a_rarer_period_keeps_it_going() {
    let ends = ["block", "blinker", "pulsar", "mazing", "pentadecathlon", "diehard"]
        .map(|name| (name, true));
    for (pattern, ends) in
        ends.into_iter().chain(["glider", "figure-eight", OCTAGON].map(|name| (name, false)))
    {
        assert_eq!(
            plain(board(pattern)).step(400).unwrap().iter().any(|census| census.has_ended),
            ends,
            "{pattern}"
        );
    }
    let empty = plain(big_bang(0, 0.0, 100, 10)).step(60).unwrap();
    assert_eq!(empty.iter().find(|census| census.has_ended).unwrap().generation, 50);
}

#[test]
fn the_watch_finds_the_same_end_as_the_cells_do() {
    let bangs = (0..30).map(|seed| big_bang(seed, 0.4, 30 + seed as usize * 2, 20).into());
    let boards = ["block", "pulsar", "pentadecathlon", OCTAGON, "glider", "!"]
        .map(|pattern| board(pattern).into());
    let ends = bangs.chain(boards).map(|beginning: Beginning| {
        let end =
            plain(beginning.clone()).step(700).unwrap().into_iter().find(|census| census.has_ended);
        let (mut life, mut watch) =
            (Life::new(beginning, &Settings::default()).unwrap(), EndWatch::default());
        let ended = (0..7).any(|_| watch.step(&mut life, 100).unwrap());
        assert_eq!(ended.then(|| life.generation()), end.map(|census| census.generation));
        ended
    });
    assert!(ends.filter(|&ended| ended).count() > 10);
}

#[test]
fn a_newborn_takes_its_parents_hues() {
    let mut universe = plain(board("blinker"));
    let parents = universe.cells().unwrap().into_iter().filter(Cell::is_alive);
    let [x, y] = parents.fold([0.0; 2], |[x, y], cell| [x + cell.hue()[0], y + cell.hue()[1]]);
    universe.step(1).unwrap();
    let newborns =
        Vec::from_iter(universe.cells().unwrap().into_iter().filter(|cell| cell.history == 1));
    assert_eq!(newborns.len(), 2);
    for [a, b] in newborns.iter().map(Cell::hue) {
        assert!((a - x / x.hypot(y)).abs() < 0.001 && (b - y / x.hypot(y)).abs() < 0.001);
    }
}

/// Each cell with its pixel's saturation and brightness.
fn looks(universe: &mut CpuUniverse) -> Vec<(Cell, [u8; 4], f32, f32)> {
    let pixels = universe.picture(&View::of_board((24, 24), 1.0)).unwrap().pixels;
    let look = |(cell, pixel): (Cell, [u8; 4])| {
        let [low, high] = [pixel[..3].iter().min(), pixel[..3].iter().max()]
            .map(|part| f32::from(*part.unwrap()));
        (cell, pixel, 1.0 - low / high, high / 255.0)
    };
    universe.cells().unwrap().into_iter().zip(pixels).map(look).collect()
}

#[test]
fn active_cells_are_saturated_by_their_last_three_states() {
    let mut universe = plain(Soup::new(1, 0.4).unwrap().board(24, 24).unwrap());
    universe.step(6).unwrap();
    let looks = looks(&mut universe);
    for (states, expected) in [(0b001, 0.98), (0b011, 0.71), (0b101, 0.93), (0b111, 0.71)] {
        let (_, _, saturation, brightness) =
            looks.iter().find(|look| look.0.history & 7 == states).unwrap();
        assert!((saturation - expected).abs() < 0.01 && *brightness > 0.9);
    }
}

#[test]
fn common_oscillators_are_dim_and_the_hue_of_each_rarer_one_rotates() {
    for (pattern, period) in
        [("block", 1), ("blinker", 2), ("pulsar", 3), ("mazing", 4), ("pentadecathlon", 15)]
    {
        let mut universe = plain(board(pattern));
        let [before, after] = [300, 60].map(|generations| {
            universe.step(generations).unwrap();
            looks(&mut universe)
                .into_iter()
                .find(|look| look.0.is_alive() && look.0.period() == Some(period))
                .unwrap()
        });
        let moved = (0..3).any(|part| before.1[part].abs_diff(after.1[part]) > 100);
        assert_eq!(
            (moved, after.3 > 0.9, after.3 < 0.5),
            (period > 2, period > 2, period <= 2),
            "{pattern}"
        );
    }
}

#[test]
fn a_trail_fades_over_64_generations_with_a_cubic_ease_out() {
    let mut universe = plain(board("o!"));
    for generation in 1..300 {
        universe.step(1).unwrap();
        let (cell, _, _, brightness) = looks(&mut universe)[11 * 24 + 11];
        let expected = 0.4 * (1.0 - generation.min(64) as f32 / 64.0).powi(3);
        assert!(
            i32::from(cell.dead_for) == generation.min(255)
                && (brightness - expected).abs() < 0.003
        );
    }
}

#[cfg(feature = "gpu")]
#[test]
fn the_gpu_has_the_plain_universes_cells_and_pictures() {
    let Ok(gpu) = Gpu::open().inspect_err(|error| skip::without_gpu(error)) else { return };
    let cases: [(Beginning, &str, Edges); 6] = [
        (big_bang(1, 0.5, 70, 41).into(), "B3/S23", Edges::Torus),
        (big_bang(2, 1.0, 33, 65).into(), "B2/S", Edges::Dead),
        (big_bang(3, 1.0, 1, 2).into(), "B3/S8", Edges::Torus),
        (board("pentadecathlon").into(), "B3/S23", Edges::Dead),
        (board(OCTAGON).into(), "B3/S23", Edges::Torus),
        (board("mazing").into(), "B3/S23", Edges::Torus),
    ];
    for (beginning, rule, edges) in cases {
        let settings = Settings { rule: rule.parse().unwrap(), edges, ..Settings::default() };
        let mut plain = CpuUniverse::new(beginning.clone(), &settings, 7).unwrap();
        let mut fast = GpuUniverse::new(beginning.clone(), &settings, 7, &gpu).unwrap();
        for generations in [0, 1, 12, 60, 300] {
            assert_eq!(fast.step(generations).unwrap(), plain.step(generations).unwrap());
            assert!(
                fast.cells().unwrap() == plain.cells().unwrap(),
                "{beginning:?} {}",
                plain.generation()
            );
            assert_eq!(fast.board().unwrap(), plain.board().unwrap());
            for (layer, cell_size) in Layer::ALL
                .map(|layer| (layer, 1.0))
                .into_iter()
                .chain([0.25, 8.0].map(|size| (Layer::Colour, size)))
            {
                let (live, dead) = (
                    Tone { brightness: 0.9, saturation: 0.8 },
                    Tone { brightness: 0.7, saturation: 0.6 },
                );
                let view =
                    View { pixels: (90, 70), corner: [-3.0, -5.0], cell_size, layer, live, dead };
                let [ours, theirs] = [fast.picture(&view), plain.picture(&view)]
                    .map(|picture| picture.unwrap().pixels.concat());
                assert!(
                    ours.len() == theirs.len()
                        && ours.iter().zip(theirs).all(|(a, b)| a.abs_diff(b) <= 2),
                    "{view:?}"
                );
            }
        }
    }
}
