//! `coexec boundary`.

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use coexec::findings::{BoundaryReport, Report, Scope};
use coexec::{BoundaryOptions, Diagnostic, Diagnostics, Format, Options, Spec};

use super::args::duration;
use super::exit::{Exit, Fatal};
use super::interrupt::{self, Trap};
use super::report_targets::{OutputArgs, ReportTargets};
use super::{load, selection};

/// How often to look for a signal.
const TICK: Duration = Duration::from_millis(50);

#[derive(Args)]
#[command(
    after_help = "Exit codes: 0 every action is bounded, 1 the change spreads, \
    2 bad input or usage, 3 an action is unknown and nothing spreads, 130 interrupted."
)]
pub struct BoundaryArgs {
    /// The spec before the change
    old: PathBuf,
    /// The spec after it
    new: PathBuf,
    /// Put this type inside the boundary, besides those that changed; may be repeated
    #[arg(long, value_name = "TYPE")]
    affected: Vec<String>,
    /// The most calls that a client of the affected types makes in the search [default: 6]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=64))]
    depth: Option<u32>,
    /// Invariants that relate the two versions' affected parts
    #[arg(long, value_name = "FILE")]
    coupling: Option<PathBuf>,
    /// The time limit for each action and each search: 10, 0.5, 500ms, 2m [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration, allow_negative_numbers = true)]
    timeout: Option<Duration>,
    /// Only this action; may be repeated
    #[arg(long = "action", value_name = "NAME")]
    actions: Vec<String>,
    #[command(flatten)]
    outputs: OutputArgs<BoundaryFormat>,
}

#[derive(Clone, Copy, ValueEnum)]
enum BoundaryFormat {
    Text,
    Json,
    Sarif,
    Junit,
}

impl From<BoundaryFormat> for Format {
    fn from(format: BoundaryFormat) -> Self {
        match format {
            BoundaryFormat::Text => Self::Text,
            BoundaryFormat::Json => Self::Json,
            BoundaryFormat::Sarif => Self::Sarif,
            BoundaryFormat::Junit => Self::Junit,
        }
    }
}

pub fn run(args: &BoundaryArgs) -> Result<Exit, Fatal> {
    let mut errors = Vec::new();
    let specs = [&args.old, &args.new].map(|path| load::accept(&mut errors, Spec::load(path)));
    let named = [&args.old, &args.new].into_iter().chain(&args.coupling);
    let named = named.flat_map(|path| load::with_includes(path));
    let origins = specs.iter().flatten().flat_map(Spec::origin_files);
    let inputs: Vec<_> = named.chain(origins).collect();
    let targets = ReportTargets::new(&args.outputs, &inputs)?;
    let [Some(old), Some(new)] = &specs else {
        return Ok(reject(&targets, errors));
    };
    let shared = &old.action_names() & &new.action_names();
    selection::require_known("action of both versions", &args.actions, &shared)?;
    let write = |report: &BoundaryReport| {
        targets.write(
            |format| report.render(format),
            || report.render_colored(),
            exit(report),
        )
    };
    let compared = compare([old, new], &options(args), |so_far| {
        write(so_far);
        interrupt::exit_with_notice()
    });
    Ok(match load::accept(&mut errors, compared) {
        Some(report) => write(&report),
        None => reject(&targets, errors),
    })
}

/// On Ctrl-C, it gives `interrupted` the report so far.
fn compare(
    [old, new]: [&Spec; 2],
    options: &BoundaryOptions,
    interrupted: impl Fn(&BoundaryReport),
) -> Result<BoundaryReport, Diagnostics> {
    let (trap, (sender, reports)) = (Trap::set(), mpsc::channel());
    thread::scope(|scope| {
        let watch = move |so_far: &BoundaryReport| drop(sender.send(so_far.clone()));
        let work = scope.spawn(|| old.boundary_with(new, options, watch));
        let mut latest = None;
        loop {
            match reports.recv_timeout(TICK) {
                Ok(so_far) => latest = Some(so_far),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if trap.is_sprung()
                && let Some(so_far) = reports.try_iter().last().or(latest.take())
            {
                interrupted(&so_far);
            }
        }
        work.join().unwrap_or_else(|cause| resume_unwind(cause))
    })
}

fn options(args: &BoundaryArgs) -> BoundaryOptions {
    let mut limits = (args.actions.iter()).fold(Options::default(), Options::action);
    limits = args.timeout.into_iter().fold(limits, Options::timeout);
    let mut options = BoundaryOptions::default().options(limits);
    options = args
        .affected
        .iter()
        .fold(options, BoundaryOptions::affected);
    options = args
        .coupling
        .iter()
        .fold(options, BoundaryOptions::coupling);
    args.depth.into_iter().fold(options, BoundaryOptions::depth)
}

/// Replaces each report, so that CI doesn't read the last run's.
fn reject(targets: &ReportTargets, errors: Vec<Diagnostic>) -> Exit {
    let mut report = Report::new(Scope::Check, Vec::new());
    report.errors = errors;
    let render = |format| match format {
        Format::Text => String::new(),
        Format::Json => {
            let document =
                serde_json::json!({"version": 1, "actions": [], "errors": report.errors});
            format!("{document:#}\n")
        }
        _ => report.render(format),
    };
    targets.write(render, String::new, Exit::BadInput)
}

fn exit(report: &BoundaryReport) -> Exit {
    if report.spreads() {
        Exit::Finding
    } else if report.has_unknown() {
        Exit::Unknown
    } else {
        Exit::Success
    }
}
