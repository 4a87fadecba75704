//! What becomes of a run's findings: the baseline, the reports and the exit code.

use std::path::PathBuf;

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
    targets: ReportTargets,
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
        let loaded = baseline.map(|path| match rewrite.is_some() && !path.is_file() {
            true => Ok(Baseline::empty(path)),
            false => Baseline::load(path),
        });
        let loaded = loaded.transpose().inspect_err(output::diagnose);
        Ok(loaded.ok().map(|baseline| Self {
            targets,
            baseline,
            rewrite,
            coverage,
        }))
    }

    pub fn publish(&self, mut report: Report, was_interrupted: bool) -> Exit {
        let mut exit = None;
        if let Some(mut baseline) = self.baseline.clone() {
            let is_sound = report.errors.is_empty() && !was_interrupted;
            if let Some(file) = &self.rewrite {
                let path = file.path().display();
                if is_sound {
                    let mut accepted = baseline.clone();
                    accepted.accept(&report, &self.coverage);
                    match file.write(&accepted.to_yaml()) {
                        Ok(()) => {
                            output::note(&format!("wrote the baseline `{path}`"));
                            baseline = accepted;
                        }
                        Err(fatal) => {
                            output::complain(&fatal);
                            exit = Some(Exit::BadInput);
                        }
                    }
                } else {
                    output::note(&format!(
                        "the run is incomplete, so `{path}` is not written"
                    ));
                }
            }
            baseline.apply(&mut report, &self.coverage);
        }
        let exit = exit.unwrap_or(Exit::of(&report));
        (self.targets).write(
            |format| report.render(format),
            || report.render_colored(),
            exit,
        )
    }
}
