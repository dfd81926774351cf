//! Saying that a test was skipped, or failing where it must not be.

use std::fmt::Display;
use std::io::Write;

/// Writes past the test harness, which would hide what a passing test prints.
pub fn say(reason: impl Display) {
    let thread = std::thread::current();
    let line = format!("\nskipped in {}: {reason}\n", thread.name().unwrap_or("a test"));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// Skips, unless the environment variable `required` is set.
pub fn without(required: &str, reason: impl Display) {
    assert!(std::env::var_os(required).is_none(), "{required} is set, but {reason}");
    say(reason);
}

pub fn without_gpu(reason: impl Display) {
    without("GAI_REQUIRE_GPU", reason);
}
