//! Rule 21: the tokio forms.

use super::*;

fn clock() -> Engine {
    engine(|rules| drop(rules.on(NPC).define(ANSWER, |c| c.now().as_millis() as i32)))
}

#[tokio::test(start_paused = true)]
async fn rule_21_many_engines_run_as_tasks_on_one_thread_by_its_clock() {
    let intervals = (1..=20).map(|tens| Duration::from_millis(tens * 10));
    let mut runners: Vec<_> =
        intervals.clone().map(|interval| clock().run_as_task(interval)).collect();
    let npc = runners[9].spawn(NPC).id();
    runners[9].sync();
    for expected in [0, 100, 200] {
        assert_eq!(runners[9].next_iteration().await.unwrap().get(npc, ANSWER), Some(expected));
    }
    tokio::time::sleep(Duration::from_millis(805)).await;
    for (runner, interval) in runners.into_iter().zip(intervals) {
        assert_eq!(u128::from(runner.stop().await.iteration()), 1 + 1005 / interval.as_millis());
    }
}

#[tokio::test(start_paused = true)]
async fn rule_21_a_task_pauses_and_waiters_learn_that_it_has_stopped() {
    let ai = clock().run_as_task(SECOND);
    ai.next_iteration().await;
    ai.pause();
    tokio::time::sleep(60 * SECOND).await;
    ai.resume();
    let resumed = ai.next_iteration().await.unwrap();
    assert_eq!((resumed.iteration(), resumed.now()), (2, NO_TIME));

    ai.set_interval(Duration::from_secs(u64::MAX / 4));
    tokio::task::yield_now().await;
    let next = ai.next_iteration();
    drop(ai);
    assert!(next.await.is_none());
}

#[tokio::test]
async fn rule_21_an_iteration_on_a_thread_can_be_awaited() {
    let mut ai = clock().run_in_background(Duration::MAX);
    let seen = ai.sync_and_wait().unwrap().iteration();
    let next = tokio::spawn(ai.next_iteration());
    ai.wake();
    assert!(next.await.unwrap().unwrap().iteration() > seen);
}

#[tokio::test]
async fn rule_21_a_request_to_a_task_can_be_awaited_on_the_same_thread() {
    let directory = tempfile::tempdir().unwrap();
    let mut ai = clock().run_as_task(Duration::MAX);
    let npc = ai.spawn(NPC).id();
    assert!(ai.checkpoint().await.unwrap().contains(npc));
    ai.save(directory.path().join("quick.gai")).await.unwrap();
    assert!(directory.path().join("quick.gai").exists());
}

#[test]
fn rule_21_a_task_whose_runtime_has_gone_is_reported() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let mut ai = {
        let _context = runtime.enter();
        clock().run_as_task(SECOND)
    };
    drop(runtime);
    assert_eq!(only_fault(ai.take_faults()).kind, gai_core::FaultKind::Runner);
    assert!(ai.checkpoint().wait().is_err());
}
