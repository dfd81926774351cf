//! What can go wrong.

/// Why something was refused, or failed. Each message names the culprit.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A rule, a pattern or a setting is malformed or not supported.
    #[error("{0}")]
    Invalid(String),
    /// Something is beyond a stated limit, or there is not enough memory for it.
    #[error("{0}")]
    TooLarge(String),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// There is no GPU, or it was lost, or it ran out of memory.
    #[error("{0}")]
    Gpu(String),
}

/// Text from a file, short and harmless enough to show.
pub(crate) fn quote(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    let more = if start.len() < text.len() { "..." } else { "" };
    format!("`{}{more}`", start.replace(char::is_control, "\u{fffd}"))
}
