//! What becomes of a run's findings: the baseline, the reports and the exit code.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use coexec::findings::Report;
use coexec::{Baseline, Coverage, Format};

use super::destination::Destination;
use super::exit::{Exit, Fatal};
use super::output;
use super::report_targets::{OutputArgs, ReportTargets};

#[derive(Args)]
pub struct ReportArgs {
    #[command(flatten)]
    pub outputs: OutputArgs<ReportFormat>,
    /// Fail only on the findings that this file doesn't list
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Accept the findings of this run, by listing them in this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    pub write_baseline: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Sarif,
    Junit,
    Github,
    Html,
}

impl From<ReportFormat> for Format {
    fn from(format: ReportFormat) -> Self {
        match format {
            ReportFormat::Text => Self::Text,
            ReportFormat::Json => Self::Json,
            ReportFormat::Sarif => Self::Sarif,
            ReportFormat::Junit => Self::Junit,
            ReportFormat::Github => Self::Github,
            ReportFormat::Html => Self::Html,
        }
    }
}

/// The outputs of one run, each known to be writable.
pub struct Publisher {
    pub targets: ReportTargets,
    baseline: Option<Baseline>,
    rewrite: Option<Destination>,
    coverage: Coverage,
}

impl Publisher {
    /// `None` if the baseline is bad, which has then been said.
    pub fn new(
        args: &ReportArgs,
        inputs: &[PathBuf],
        coverage: Coverage,
    ) -> Result<Option<Self>, Fatal> {
        let baseline = args.baseline.as_ref().or(args.write_baseline.as_ref());
        let inputs: Vec<_> = inputs.iter().chain(baseline).cloned().collect();
        let targets = ReportTargets::new(&args.outputs, &inputs)?;
        let rewrite = args.write_baseline.as_deref().map(Destination::new);
        let rewrite = rewrite.transpose()?;
        let loaded = match baseline {
            Some(path) => load(path, rewrite.is_some()).map(Some),
            None => Some(None),
        };
        Ok(loaded.map(|baseline| Self {
            targets,
            baseline,
            rewrite,
            coverage,
        }))
    }

    pub fn publish(&self, mut report: Report, was_interrupted: bool) -> Exit {
        let failure = self.settle(&mut report, was_interrupted);
        let exit = failure.unwrap_or(Exit::of(&report));
        (self.targets).write(
            |format| report.render(format),
            || report.render_colored(),
            exit,
        )
    }

    /// Holds a report against the baseline, once that is rewritten if it is to be. Gives the exit
    /// code if the rewriting fails.
    pub fn settle(&self, report: &mut Report, was_interrupted: bool) -> Option<Exit> {
        let (mut baseline, mut failure) = (self.baseline.clone()?, None);
        if let Some(file) = &self.rewrite {
            let path = file.path().display();
            if was_interrupted || !report.errors.is_empty() {
                output::note(&format!(
                    "the run is incomplete, so `{path}` is not written"
                ));
            } else if let Some(accepted) = self.accept(file, report) {
                output::note(&format!("wrote the baseline `{path}`"));
                baseline = accepted;
            } else {
                failure = Some(Exit::BadInput);
            }
        }
        baseline.apply(report, &self.coverage);
        failure
    }

    /// Reads the file again, as a person or another run may have changed it since this one began.
    fn accept(&self, file: &Destination, report: &Report) -> Option<Baseline> {
        let _lock = file.lock();
        let mut baseline = load(file.path(), true)?;
        baseline.accept(report, &self.coverage);
        let written = file.write(&baseline.to_yaml());
        written.inspect_err(|fatal| output::complain(fatal)).ok()?;
        Some(baseline)
    }
}

/// `None` if it is bad, which has then been said.
fn load(path: &Path, may_be_new: bool) -> Option<Baseline> {
    match may_be_new && !path.is_file() {
        true => Some(Baseline::empty(path)),
        false => Baseline::load(path).inspect_err(output::diagnose).ok(),
    }
}
