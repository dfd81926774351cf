//! What is known about the built-in patterns.

use super::*;

fn start(name: &str, side: usize) -> Life {
    Life::new(built_in(name, side, side), &Settings::default()).unwrap()
}

fn after(life: &mut Life, generations: u64) -> Board {
    life.step(generations).unwrap();
    life.board().unwrap()
}

#[test]
fn oscillators_have_their_periods() {
    let periods = [
        ("block", 1),
        ("beehive", 1),
        ("blinker", 2),
        ("toad", 2),
        ("beacon", 2),
        ("pulsar", 3),
        ("mazing", 4),
        ("figure-eight", 8),
        ("Pentadecathlon", 15),
    ];
    for (name, period) in periods {
        let mut life = start(name, 40);
        assert_eq!(
            (1..=20).find(|_| after(&mut life, 1) == built_in(name, 40, 40)),
            Some(period),
            "{name}"
        );
    }
}

#[test]
fn spaceships_go_round_the_torus_at_their_speeds() {
    for (name, generations_a_cell) in [("glider", 4), ("spaceship", 2)] {
        let mut life = start(name, 22);
        assert_eq!(
            (1..=100).find(|_| after(&mut life, 1) == built_in(name, 22, 22)),
            Some(22 * generations_a_cell)
        );
    }
}

#[test]
fn the_guns_first_glider_comes_at_15_and_then_one_every_30() {
    let gliders = |board: &Board| {
        // Five cells with nothing else within one cell of their box, that move on as a glider does.
        let corners = (0..120).flat_map(|y| (0..120).map(move |x| (x, y)));
        let is_glider = |&(left, top): &(usize, usize)| {
            let cells = Vec::from_iter(
                (0..25).map(|i| (i % 5, i / 5)).filter(|&(x, y)| board.get(left + x, top + y)),
            );
            if cells.len() != 5
                || !cells.iter().all(|&(x, y)| (1..4).contains(&x) && (1..4).contains(&y))
            {
                return false;
            }
            let [mut alone, mut moved] = [(); 2].map(|()| Board::new(9, 9).unwrap());
            for &(x, y) in &cells {
                alone.set(x + 1, y + 1, true);
                moved.set(x + 2, y + 2, true);
            }
            (0..4).fold(alone, |board, _| naive_step(&board, Rule::LIFE, Edges::Dead)) == moved
        };
        corners.filter(is_glider).count()
    };
    let mut life = start("Gosper glider gun", 128);
    let counts = Vec::from_iter((1..=110).map(|_| gliders(&after(&mut life, 1))));
    let arrivals =
        [1, 2, 3, 4].map(|count| counts.iter().position(|&found| found >= count).unwrap() + 1);
    assert_eq!(arrivals, [15, 45, 75, 105]);
}

#[test]
fn methuselahs_end_as_they_are_known_to() {
    let mut pentomino = start("R-pentomino", 700);
    assert_eq!(
        [1102, 1, 1, 1].map(|generations| after(&mut pentomino, generations).population()),
        [118, 116, 116, 116]
    );
    assert_eq!(after(&mut start("acorn", 3000), 5206).population(), 633);
    let mut diehard = start("diehard", 64);
    assert_eq!(
        [129, 1].map(|generations| after(&mut diehard, generations).population() > 0),
        [true, false]
    );
}
