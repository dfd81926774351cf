//! Loading a script, and adding what it declares to rules.

use crate::declare::{Loading, gai_table};
use crate::error::describe;
use crate::routine::Machine;
use crate::shortcuts::Shortcuts;
use crate::slot::Declaration;
use crate::{Error, Shared, sandbox};
use gai_core::Rules;
use std::fmt;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

const MAX_BYTES: u64 = 4 << 20;
/// Luau's parser recurses up to 1,000 levels deep, which overflows the stacks of some game threads.
const LOADER_STACK_SIZE: usize = 32 << 20;

/// A script that has been run, with all that it declared.
pub struct Script {
    file: String,
    declarations: Vec<Declaration>,
}

impl Script {
    /// Reads a file, and runs it as [`new`](Self::new) does.
    ///
    /// # Errors
    ///
    /// If it cannot be read or is over 4 MB, and as for `new`.
    pub fn read(path: impl AsRef<Path>, shared: &Shared) -> Result<Self, Error> {
        Self::new(&name_of(path.as_ref()), source_of(path.as_ref())?, shared)
    }

    /// Runs a script in a sandbox of its own. `file` is its name in messages.
    ///
    /// # Errors
    ///
    /// If it has a syntax error, fails, passes a limit or declares nothing.
    pub fn new(file: &str, source: impl AsRef<[u8]>, shared: &Shared) -> Result<Self, Error> {
        // Luau shortens a longer name in its messages.
        let file: String = file.chars().take(48).collect();
        let source = source.as_ref();
        let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
        if source.starts_with(b"\xff\xfe") || source.starts_with(b"\xfe\xff") {
            return Err(Error(format!("{file}: it is UTF-16; save it as UTF-8")));
        }
        // Luau would take it for the end of the script, and drop the rest without a word.
        if let Some(at) = source.iter().position(|&byte| byte == 0) {
            let line = source[..at].split(|&byte| byte == b'\n').count();
            return Err(Error(format!("{file}:{line}: there is a NUL byte here; remove it")));
        }
        let loaded = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().name("gai-lua".into());
            let thread = thread.stack_size(LOADER_STACK_SIZE);
            let loader = thread.spawn_scoped(scope, || load(&file, source, shared))?;
            io::Result::Ok(loader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        match loaded.map_err(|error| Error(format!("{file}: no thread can be started: {error}")))? {
            Err(error) => Err(Error(describe(&error, &file))),
            // An editor may have emptied the file before writing it, and reloading that would drop every value.
            Ok(declarations) if declarations.is_empty() => {
                Err(Error(format!("{file}: it declares nothing")))
            }
            Ok(declarations) => Ok(Self { file, declarations }),
        }
    }

    /// Adds the script's values and functions. They run after those that `rules` already has, and
    /// before any that it gets later.
    pub fn add_to(&self, rules: &mut Rules) {
        self.declarations.iter().for_each(|declare| declare(rules));
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Script").field(&self.file).finish()
    }
}

fn load(file: &str, source: &[u8], shared: &Shared) -> mlua::Result<Vec<Declaration>> {
    let lua = sandbox::new(|lua, globals| {
        globals.raw_set("gai", gai_table(lua)?)?;
        shared.add_functions(lua, globals)
    })?;
    lua.set_app_data(Loading { names: shared.names(), ..Loading::default() });
    sandbox::execute(&lua, file, source)?;
    let Loading { names, declarations, routines } =
        lua.remove_app_data().expect("it was put there");

    sandbox::start_loading();
    let guarded = sandbox::seal(
        &lua,
        &routines.iter().map(|routine| routine.function()).collect::<Vec<_>>(),
    )?;
    let machine = Arc::new(Machine {
        shortcuts: Shortcuts::new(&lua, &names)?,
        lua,
        heap: sandbox::Heap::default(),
        function_count: routines.len(),
        step_weight: sandbox::get_step_weight(),
        file: file.into(),
        names,
    });
    routines
        .iter()
        .zip(guarded)
        .for_each(|(routine, guarded)| routine.finish(machine.clone(), guarded));
    Ok(declarations)
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

pub(crate) fn source_of(path: &Path) -> Result<Vec<u8>, Error> {
    let read = || {
        // Opening a pipe might never end.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut source = Vec::new();
        match std::fs::File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut source)? as u64 {
            ..=MAX_BYTES => Ok(source),
            _ => Err(io::Error::other(format!("it is over {} MB", MAX_BYTES >> 20))),
        }
    };
    read().map_err(|error| Error(format!("cannot read {}: {error}", path.display())))
}
