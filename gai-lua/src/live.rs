//! A script's file, reloaded when it is saved.

use crate::script::{name_of, source_of};
use crate::{Error, Script, Shared};
use gai_core::{Engine, Handle, LoadReport, Pending, Rules, Runner};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// A file is taken once it has read the same twice, so that half a save is not.
const LOOK_EVERY: Duration = Duration::from_millis(100);

type Newest = Mutex<Option<Result<Rules, Error>>>;

/// Watches a script's file on a thread of its own, which also compiles each new version.
///
/// It goes by the path and the contents, so it makes no difference how an editor saves.
pub struct LiveScript {
    file: String,
    rules: Rules,
    newest: Arc<Newest>,
    /// A runner's report on the last reload.
    pending: Option<Pending<LoadReport>>,
    /// Dropping this ends the thread.
    _alive: Sender<()>,
}

/// What a [`LiveScript`] can reload: an `Engine`, a `Runner` or a `Handle`.
#[expect(private_bounds, reason = "this seals the trait")]
pub trait Reloadable: TakesRules {}

impl<T: TakesRules> Reloadable for T {}

trait TakesRules {
    /// The report, or the wait for it.
    fn take(
        &mut self,
        rules: &Rules,
    ) -> Result<Result<LoadReport, Pending<LoadReport>>, gai_core::Error>;
}

impl TakesRules for Engine {
    fn take(
        &mut self,
        rules: &Rules,
    ) -> Result<Result<LoadReport, Pending<LoadReport>>, gai_core::Error> {
        self.change_rules(rules).map(Ok)
    }
}

impl TakesRules for Handle {
    fn take(
        &mut self,
        rules: &Rules,
    ) -> Result<Result<LoadReport, Pending<LoadReport>>, gai_core::Error> {
        self.change_rules(rules).map(Err)
    }
}

impl TakesRules for Runner {
    fn take(
        &mut self,
        rules: &Rules,
    ) -> Result<Result<LoadReport, Pending<LoadReport>>, gai_core::Error> {
        Handle::take(self, rules)
    }
}

impl LiveScript {
    /// Loads a script, and starts watching it. `rules` makes the game's whole rules from a version
    /// of the script, by calling [`Script::add_to`] where it belongs.
    ///
    /// # Errors
    ///
    /// As for [`Script::read`], or if no thread can be started.
    pub fn open(
        path: impl Into<PathBuf>,
        shared: Shared,
        rules: impl Fn(&Script) -> Rules + Send + 'static,
    ) -> Result<Self, Error> {
        let path = path.into();
        let path = std::path::absolute(&path).unwrap_or(path);
        let (file, source) = (name_of(&path), source_of(&path)?);
        let compile = {
            let file = file.clone();
            move |source: &[u8]| Script::new(&file, source, &shared).map(|script| rules(&script))
        };
        let (first, newest, (alive, is_alive)) =
            (compile(&source)?, Arc::<Newest>::default(), mpsc::channel());
        let found = newest.clone();
        let watch = move || {
            let is_wanted = || is_alive.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout);
            versions(&path, source, is_wanted, |version| {
                let rules = version.and_then(|source| compile(&source));
                *found.lock().unwrap_or_else(PoisonError::into_inner) = Some(rules);
            });
        };
        let thread = std::thread::Builder::new().name("gai-lua".into()).spawn(watch);
        thread.map_err(|error| Error(format!("{file}: cannot watch it: {error}")))?;
        Ok(Self { file, rules: first, newest, pending: None, _alive: alive })
    }

    /// The rules of the last version that was taken, to build an engine from.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Call this in each frame. If the file has been saved, it gives `ai` the new rules, between
    /// iterations and with every cell's state, and tells once how that went. After an error, the
    /// old rules go on. It never waits for a runner.
    pub fn reload(&mut self, ai: &mut impl Reloadable) -> Option<Result<LoadReport, Error>> {
        let in_file = |error: gai_core::Error| Error(format!("{}: {error}", self.file));
        if let Some(pending) = &mut self.pending {
            let outcome = pending.try_take()?;
            self.pending = None;
            return Some(outcome.map_err(in_file));
        }
        let newest = self.newest.lock().unwrap_or_else(PoisonError::into_inner).take()?;
        let taken = newest.and_then(|rules| {
            let taken = ai.take(&rules).map_err(in_file)?;
            self.rules = rules;
            Ok(taken)
        });
        taken.map(|taken| taken.map_err(|pending| self.pending = Some(pending)).ok()).transpose()
    }
}

impl fmt::Debug for LiveScript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LiveScript").field(&self.file).finish()
    }
}

/// Gives `take` each new state in which the file comes to rest, for as long as `is_wanted`.
fn versions(
    path: &Path,
    first: Vec<u8>,
    is_wanted: impl Fn() -> bool,
    mut take: impl FnMut(Result<Vec<u8>, Error>),
) {
    let (mut taken, mut last) = (Ok(first.clone()), Ok(first));
    while is_wanted() {
        let now = source_of(path);
        if now == last && now != taken {
            taken = now.clone();
            take(now.clone());
        }
        last = now;
    }
}
