//! What `--inspect` means in any demo.

use anyhow::{Context, Result};
use gai_core::{Handle, Inspector};
use std::io::{self, Write};

/// Starts an inspector, and prints its address on a line of its own.
pub fn start(ai: &Handle) -> Result<Inspector> {
    let inspector = ai.inspect().context("cannot start the inspector")?;
    writeln!(io::stdout(), "{inspector}")?;
    Ok(inspector)
}

/// A fault ends a demo, unless a page is there to show it: its edits may well have caused it.
pub fn check_faults(ai: &Handle, inspector: Option<&Inspector>) -> Result<()> {
    let faults = ai.take_faults();
    Ok(if inspector.is_some() { Ok(()) } else { faults }?)
}
