//! Holds the Rails importer against Rails itself.
//!
//! `tests/rails/conformance` generates an application from each seed and runs it. Whatever a real
//! request did must then be a run of its action in the imported spec. The README there has the
//! rules and the settings.

mod application;
mod arguments;
mod ends;
mod flows;
mod judge;
mod liveness;
mod observed;
mod rails;
mod stores;
mod tally;
mod tests;

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Mutex;
use std::thread;

use crate::interpreter::Budget;
use crate::source::STACK_BYTES;
use rails::Rails;
use tally::Tally;

struct Settings {
    first: u64,
    count: u64,
    budget: Budget,
    keep: Option<PathBuf>,
}

impl Settings {
    fn from_environment() -> Self {
        Self {
            first: variable("COEXEC_RAILS_SEED").unwrap_or(0),
            count: variable("COEXEC_RAILS_COUNT").unwrap_or(30),
            budget: Budget::steps(variable("COEXEC_RAILS_STEPS").unwrap_or(200_000)),
            keep: variable("COEXEC_RAILS_KEEP"),
        }
    }
}

fn variable<T: FromStr>(name: &str) -> Option<T> {
    let text = env::var(name).ok()?;
    let parsed = text.parse().ok();
    Some(parsed.unwrap_or_else(|| panic!("{name} can't be `{text}`")))
}

/// The test harness would hold `eprintln!` back until the end of a long run.
fn say(text: impl std::fmt::Display) {
    writeln!(io::stderr(), "{text}").unwrap();
}

#[test]
fn what_rails_does_is_a_run_of_the_spec() {
    let settings = Settings::from_environment();
    let Some(rails) = Rails::start(settings.first, settings.count) else {
        return;
    };
    let tally = Mutex::new(Tally::default());
    let work = || {
        while let Some((seed, folder)) = rails.next_application() {
            let found = application::examine(seed, &folder, &settings);
            let mut tally = tally.lock().unwrap();
            tally.add(seed, found);
            if tally.applications.is_multiple_of(250) {
                say(format!("{} applications judged", tally.applications));
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, work).unwrap();
        }
    });
    let tally = tally.into_inner().unwrap();
    say(&tally);
    assert_eq!(tally.applications, settings.count, "Ruby stopped early");
    assert_eq!(tally.shortcomings(), [""; 0]);
}
