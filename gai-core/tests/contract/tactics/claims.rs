use super::*;
use proptest::prelude::*;

const SPOT: Claim<u8> = Claim::new("spot");
const BIDS: Input<Vec<Bid<u8>>> = Input::new("bids");

/// Spots under 10 hold one cell, and the others a tenth of their number.
fn capacity(spot: &u8) -> usize {
    usize::from(spot / 10).max(1)
}

fn market() -> Engine {
    engine(|rules| {
        rules.capacity(SPOT, capacity).on([NPC, PLAYER]).value(BIDS, vec![]);
        rules.on(NPC).claim(SPOT, |c| c.get(BIDS));
        rules.on(PLAYER).claim(SPOT, |c| c.get(BIDS));
        rules.on(NPC).define(ANSWER, |c| c.get(SPOT).map_or(-1, i32::from));
    })
}

fn bids(spots: &[u8]) -> Vec<Bid<u8>> {
    spots.iter().map(|&spot| spot.into()).collect()
}

/// Steps, and gives what a later function saw of each cell's claim.
fn seen<const N: usize>(engine: &mut Engine, cells: [CellId; N]) -> [i32; N] {
    step(engine);
    cells.map(|cell| engine.get(cell, ANSWER).unwrap_or(-2))
}

#[test]
fn the_loser_gets_its_next_choice_at_once_and_the_holder_keeps_a_tie() {
    let mut engine = market();
    let cells @ [a, b, c] = spawn(&mut engine);
    engine.set_many(BIDS, [(b, bids(&[1, 2])), (c, bids(&[1, 2]))]);
    assert_eq!(seen(&mut engine, cells), [-1, 1, 2]);
    engine.set(a, BIDS, bids(&[1, 2, 3]));
    assert_eq!(seen(&mut engine, cells), [3, 1, 2]);
    engine.set(a, BIDS, vec![Bid::new(1).priority(0.5)]);
    assert_eq!(seen(&mut engine, cells), [1, -1, 2]);
    engine.set(a, BIDS, vec![Bid::new(1).priority(f32::NAN)]);
    assert_eq!(seen(&mut engine, cells), [-1, 1, 2]);
    assert_eq!(step(&mut engine), []);
}

#[test]
fn a_claim_is_released_when_not_asked_for_and_on_removal() {
    let mut engine = market();
    let cells @ [a, b, _] = [(); 3].map(|()| engine.spawn(NPC).with(BIDS, bids(&[1, 2])).id());
    assert_eq!(seen(&mut engine, cells), [1, 2, -1]);
    engine.set(a, BIDS, vec![]);
    assert_eq!(seen(&mut engine, cells), [-1, 1, 2]);
    engine.remove(b);
    assert_eq!(seen(&mut engine, cells), [-1, -2, 1]);
}

#[test]
fn a_claim_expires_and_others_get_their_turn() {
    let mut engine = market();
    let turn = vec![Bid::new(1).for_time(SECOND)];
    let a = engine.spawn(NPC).with(BIDS, vec![turn[0].clone().priority(9.0)]).id();
    let b = engine.spawn(NPC).with(BIDS, turn).id();
    let holders: Vec<_> = (0..6).map(|_| seen(&mut engine, [a, b])).collect();
    assert_eq!(holders, [[1, -1], [1, -1], [-1, 1], [-1, 1], [1, -1], [1, -1]]);
    assert_eq!(engine.deadline(a, SPOT), Some(6 * SECOND));
}

#[test]
fn claims_that_expire_go_round_everyone() {
    let mut engine = market();
    let cells =
        [(); 5].map(|()| engine.spawn(NPC).with(BIDS, vec![Bid::new(1).for_time(SECOND)]).id());
    let holders =
        (0..20).map(|_| seen(&mut engine, cells).iter().position(|&spot| spot == 1).unwrap());
    assert_eq!(holders.collect::<Vec<_>>(), [0, 0, 1, 1, 2, 2, 3, 3, 4, 4].repeat(2));
}

#[test]
fn a_sticky_claim_stays_while_it_is_listed() {
    let mut engine = market();
    let [npc] = spawn(&mut engine);
    let held = [[1, 2], [2, 1], [2, 3]].map(|spots| {
        engine.set(npc, BIDS, spots.map(|spot| Bid::new(spot).sticky()).into());
        seen(&mut engine, [npc])
    });
    assert_eq!(held, [[1], [1], [2]]);
}

#[test]
fn a_capacity_without_a_claim_is_a_mistake() {
    let error = Rules::new().capacity(SPOT, capacity).build().unwrap_err();
    assert_eq!(error.to_string(), "`spot` has a capacity, but no cell type has it");
}

type Wishes = Vec<(u8, i8)>;

fn wishes() -> impl Strategy<Value = Wishes> {
    prop::collection::vec((prop::sample::select(vec![1, 2, 3, 4, 20, 30]), -1..2_i8), 0..5)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn nothing_is_over_capacity_and_nobody_has_a_better_case_than_a_holder(
        frames in prop::collection::vec(prop::collection::vec((0..12_usize, prop::option::weighted(0.9, wishes())), 0..6), 1..12),
    ) {
        let mut engine = market();
        let new = |engine: &mut Engine, i: usize| (engine.spawn([NPC, PLAYER][i % 2]).id(), Wishes::new());
        let mut cells: Vec<_> = (0..12).map(|i| new(&mut engine, i)).collect();
        for edits in frames {
            for (i, wishes) in edits {
                if let Some(wishes) = wishes {
                    let bids = wishes.iter().map(|&(spot, priority)| Bid::new(spot).priority(priority.into()));
                    engine.set(cells[i].0, BIDS, bids.collect());
                    cells[i].1 = wishes;
                } else {
                    engine.remove(cells[i].0);
                    cells[i] = new(&mut engine, i);
                }
            }
            let held = |engine: &Engine| cells.iter().map(|(cell, _)| engine.get(*cell, SPOT).unwrap()).collect::<Vec<_>>();
            let before = held(&engine);
            step(&mut engine);
            let after = held(&engine);
            let case = |i: usize, spot: u8| {
                let wish = cells[i].1.iter().find(|wish| wish.0 == spot).expect("it holds what it asked for");
                (wish.1, before[i] == Some(spot), std::cmp::Reverse(cells[i].0))
            };
            for i in 0..12 {
                let holders = |spot| (0..12).filter(|&j| after[j] == Some(spot)).map(|j| case(j, spot)).collect::<Vec<_>>();
                prop_assert!(after[i].is_none_or(|spot| holders(spot).len() <= capacity(&spot)));
                for &(better, _) in cells[i].1.iter().take_while(|wish| Some(wish.0) != after[i]) {
                    prop_assert_eq!(holders(better).len(), capacity(&better));
                    prop_assert!(holders(better).iter().all(|&holder| holder > case(i, better)));
                }
            }
        }
    }
}
