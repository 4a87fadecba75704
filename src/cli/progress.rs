//! What standard error says about a run's pace.

use std::time::Instant;

use coexec::{Progress, SolverUsage};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tracing::level_filters::LevelFilter;

use super::output;

const TEMPLATE: &str = "{elapsed_precise} [{wide_bar}] {pos}/{len} steps";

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
        self.0.update(|state| {
            state.set_len(progress.total() as u64);
            state.set_pos(progress.done() as u64);
        });
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

pub fn print_stats(started: Instant) {
    let SolverUsage { time, queries, .. } = SolverUsage::so_far();
    output::complain(&format_args!(
        "wall time: {:.3} s\ntime in Z3: {:.3} s\nqueries: {queries}",
        started.elapsed().as_secs_f64(),
        time.as_secs_f64(),
    ));
}
