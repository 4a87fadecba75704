//! `coexec run`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use coexec::findings::{Agreement, RunReport, TrialVerdict};
use coexec::{Diagnostics, RunOptions, Spec};

use super::args::{Format, duration};
use super::exit::{Exit, Fatal};
use super::{output, selection};

#[derive(Args)]
pub struct RunArgs {
    /// The spec file
    spec: PathBuf,
    /// The action to run
    #[arg(required_unless_present = "counterexample")]
    action: Option<String>,
    /// The store to start from, in YAML or JSON [default: an empty store]
    #[arg(long, value_name = "FILE", conflicts_with = "counterexample")]
    store: Option<PathBuf>,
    /// An argument; may be repeated. Commas separate the members of a set or a list
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = argument)]
    arguments: Vec<(String, String)>,
    /// Replay a counterexample, a check or a report saved from `check --format json`
    #[arg(long, value_name = "FILE")]
    counterexample: Option<PathBuf>,
    /// Replay only this action's counterexamples; may be repeated
    #[arg(long = "action", value_name = "NAME", conflicts_with = "action")]
    actions: Vec<String>,
    /// Replay only this property's counterexamples; may be repeated
    #[arg(long = "property", value_name = "NAME", conflicts_with = "action")]
    properties: Vec<String>,
    /// Make choices and loop orders at random from this seed [default: take the first option]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Also run the loops by coexecution, and say whether that agrees with sequence
    #[arg(long)]
    coexecute: bool,
    /// What to write on standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The time limit for each run and each search: 10, 0.5, 500ms, 2m [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration, allow_negative_numbers = true)]
    timeout: Option<Duration>,
}

pub fn run(args: &RunArgs) -> Result<Exit, Fatal> {
    let spec = match Spec::load(&args.spec) {
        Ok(spec) => spec,
        Err(errors) => return reject(&errors, args.format),
    };
    let found = match &args.counterexample {
        Some(path) => spec.replay(path, &options(args)),
        None => {
            selection::require_known("action", args.action.as_slice(), &spec.action_names())?;
            spec.run(args.action.as_deref().unwrap_or_default(), &options(args))
        }
    };
    match found {
        Ok(report) => output::print(&report.render(args.format.into())).map(|()| exit(&report)),
        Err(errors) => reject(&errors, args.format),
    }
}

fn options(args: &RunArgs) -> RunOptions {
    let mut options = RunOptions::default().coexecute(args.coexecute);
    for (name, value) in &args.arguments {
        options = options.argument(name, value);
    }
    options = args.store.iter().fold(options, RunOptions::store);
    options = (args.action.iter().chain(&args.actions)).fold(options, RunOptions::action);
    options = args.properties.iter().fold(options, RunOptions::property);
    options = args.seed.into_iter().fold(options, RunOptions::seed);
    args.timeout.into_iter().fold(options, RunOptions::timeout)
}

fn reject(errors: &Diagnostics, format: Format) -> Result<Exit, Fatal> {
    output::diagnose(errors);
    if let Format::Json = format {
        let document = serde_json::json!({"version": 1, "runs": [], "errors": errors});
        output::print(&format!("{document:#}\n"))?;
    }
    Ok(Exit::BadInput)
}

fn exit(report: &RunReport) -> Exit {
    let has = |verdict| report.runs.iter().any(|trial| trial.verdict == verdict);
    let mut comparisons = report.runs.iter().flat_map(|trial| &trial.coexecution);
    if has(TrialVerdict::Misfit) {
        Exit::BadInput
    } else if has(TrialVerdict::Breaks) || has(TrialVerdict::StillBreaks) {
        Exit::Finding
    } else if has(TrialVerdict::GaveUp) || comparisons.any(|each| *each == Agreement::GaveUp) {
        Exit::Unknown
    } else {
        Exit::Success
    }
}

fn argument(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected `NAME=VALUE`")?;
    Ok((name.to_owned(), value.to_owned()))
}
