//! `coexec scan`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use coexec::findings::{Report, Scope};
use coexec::{Diagnostics, Scan, ScanReport};

use super::args::{Checks, Common, duration};
use super::destination::Destination;
use super::exit::{Exit, Fatal};
use super::publish::Publisher;
use super::{decide, load, output, progress, selection, watch};

#[derive(Args)]
#[command(
    mut_arg("paths", |it| it
        .required(false)
        .num_args(0..=1)
        .action(clap::ArgAction::Set)
        .default_value(".")
        .value_name("APP_DIR")
        .help("The folder that holds app/ and db/")),
    mut_arg("all", |it| it
        .help("Also show what nothing reaches, what has low confidence and what was not read")),
)]
pub struct ScanArgs {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    checks: Checks,
    /// Leave out a file or a folder, as a path or a glob from the application's folder
    #[arg(long, value_name = "PATH")]
    exclude: Vec<String>,
    /// Write a failing Rails test for each finding into DIR
    #[arg(long, value_name = "DIR")]
    reproduce: Option<PathBuf>,
    /// The time limit for proving fixes, after the checks
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "30s")]
    fix_budget: Duration,
    /// Don't look for fixes
    #[arg(long, conflicts_with = "fix_budget")]
    no_fixes: bool,
    /// Scan again whenever the code, the rules or the baseline change
    #[arg(long, conflicts_with_all = ["write_baseline", "reproduce"])]
    watch: bool,
}

impl ScanArgs {
    fn app(&self) -> &Path {
        self.common
            .paths
            .first()
            .map_or(Path::new("."), PathBuf::as_path)
    }
}

pub fn run(args: &ScanArgs) -> Result<Exit, Fatal> {
    let (started, common, checks) = (Instant::now(), &args.common, &args.checks);
    let inputs = || Scan::inputs(args.app(), &args.exclude);
    if args.watch {
        return watch::run(common, inputs);
    }
    decide::make_cache(common)?;
    let files = inputs()
        .into_iter()
        .flat_map(|it| match it.ends_with(Scan::RULES) {
            true => load::with_includes(&it),
            false => vec![it],
        });
    let coverage = decide::coverage(common, checks);
    let Some(publisher) = Publisher::new(&common.reports, &Vec::from_iter(files), coverage)? else {
        return Ok(Exit::BadInput);
    };
    let write = |found: &ScanReport, exit| {
        (publisher.targets).write(
            |format| found.render(format),
            || found.render_colored(),
            exit,
        )
    };
    let scan = match read(args.app(), &args.exclude, &common.actions) {
        Ok(scan) => scan,
        Err(errors) => {
            output::diagnose(&errors);
            let found =
                ScanReport::failed(args.app().display().to_string(), Vec::from_iter(errors));
            return Ok(write(&found, Exit::BadInput));
        }
    };
    selection::require_known("action", &common.actions, &scan.spec().action_names())?;
    if !checks.properties.is_empty() {
        selection::require_known(
            "property",
            &checks.properties,
            &scan.spec().property_names(),
        )?;
    }
    let options = decide::options(common, checks).all(false);
    let batch = decide::batch(
        Scope::Check,
        common,
        [(args.app(), scan.spec(), options.clone())],
        started,
    );
    decide::require_a_check(&batch, checks)?;
    Ok(decide::conclude(&batch, |verdicts, was_interrupted| {
        let mut report = Report::new(Scope::Check, Vec::new());
        for each in verdicts {
            report
                .specs
                .extend(load::accept(&mut report.errors, each).map(|it| scan.gather(it)));
        }
        let mut failure = publisher.settle(&mut report, was_interrupted);
        let mut found = scan.interpret(&report, &options, checks.all);
        if !args.no_fixes && !was_interrupted {
            let left = common.budget.map(|it| it.saturating_sub(started.elapsed()));
            let allowed = left.unwrap_or(Duration::MAX).min(args.fix_budget);
            scan.mend(&mut found, &report, &options, allowed);
        }
        if let Some(Err(fatal)) = args
            .reproduce
            .as_ref()
            .map(|it| save_tests(it, &scan.tests(&found)))
        {
            output::complain(&fatal);
            failure = Some(Exit::BadInput);
        }
        let exit = write(&found, failure.unwrap_or(Exit::of_scan(&found)));
        if common.stats {
            progress::print_stats(started);
        }
        exit
    }))
}

pub fn read(app: &Path, exclude: &[String], named: &[String]) -> Result<Scan, Diagnostics> {
    progress::while_importing(exclude, |options| Scan::read(app, options, named))
}

fn save_tests(folder: &Path, files: &[(String, String)]) -> Result<(), Fatal> {
    let shown = folder.display();
    fs::create_dir_all(folder)
        .map_err(|error| Fatal::new(format!("can't create `{shown}`: {}", error.kind())))?;
    for (name, text) in files {
        let path = folder.join(name);
        match fs::read(&path) {
            Ok(old) if !Scan::is_a_test(&String::from_utf8_lossy(&old)) => {
                output::note(&format!("kept `{}`, as it has been edited", path.display()));
            }
            _ => Destination::new(&path)?.write(text)?,
        }
    }
    output::note(&format!(
        "tests written into `{shown}`: {}",
        files.len().saturating_sub(1)
    ));
    Ok(())
}
