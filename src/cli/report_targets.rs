//! Which reports a run writes, and where.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use coexec::Format;

use super::destination::Destination;
use super::exit::{Exit, Fatal};
use super::output;

/// The formats that one command offers.
pub trait Formats: ValueEnum + Into<Format> + Copy + Send + Sync + 'static {}

impl<F: ValueEnum + Into<Format> + Copy + Send + Sync + 'static> Formats for F {}

#[derive(Args)]
pub struct OutputArgs<F: Formats> {
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    pub format: F,
    /// Write the report to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write a report in FORMAT to FILE, as in sarif=coexec.sarif; may be repeated
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = extra_report::<F>)]
    pub reports: Vec<(F, PathBuf)>,
}

/// The reports of one run, each known to be writable.
pub struct ReportTargets {
    stdout: Option<Format>,
    files: Vec<(Format, Destination)>,
}

impl ReportTargets {
    pub fn new(args: &OutputArgs<impl Formats>, inputs: &[PathBuf]) -> Result<Self, Fatal> {
        let main = (args.format, args.output.clone().unwrap_or("-".into()));
        let mut stdout = None;
        let mut files: Vec<(Format, Destination)> = Vec::new();
        for (format, path) in [&main].into_iter().chain(&args.reports) {
            if path.as_os_str() == "-" {
                if stdout.replace((*format).into()).is_some() {
                    let message = "two reports would go to standard output";
                    return Err(Fatal::new(message.to_owned()));
                }
                continue;
            }
            let file = Destination::for_report(path, inputs)?;
            if files.iter().any(|(_, other)| other.is(path)) {
                return Err(file.refusal("two reports would go there"));
            }
            files.push(((*format).into(), file));
        }
        Ok(Self { stdout, files })
    }

    /// Gives `exit`, unless an output fails. That doesn't cost the others.
    pub fn write(
        &self,
        render: impl Fn(Format) -> String,
        colored: impl FnOnce() -> String,
        mut exit: Exit,
    ) -> Exit {
        // Files first, since a reader of standard output may stall.
        let files = self.files.iter();
        let mut results: Vec<_> =
            (files.map(|(format, file)| file.write(&render(*format)))).collect();
        results.extend(self.stdout.map(|format| match format {
            Format::Text if output::stdout_has_color() => output::print(&colored()),
            _ => output::print(&render(format)),
        }));
        for fatal in results.into_iter().filter_map(Result::err) {
            output::complain(&fatal);
            exit = Exit::BadInput;
        }
        exit
    }
}

fn extra_report<F: Formats>(text: &str) -> Result<(F, PathBuf), String> {
    let pair = text.split_once('=').filter(|(_, path)| !path.is_empty());
    let (format, path) = pair.ok_or("expected `FORMAT=FILE`, as in `sarif=coexec.sarif`")?;
    let format = F::from_str(format, false).map_err(|_| {
        let all = F::value_variants().iter();
        let all = all.filter_map(ValueEnum::to_possible_value);
        let names: Vec<_> = all.map(|each| format!("`{}`", each.get_name())).collect();
        format!("the formats are {}", names.join(", "))
    })?;
    Ok((format, path.into()))
}
