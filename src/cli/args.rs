//! The commands and their flags.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};
use coexec::{Approach, Shard};

/// Proves that the actions on a data store keep its invariants, or shows a small run that
/// breaks one.
#[derive(Parser)]
#[command(name = "coexec")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Log progress on standard error; repeat for more, or set RUST_LOG
    #[arg(short, long, global = true, action = ArgAction::Count, display_order = 100)]
    pub verbose: u8,
    /// When to colour text on the standard streams
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value_t,
        display_order = 100
    )]
    pub color: clap::ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find the ways in which a Rails application can break its data
    #[command(after_help = "Exit codes: 0 nothing to act on, 1 there are findings, \
        2 bad input or usage, 3 something is unknown and there is no finding, \
        130 interrupted.")]
    Scan(super::scan::ScanArgs),
    /// Prove each property for each action, or show a run that breaks it
    #[command(after_help = "Exit codes: 0 all is proved, 1 something is violated, \
        2 bad input or usage, 3 something is unknown and nothing is violated, \
        130 interrupted.")]
    Check {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        checks: Checks,
        /// Check again whenever a spec, a file that it includes or the baseline changes
        #[arg(long, conflicts_with = "write_baseline")]
        watch: bool,
    },
    /// Decide which loops are coexecutable, and show how the others interfere
    #[command(after_help = "Exit codes: 0 all are coexecutable, 1 one interferes, \
        2 bad input or usage, 3 one is unknown and none interferes, 130 interrupted.")]
    Loops {
        #[command(flatten)]
        common: Common,
    },
    /// Run one action on a store and show the delta, or replay saved counterexamples
    #[command(
        after_help = "Exit codes: 0 nothing breaks or fails unexpectedly, 1 something does, \
        2 bad input or usage, 3 a search gave up."
    )]
    Run(super::run::RunArgs),
    /// Show that a change to a spec stays inside the types that it affects
    Boundary(super::boundary::BoundaryArgs),
    /// Measure coexecution against the sequential model and unrolling
    Compare(super::compare::CompareArgs),
    /// Write a spec from the source of an application
    #[command(subcommand)]
    Import(super::import::Framework),
    /// Write a small spec to start from, or in a Rails application its coexec.yaml
    Init(super::start::InitArgs),
    /// Print a JSON Schema of the spec language, for editors
    Schema,
    /// Print a completion script for a shell
    Completions(super::start::CompletionsArgs),
}

#[derive(Args)]
pub struct Common {
    /// Spec files, and folders to search for .yaml and .yml files
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reports: super::publish::ReportArgs,
    /// The time limit for each check and each loop: 10, 0.5, 500ms, 2m [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration, allow_negative_numbers = true)]
    pub timeout: Option<Duration>,
    /// The time limit for the whole run, after which the rest is unknown
    #[arg(long, value_name = "TIME", value_parser = duration, allow_negative_numbers = true)]
    pub budget: Option<Duration>,
    /// Keep verdicts in DIR, and don't solve an unchanged check again
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// Only this action; may be repeated
    #[arg(long = "action", value_name = "NAME")]
    pub actions: Vec<String>,
    /// Seed for Z3's heuristics; another may decide an unknown
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u32,
    /// Write each solver query as SMT-LIB, in a subfolder of DIR for each spec
    #[arg(long, value_name = "DIR")]
    pub emit_smt: Option<PathBuf>,
    /// How many checks to run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = jobs, allow_negative_numbers = true)]
    pub jobs: Option<NonZeroUsize>,
    /// Only the I-th of N even parts of the work, as in 2/5
    #[arg(long, value_name = "I/N", allow_hyphen_values = true)]
    pub shard: Option<Shard>,
    /// Give every rule to every action and every query; far slower, for cross-checks
    #[arg(long)]
    pub no_shortcuts: bool,
    /// Print the wall time, the time in Z3 and the number of queries on standard error
    #[arg(long)]
    pub stats: bool,
}

#[derive(Args, Default)]
pub struct Checks {
    /// Only this property; may be repeated
    #[arg(long = "property", value_name = "NAME")]
    pub properties: Vec<String>,
    /// Also list the properties that an action can't affect
    #[arg(long)]
    pub all: bool,
    /// How to model loops
    #[arg(long, value_enum, default_value_t)]
    model: LoopModel,
    /// With `--model unroll`, the most iterations of a loop, and rows of a type
    #[arg(long, value_name = "K", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=64))]
    unroll: u32,
}

impl Checks {
    pub fn approach(&self) -> Approach {
        match self.model {
            LoopModel::Auto => Approach::Auto,
            LoopModel::Coexecution => Approach::Coexecution,
            LoopModel::Sequential => Approach::Sequential,
            LoopModel::Unroll => Approach::Unroll(self.unroll),
        }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum LoopModel {
    /// The best that is sound for each loop
    #[default]
    Auto,
    /// Coexecution alone; unknown where a loop interferes
    Coexecution,
    /// An order on the iterations, and a store between each two
    Sequential,
    /// A few iterations, which can refute but never prove
    Unroll,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl From<Format> for coexec::Format {
    fn from(format: Format) -> Self {
        match format {
            Format::Text => Self::Text,
            Format::Json => Self::Json,
        }
    }
}

fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().or(Err("expected a whole number, 1 or more"))
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [
        ("ms", 0.001),
        ("s", 1.0),
        ("m", 60.0),
        ("min", 60.0),
        ("h", 3600.0),
    ];
    let (number, seconds) = units
        .into_iter()
        .find_map(|(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)))
        .unwrap_or((text, 1.0));
    let number = number.trim().parse::<f64>().ok().filter(|n| n.is_finite());
    let number = number.ok_or("expected seconds, or a number with `ms`, `s`, `m` or `h`")?;
    if number <= 0.0 {
        return Err("a timeout must be more than zero");
    }
    Ok(Duration::try_from_secs_f64(number * seconds).unwrap_or(Duration::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_is_seconds_unless_it_has_a_unit() {
        for (text, millis) in [("3", 3000), ("0.25", 250), ("500ms", 500), ("1.5m", 90_000)] {
            assert_eq!(duration(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        for text in ["", "s", "0", "-1", "nan", "inf", "3 days"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
