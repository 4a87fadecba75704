//! What a caller can ask of an import.

use std::fmt;
use std::sync::Arc;

/// How to import an application.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Files and folders to leave out, as paths or globs from the application's folder.
    pub exclude: Vec<String>,
    progress: Option<Arc<Listener>>,
    /// Tests lower it, so that the methods of small applications get summaries too.
    pub(crate) summary_threshold: Option<u64>,
}

type Listener = dyn Fn(&ImportProgress) + Send + Sync;

/// How far an import has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ImportProgress<'a> {
    /// How many ways into the application have been read.
    pub done: usize,
    /// How many have been found so far.
    pub total: usize,
    /// The one that is next.
    pub action: &'a str,
}

impl ImportOptions {
    /// Has `listener` told before each way into the application is read.
    #[must_use]
    pub fn on_progress(self, listener: impl Fn(&ImportProgress) + Send + Sync + 'static) -> Self {
        Self {
            progress: Some(Arc::new(listener)),
            ..self
        }
    }

    pub(super) fn report(&self, progress: &ImportProgress) {
        self.progress.iter().for_each(|listener| listener(progress));
    }
}

impl fmt::Debug for ImportOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ImportOptions")
            .field("exclude", &self.exclude)
            .finish_non_exhaustive()
    }
}
