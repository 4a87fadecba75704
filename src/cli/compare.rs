//! `coexec compare`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use coexec::findings::Comparison;
use coexec::{Format, Options};

use super::args::duration;
use super::destination::Destination;
use super::exit::{Exit, Fatal};
use super::{load, output};

#[derive(Args)]
#[command(after_help = "Exit codes: 0 all was measured, whatever the verdicts, \
    1 two models contradict each other, 2 bad input or usage.")]
pub struct CompareArgs {
    /// Spec files, and folders to search for .yaml and .yml files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What to write on standard output
    #[arg(long, value_enum, default_value_t = Layout::Table)]
    format: Layout,
    /// Draw a scatter plot and a cactus plot in this SVG file
    #[arg(long, value_name = "FILE", value_parser = svg_path)]
    plot: Option<PathBuf>,
    /// The time limit for each run of each model: 10, 0.5, 500ms, 2m [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration, allow_negative_numbers = true)]
    timeout: Option<Duration>,
    /// Run each model this many times, and report the median
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=1000))]
    repeat: u32,
    /// Also unroll to each number of iterations from 1 to K; 0 for none
    #[arg(long, value_name = "K", default_value_t = 4, value_parser = value_parser!(u32).range(0..=64))]
    unroll: u32,
    /// Only this action; may be repeated
    #[arg(long = "action", value_name = "NAME")]
    actions: Vec<String>,
    /// Only this property; may be repeated
    #[arg(long = "property", value_name = "NAME")]
    properties: Vec<String>,
    /// Measure a random sample of each spec's checks, and start none after this time
    #[arg(long, value_name = "TIME", value_parser = duration, allow_negative_numbers = true)]
    sample: Option<Duration>,
    /// Seed for Z3's heuristics, and for the sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Layout {
    #[value(alias = "text")]
    Table,
    Csv,
    Json,
}

pub fn run(args: &CompareArgs) -> Result<Exit, Fatal> {
    if args.plot.as_deref().is_some_and(|it| it.as_os_str() == "-") {
        let message = "the table and the plot would both go to standard output";
        return Err(Fatal::new(message.to_owned()));
    }
    let loaded = load::specs(&args.paths, &args.actions, &args.properties)?;
    let plot = (args.plot.as_deref()).map(|path| Destination::for_report(path, &loaded.files));
    let plot = plot.transpose()?;
    let mut comparison = Comparison::default();
    comparison.errors = loaded.errors;
    let options = options(args);
    for (_, spec) in &loaded.specs {
        let measured = spec.compare(&options, args.repeat, args.unroll);
        let rows = load::accept(&mut comparison.errors, measured).unwrap_or_default();
        comparison.rows.extend(rows);
    }
    let is_filtered = !args.actions.is_empty() || !args.properties.is_empty();
    if is_filtered && comparison.rows.is_empty() && comparison.errors.is_empty() {
        return Err(Fatal::new("no loop can affect a selected check".to_owned()));
    }
    output::print(&match args.format {
        Layout::Table => comparison.render(Format::Text),
        Layout::Json => comparison.render(Format::Json),
        Layout::Csv => comparison.to_csv(),
    })?;
    let exit = conclude(&comparison);
    if let Some(plot) = plot {
        plot.write(&comparison.to_svg())?;
    }
    Ok(exit)
}

fn options(args: &CompareArgs) -> Options {
    let mut options = Options::default().seed(args.seed);
    options = args.actions.iter().fold(options, Options::action);
    options = args.properties.iter().fold(options, Options::property);
    options = args.sample.into_iter().fold(options, Options::sample);
    args.timeout.into_iter().fold(options, Options::timeout)
}

/// Reports each contradiction, and chooses the exit code.
fn conclude(comparison: &Comparison) -> Exit {
    let mut exit = Exit::Success;
    for row in &comparison.rows {
        if let Some(contradiction) = &row.contradiction {
            let message = format!(
                "the models contradict each other on `{}` for `{}` at {}: {contradiction}",
                row.property, row.action, row.location
            );
            let help = "this is a bug in coexec; trust the counterexample, and report the spec";
            output::complain(&Fatal::new(message).help(help.to_owned()));
            exit = Exit::Finding;
        }
    }
    if comparison.errors.is_empty() {
        exit
    } else {
        Exit::BadInput
    }
}

/// Refuses early what would overwrite a spec, or fail after a long run.
fn svg_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = Path::new(text);
    if !path
        .extension()
        .is_some_and(|found| found.eq_ignore_ascii_case("svg"))
    {
        return Err("expected a name that ends in `.svg`");
    }
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() && !folder.is_dir() => {
            Err("its folder doesn't exist")
        }
        _ => Ok(path.to_owned()),
    }
}
