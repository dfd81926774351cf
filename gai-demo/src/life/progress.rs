//! Stepping in stretches, with a bar in a terminal and lines elsewhere.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, Write};
use std::time::{Duration, Instant};

/// A run shows its progress once it has taken this long.
const QUIET_START: Duration = Duration::from_secs(1);
/// Where no bar can be drawn, progress is a line this often.
const LINE_EVERY: Duration = Duration::from_secs(5);
/// Back ends are fastest in multiples of their passes, and `auto` needs this many to time them.
const LEAST_STRETCH: u64 = 128;

/// Has `step` go from generation `first` to `last`, or until it returns false. Returns the time taken.
pub fn show(first: i64, last: i64, mut step: impl FnMut(u64) -> Result<bool>) -> Result<Duration> {
    let style = ProgressStyle::with_template(
        "{wide_bar} {human_pos} of {human_len} generations, {eta} left",
    )?;
    let total = last.abs_diff(first);
    let bar = ProgressBar::new(total).with_style(style);
    let (started, mut next_line) = (Instant::now(), LINE_EVERY);
    let (mut done, mut stretch) = (0, LEAST_STRETCH);
    while done < total {
        let (before, now) = (started.elapsed(), stretch.min(total - done));
        if !step(now)? {
            break;
        }
        let elapsed = started.elapsed();
        done += now;
        stretch = if elapsed - before < QUIET_START / 10 {
            stretch.saturating_mul(2)
        } else {
            (stretch / 2).max(LEAST_STRETCH)
        };
        if bar.is_hidden() && elapsed > next_line {
            next_line = elapsed + LINE_EVERY;
            let _ = writeln!(io::stderr(), "{done} of {total} generations");
        } else if elapsed > QUIET_START {
            bar.set_position(done);
        }
    }
    let elapsed = started.elapsed();
    bar.finish_and_clear();
    Ok(elapsed)
}
