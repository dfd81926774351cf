//! Every back end against the naive stepper.

use super::*;
use proptest::prelude::*;
use std::num::NonZeroUsize;

/// Widths on both sides of a byte, a word, each vector, a GPU strip, and one and two tiles.
const WIDTHS: [usize; 15] = [2, 8, 16, 32, 64, 96, 128, 192, 224, 240, 256, 480, 992, 1008, 1984];
/// Heights on both sides of the margins, of slabs, and of one and more bands.
const HEIGHTS: [usize; 10] = [2, 8, 16, 32, 48, 64, 128, 256, 512, 1024];

#[derive(Clone, Debug)]
pub enum Action {
    Step(u64),
    Flips,
    /// A random patch near a point, which is given in sixteenths of the board.
    Draw {
        at: (usize, usize),
        seed: u64,
    },
}

#[derive(Clone, Debug)]
pub struct Case {
    pub board: Board,
    pub settings: Settings,
    pub actions: Vec<Action>,
}

pub fn case(most_cells: usize) -> impl Strategy<Value = Case> {
    let near = |sides: &'static [usize]| {
        (prop::sample::select(sides), 0..3_usize).prop_map(|(side, off)| side + off - 1)
    };
    let size = (near(&WIDTHS), near(&HEIGHTS)).prop_map(move |(width, height)| {
        (
            width,
            if width * height <= most_cells {
                height
            } else {
                (most_cells / width).min(height % 40 + 1)
            },
        )
    });
    let rule = prop_oneof![2 => Just(Rule::LIFE), 1 => "B[1-8]{0,4}/S[0-8]{0,5}".prop_map(|rule| rule.parse().unwrap())];
    let action = prop_oneof![
        3 => prop::sample::select(&[0, 1, 2, 7, 8, 9, 16, 17, 33][..]).prop_map(Action::Step),
        1 => Just(Action::Flips),
        2 => ((0..=16_usize, 0..=16_usize), any::<u64>()).prop_map(|(at, seed)| Action::Draw { at, seed }),
    ];
    let density = prop::sample::select(&[0.0, 0.02, 0.4, 0.4, 1.0][..]);
    (
        size,
        any::<u64>(),
        density,
        rule,
        any::<bool>(),
        1..4_usize,
        prop::collection::vec(action, 1..6),
    )
        .prop_map(|((width, height), seed, density, rule, dead, threads, actions)| Case {
            board: Soup::new(seed, density).unwrap().board(width, height).unwrap(),
            settings: Settings {
                rule,
                edges: if dead { Edges::Dead } else { Edges::Torus },
                backend: Backend::Cpu,
                threads: NonZeroUsize::new(threads),
                ..Settings::default()
            },
            actions,
        })
}

impl Case {
    pub fn start(&self, change: impl FnOnce(&mut Settings)) -> Life {
        let mut settings = self.settings.clone();
        change(&mut settings);
        Life::new(self.board.clone(), &settings).unwrap()
    }

    pub fn check(&self, mut lives: Vec<Life>) {
        let step = |board: &Board| naive_step(board, self.settings.rule, self.settings.edges);
        let (mut expected, width, height) =
            (self.board.clone(), self.board.width(), self.board.height());
        for action in &self.actions {
            match *action {
                Action::Step(generations) => {
                    (0..generations).for_each(|_| expected = step(&expected));
                    lives.iter_mut().for_each(|life| life.step(generations).unwrap());
                }
                Action::Flips => {
                    let next = step(&expected);
                    let squares =
                        (0..height).flat_map(|y| (0..width).map(move |x| Square { x, y }));
                    let flips = Vec::from_iter(
                        squares.filter(|s| next.get(s.x, s.y) != expected.get(s.x, s.y)),
                    );
                    lives
                        .iter_mut()
                        .for_each(|life| assert!(life.step_flips().unwrap() == flips, "{life:?}"));
                    expected = next;
                }
                Action::Draw { at, seed } => {
                    let soup = Soup::new(seed, 0.5).unwrap();
                    let (left, top) = (
                        (at.0 * width / 16).saturating_sub(4),
                        (at.1 * height / 16).saturating_sub(4),
                    );
                    // Each square comes twice, and some are off the board.
                    let cells = (0..128)
                        .map(|i| (Square { x: left + i % 8, y: top + i / 8 % 8 }, soup.get(i, 0)));
                    cells.clone().for_each(|(Square { x, y }, alive)| expected.set(x, y, alive));
                    lives.iter_mut().for_each(|life| life.set_cells(cells.clone()).unwrap());
                }
            }
            lives.iter().for_each(|life| {
                assert!(life.board().unwrap() == expected, "{life:?} after {action:?}")
            });
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_cpu_agrees_at_every_simd_level(case in case(140_000)) {
        case.check(Simd::available().into_iter().map(|simd| case.start(|settings| settings.simd = simd)).collect());
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_engine_agrees(case in case(2000)) {
        case.check(vec![case.start(|settings| settings.backend = Backend::Engine)]);
    }
}

/// Gliders cross the borders of tiles that had settled, and the torus's edges, while a pulsar, whose
/// period divides no pass, and blinkers keep their phase through passes of any length.
#[test]
fn skipping_settled_tiles_changes_nothing() {
    let (width, height) = (4003, 1301);
    let mut board = Board::new(width, height).unwrap();
    let mut small = Vec::new();
    let places = [
        ("glider", 960, 300),
        ("glider", 3980, 1280),
        ("pulsar", 2500, 650),
        ("blinker", 3000, 975),
        ("spaceship", 2020, 1100),
    ];
    for (name, left, top) in places {
        // The pattern starts in the middle of a torus of its own, which it never crosses.
        let own = built_in(name, 200, 200);
        let place = move |Square { x, y }| {
            ((left + x + width - 100) % width, (top + y + height - 100) % height)
        };
        own.live_cells().map(place).for_each(|(x, y)| board.set(x, y, true));
        small.push((own, place));
    }
    let settings =
        Settings { backend: Backend::Cpu, threads: NonZeroUsize::new(2), ..Settings::default() };
    let mut life = Life::new(board, &settings).unwrap();
    for generations in [48, 1, 32, 2, 4, 3, 3, 6, 64, 5] {
        life.step(generations).unwrap();
        let mut expected = Board::new(width, height).unwrap();
        for (own, place) in &mut small {
            (0..generations).for_each(|_| *own = naive_step(own, Rule::LIFE, Edges::Torus));
            own.live_cells().map(*place).for_each(|(x, y)| expected.set(x, y, true));
        }
        assert!(life.board().unwrap() == expected, "{life:?}");
    }
}

#[test]
fn a_board_that_has_settled_takes_any_number_of_generations() {
    let mut life = Life::new(built_in("blinker", 100, 100), &Settings::default()).unwrap();
    life.step(u64::MAX).unwrap();
    assert_eq!(
        life.board().unwrap(),
        naive_step(&built_in("blinker", 100, 100), Rule::LIFE, Edges::Torus)
    );
}

#[test]
fn a_soup_has_its_density_and_depends_only_on_position() {
    for density in [0.0, 0.1, 0.37, 0.5, 1.0] {
        let soup = Soup::new(3, density).unwrap();
        let (large, small) = (soup.board(1000, 500).unwrap(), soup.board(70, 9).unwrap());
        assert!((large.population() as f64 / 500_000.0 - density).abs() < 0.003);
        assert!(
            (0..630)
                .map(|i| (i % 70, i / 70))
                .all(|(x, y)| [large.get(x, y), soup.get(x, y)] == [small.get(x, y); 2])
        );
    }
}
