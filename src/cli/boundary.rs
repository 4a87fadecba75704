//! `coexec boundary`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use coexec::findings::{BoundaryReport, Report, Scope};
use coexec::{BoundaryOptions, Diagnostic, Format, Options, Spec};

use super::args::duration;
use super::exit::{Exit, Fatal};
use super::outlets::{Outlets, OutputArgs};
use super::{load, selection};

#[derive(Args)]
#[command(
    after_help = "Exit codes: 0 every action is bounded, 1 the change spreads, \
    2 bad input or usage, 3 an action is unknown and nothing spreads."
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
    let included = specs.iter().flatten().flat_map(Spec::files);
    let inputs: Vec<_> = named.cloned().chain(included).collect();
    let outlets = Outlets::new(&args.outputs, &inputs)?;
    let [Some(old), Some(new)] = &specs else {
        return Ok(reject(&outlets, errors));
    };
    let shared = &old.action_names() & &new.action_names();
    selection::require_known("action of both versions", &args.actions, &shared)?;
    let Some(report) = load::accept(&mut errors, old.boundary(new, &options(args))) else {
        return Ok(reject(&outlets, errors));
    };
    let render = |format| report.render(format);
    Ok(outlets.write(render, || report.render_colored(), exit(&report)))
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
fn reject(outlets: &Outlets, errors: Vec<Diagnostic>) -> Exit {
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
    outlets.write(render, String::new, Exit::BadInput)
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
