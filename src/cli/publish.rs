//! What becomes of a run's findings: the baseline, the reports and the exit code.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use coexec::findings::Report;
use coexec::{Baseline, Coverage, Format};

use super::destination::Destination;
use super::exit::{Exit, Fatal};
use super::output;

#[derive(Args)]
pub struct ReportArgs {
    /// The form of the report
    #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
    pub format: ReportFormat,
    /// Write the report to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write a report in FORMAT to FILE, as in sarif=coexec.sarif; may be repeated
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = extra_report)]
    pub reports: Vec<(ReportFormat, PathBuf)>,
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
    stdout: Option<Format>,
    files: Vec<(Format, Destination)>,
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
        let main = (args.format, args.output.clone().unwrap_or("-".into()));
        let baseline = args.baseline.as_ref().or(args.write_baseline.as_ref());
        let mut stdout = None;
        let mut files: Vec<(Format, Destination)> = Vec::new();
        for (format, path) in [&main].into_iter().chain(&args.reports) {
            if path.as_os_str() == "-" {
                if stdout.replace(Format::from(*format)).is_some() {
                    let message = "two reports would go to standard output";
                    return Err(Fatal::new(message.to_owned()));
                }
                continue;
            }
            let file = Destination::new(path)?;
            if inputs.iter().chain(baseline).any(|input| file.is(input)) {
                return Err(file.refusal("it is an input of this run"));
            }
            // No report is YAML, and a spec that failed to load doesn't tell what it includes.
            if path.is_file() && has_yaml_name(path) {
                return Err(file.refusal("it may be a spec"));
            }
            if files.iter().any(|(_, other)| other.is(path)) {
                return Err(file.refusal("two reports would go there"));
            }
            files.push(((*format).into(), file));
        }
        let rewrite = args.write_baseline.as_deref().map(Destination::new);
        let rewrite = rewrite.transpose()?;
        let loaded = baseline.map(|path| match rewrite.is_some() && !path.is_file() {
            true => Ok(Baseline::empty(path)),
            false => Baseline::load(path),
        });
        let loaded = loaded.transpose().inspect_err(output::diagnose);
        Ok(loaded.ok().map(|baseline| Self {
            stdout,
            files,
            baseline,
            rewrite,
            coverage,
        }))
    }

    /// One output that fails doesn't cost the others.
    pub fn publish(&self, mut report: Report, was_interrupted: bool) -> Exit {
        let mut results = Vec::new();
        if let Some(mut baseline) = self.baseline.clone() {
            let is_sound = report.errors.is_empty() && !was_interrupted;
            if let Some(file) = &self.rewrite {
                let path = file.path().display();
                if is_sound {
                    let mut accepted = baseline.clone();
                    accepted.accept(&report, &self.coverage);
                    results.push(file.write(&accepted.to_yaml()).map(|()| {
                        output::note(&format!("wrote the baseline `{path}`"));
                        baseline = accepted;
                    }));
                } else {
                    output::note(&format!(
                        "the run is incomplete, so `{path}` is not written"
                    ));
                }
            }
            baseline.apply(&mut report, &self.coverage);
        }
        // Files first, since a reader of standard output may stall.
        for (format, file) in &self.files {
            results.push(file.write(&report.render(*format)));
        }
        results.extend(self.stdout.map(|format| match format {
            Format::Text if output::stdout_has_color() => output::print(&report.render_colored()),
            _ => output::print(&report.render(format)),
        }));
        let mut exit = Exit::of(&report);
        for fatal in results.into_iter().filter_map(Result::err) {
            output::complain(&fatal);
            exit = Exit::BadInput;
        }
        exit
    }
}

fn has_yaml_name(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    extension == "yaml" || extension == "yml"
}

fn extra_report(text: &str) -> Result<(ReportFormat, PathBuf), String> {
    let pair = text.split_once('=').filter(|(_, path)| !path.is_empty());
    let (format, path) = pair.ok_or("expected `FORMAT=FILE`, as in `sarif=coexec.sarif`")?;
    let format = ReportFormat::from_str(format, false).map_err(|_| {
        let all = ReportFormat::value_variants().iter();
        let all = all.filter_map(ValueEnum::to_possible_value);
        let names: Vec<_> = all.map(|each| format!("`{}`", each.get_name())).collect();
        format!("the formats are {}", names.join(", "))
    })?;
    Ok((format, path.into()))
}
