//! The inspector, over HTTP and in a browser.

mod api;
mod browser;
mod engine;
mod game;
mod guard;
mod http;
mod page;

use std::time::{Duration, Instant};

/// Tries until there is an answer. The limit only keeps a broken test from hanging.
#[track_caller]
fn until<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(answer) = attempt() {
            return answer;
        }
        assert!(began.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
