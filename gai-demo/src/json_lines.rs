//! Writing a trace.

use serde::{Serialize, Serializer};
use std::io::{self, Write};

/// Its errors are those of `out`, so a closed pipe is known for what it is.
pub fn write_line(out: &mut impl Write, line: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, line)?;
    writeln!(out)
}

/// Keeps the entries in their order.
pub fn as_object<S: Serializer>(
    entries: &[(impl Serialize, impl Serialize)],
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_map(entries.iter().map(|(name, values)| (name, values)))
}
