//! Replacing a file whole or not at all.

use std::fs::File;
use std::io;
use std::io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
use std::path::Path;

/// Has `write` fill a new file, which then takes the place of `path`. If anything fails, whatever
/// was there stays, and nothing is left behind. It suits a game's own saves.
///
/// # Errors
///
/// If `write` fails, or the file cannot be made or moved.
pub fn write_whole_file(
    path: impl AsRef<Path>,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    // A link keeps pointing to the file, and the file keeps its permissions.
    let path = path.as_ref().canonicalize().unwrap_or(path.as_ref().into());
    let create = |temporary: &Path| File::create_new(temporary);
    let file = tempfile::Builder::new().make_in(path.with_file_name("."), create)?;
    if let Ok(old) = path.metadata() {
        if !old.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    write(file.as_file())?;
    file.as_file().sync_all()?;
    file.persist(&path).map_err(|failure| failure.error)?;
    // The rename is durable only once the directory is synced. Only Unix can open one for that.
    if cfg!(unix) {
        match File::open(path.with_file_name(".")).and_then(|directory| directory.sync_all()) {
            // The file system cannot sync a directory, or the directory is write-only.
            Err(error) if matches!(error.kind(), InvalidInput | Unsupported | PermissionDenied) => {
            }
            result => result?,
        }
    }
    Ok(())
}
