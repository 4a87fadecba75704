//! Measures the built program against its targets, and prints a Markdown table.
//!
//! `cargo bench --bench targets -- --help` lists the flags. Run it on an idle machine.

mod applications;
mod generated;
mod program;
mod scale;
mod small;
mod verdicts;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use program::Program;
use scale::Scale;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// Measures coexec against its targets. Exits 1 if one is missed.
#[derive(Parser)]
#[command(name = "targets")]
struct Args {
    /// A folder with app_60.yaml and app_600.yaml, in which just the `buggy_` actions are wrong
    /// [default: generated ones]
    #[arg(long, value_name = "DIR")]
    scale: Option<PathBuf>,
    /// The `coexec` of the release that ratios are against
    #[arg(long, value_name = "FILE")]
    release: Option<PathBuf>,
    /// A folder of Rails applications, or of their specs
    #[arg(long, value_name = "DIR")]
    apps: Option<PathBuf>,
    /// A folder of hard specs
    #[arg(long, value_name = "DIR")]
    random: Option<PathBuf>,
    /// The specs for `compare` and `seeds`
    #[arg(long, value_name = "DIR", default_value = "specs")]
    specs: PathBuf,
    /// Only this row; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<Target>,
    /// The time limit for `compare`
    #[arg(long, value_name = "TIME", default_value = "2")]
    timeout: String,
    /// How long `compare` samples each application
    #[arg(long, value_name = "TIME", default_value = "90")]
    sample: String,
    /// Where `compare` draws its plot
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Cargo passes this to a benchmark, and not to a test
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Target {
    Verdicts,
    Time,
    Memory,
    Shortcuts,
    Jobs,
    Cache,
    Overhead,
    Release,
    Startup,
    Stress,
    Applications,
    Unknowns,
    Compare,
    Sampled,
    Seeds,
}

struct Measured {
    value: String,
    is_met: bool,
}

impl Target {
    /// What is measured, and what it should come to.
    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::Verdicts => (
                "verdicts on `app_60` and `app_600`",
                "all right, no `unknown`",
            ),
            Self::Time => ("time, `app_600` against `app_60`", "at most 15×"),
            Self::Memory => (
                "peak memory, `app_600` against `app_60`",
                "at most 15×, under 1 GiB",
            ),
            Self::Shortcuts => ("`app_60` against `--no-shortcuts`", "at least 10× faster"),
            Self::Jobs => ("`app_600`, two jobs against one", "at least 1.7× faster"),
            Self::Cache => ("`app_600`, with a warm cache", "at least 10× faster"),
            Self::Overhead => ("time outside Z3 on `app_600`", "at most 25%"),
            Self::Release => ("`app_600` against the release", "at least 4× faster"),
            Self::Startup => ("`forum.yaml` against the release", "at least 2× faster"),
            Self::Stress => (
                "ten loops in a row; an enum of 500 values",
                "decided in under 2 s",
            ),
            Self::Applications => (
                "applications in under 60 s and 1 GiB, with at most 1% `unknown`, and in 5 s after a change",
                "all",
            ),
            Self::Unknowns => ("`unknown` on the random specs, at 3 s", "at most 2%"),
            Self::Compare => ("`unknown` for coexecution on coexecutable loops", "none"),
            Self::Sampled => (
                "`unknown` for coexecution on the applications",
                "at most 2%, and on none more than the sequential model",
            ),
            Self::Seeds => ("verdicts under five seeds", "identical"),
        }
    }

    /// `None` if its input was not given.
    fn measure(self, args: &Args, scale: &Scale, scratch: &Path) -> Option<Fallible<Measured>> {
        let (specs, plot): (&Path, _) = (&args.specs, args.plot.as_deref());
        let release = args.release.as_deref().map(Program);
        Some(match self {
            Self::Verdicts => scale.verdicts(),
            Self::Time => scale.time(),
            Self::Memory => scale.memory(),
            Self::Shortcuts => scale.shortcuts(),
            Self::Jobs => scale.jobs(),
            Self::Cache => scale.cache(),
            Self::Overhead => scale.overhead(),
            Self::Release => scale.against(release?),
            Self::Startup => small::startup(specs, release?),
            Self::Stress => small::stress(scratch),
            Self::Applications => applications::measure(args.apps.as_deref()?, scratch),
            Self::Unknowns => verdicts::unknowns(args.random.as_deref()?),
            Self::Compare => verdicts::compare(specs, &args.timeout, plot),
            Self::Sampled => {
                applications::compare(args.apps.as_deref()?, scratch, &args.timeout, &args.sample)
            }
            Self::Seeds => verdicts::seeds(specs),
        })
    }
}

fn main() -> Fallible<ExitCode> {
    // `cargo test --all-targets` starts this too, with flags of its own.
    if !std::env::args().any(|arg| arg == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let args = Args::parse();
    let scratch = tempfile::tempdir()?;
    let scale = match &args.scale {
        Some(folder) => Scale::new(folder),
        None => Scale::generated(scratch.path())?,
    };
    let mut exit = ExitCode::SUCCESS;
    println!("| Measure | Measured | Target | Result |\n|---|---|---|---|");
    let all = Target::value_variants().iter();
    for target in all.filter(|target| args.only.is_empty() || args.only.contains(target)) {
        let (value, result) = match target.measure(&args, &scale, scratch.path()) {
            None => ("its input was not given".to_owned(), "skipped"),
            Some(Ok(Measured { value, is_met })) => (value, if is_met { "pass" } else { "fail" }),
            Some(Err(error)) => (format!("error: {error}").replace(['\n', '|'], " "), "fail"),
        };
        if result == "fail" {
            exit = ExitCode::FAILURE;
        }
        let (measure, goal) = target.wording();
        println!("| {measure} | {value} | {goal} | {result} |");
    }
    Ok(exit)
}
