//! Runs the benchmarks that are named on the command line, or all of them.

mod big_rules;
mod fort;
mod lifecycle;
mod memory;
mod nearby;
mod paths;
mod runner;
mod saves;
mod steady;
mod tactics;
mod timing;

use std::process::ExitCode;

const ALL: &[(&str, fn())] = &[
    ("threads", steady::threads),
    ("idle", steady::idle),
    ("memory", memory::footprint),
    ("churn", memory::churn),
    ("runner", runner::run),
    ("spawning", lifecycle::spawning),
    ("timers", lifecycle::timers),
    ("paths", paths::run),
    ("nearby", nearby::run),
    ("checkpoints", saves::checkpoints),
    ("saves", saves::saves),
    ("names", saves::names),
    ("claims", tactics::claims),
    ("groups", tactics::groups),
    ("rules", big_rules::run),
];

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let names: Vec<_> = ALL.iter().map(|(name, _)| *name).collect();
    if wanted.iter().any(|name| !names.contains(&name.as_str())) {
        eprintln!("usage: wide [NAME]...\nnames: {}", names.join(", "));
        return ExitCode::from(2);
    }
    for (name, run) in
        ALL.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|one| one == name))
    {
        println!("{name}");
        run();
    }
    ExitCode::SUCCESS
}
