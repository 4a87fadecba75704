//! What standard error says about a run's pace.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use coexec::{ImportOptions, ImportProgress, Progress, SolverUsage};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tracing::level_filters::LevelFilter;

use super::output;

const TEMPLATE: &str = "{elapsed_precise} [{wide_bar}] {pos}/{len} steps";
const BETWEEN_LINES: Duration = Duration::from_secs(5);

/// Draws only on a terminal, and only where no log shares it.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let target = match LevelFilter::current() {
            LevelFilter::OFF => ProgressDrawTarget::stderr(),
            _ => ProgressDrawTarget::hidden(),
        };
        let style = ProgressStyle::with_template(TEMPLATE);
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(ProgressBar::with_draw_target(None, target).with_style(style.progress_chars("=> ")))
    }

    pub fn show(&self, progress: &Progress) {
        self.set(progress.done(), progress.total());
    }

    fn set(&self, done: usize, total: usize) {
        self.0.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

/// A bar on a terminal, and elsewhere a line now and then, so that a log shows a long import going on.
struct ImportPace {
    bar: Bar,
    last_line: Mutex<Instant>,
}

impl ImportPace {
    fn new() -> Self {
        Self {
            bar: Bar::new(),
            last_line: Mutex::new(Instant::now()),
        }
    }

    fn show(&self, progress: &ImportProgress) {
        self.bar.set(progress.done, progress.total);
        if self.bar.0.is_hidden()
            && let Ok(mut last) = self.last_line.lock()
            && last.elapsed() >= BETWEEN_LINES
        {
            *last = Instant::now();
            output::note(&format!(
                "read {} of {} actions",
                progress.done, progress.total
            ));
        }
    }
}

/// Shows the pace of an import that leaves out these paths.
pub fn while_importing<T>(excluded: &[String], import: impl FnOnce(&ImportOptions) -> T) -> T {
    let pace = Arc::new(ImportPace::new());
    let listener = Arc::clone(&pace);
    let mut options = ImportOptions::default().on_progress(move |progress| listener.show(progress));
    options.exclude = excluded.to_vec();
    let imported = import(&options);
    pace.bar.clear();
    imported
}

pub fn print_stats(started: Instant) {
    let SolverUsage { time, queries, .. } = SolverUsage::so_far();
    output::complain(&format_args!(
        "wall time: {:.3} s\ntime in Z3: {:.3} s\nqueries: {queries}",
        started.elapsed().as_secs_f64(),
        time.as_secs_f64(),
    ));
}
