//! `coexec import`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, Subcommand};
use coexec::{Diagnostics, Import, ImportCoverage, ImportOptions, Spec, SqlImport};

use super::destination::Destination;
use super::exit::{Exit, Fatal};
use super::output;
use super::progress::ImportPace;

/// The spec's name in errors, when it goes to standard output.
const UNSAVED: &str = "<stdout>";

const EXIT_CODES: &str = "Exit codes: 0 the spec is written or up to date, 1 it is missing or \
    out of date (with --check), 2 bad input or usage.";

#[derive(Subcommand)]
pub enum Framework {
    /// Read a Rails application's schema, models and controllers, without running them
    #[command(after_help = EXIT_CODES)]
    Rails(RailsArgs),
    /// Read the tables and constraints of a database from a dump or other DDL
    #[command(after_help = EXIT_CODES)]
    Sql(SqlArgs),
}

#[derive(Args)]
pub struct RailsArgs {
    /// The folder that holds app/ and db/
    app_dir: PathBuf,
    /// Leave out a file or a folder, as a path or a glob from the application's folder
    #[arg(long, value_name = "PATH")]
    exclude: Vec<String>,
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
pub struct SqlArgs {
    /// What `pg_dump --schema-only` writes, or migrations in the order that they run
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
struct Target {
    /// Write the spec to a file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write nothing, and fail if the file is missing or out of date
    #[arg(long, requires = "output")]
    check: bool,
}

pub fn run(framework: &Framework) -> Result<Exit, Fatal> {
    match framework {
        Framework::Rails(args) => args.target.fill(
            |spec_path| import_rails(args, spec_path),
            |import| &import.text,
            |import| show_coverage(&args.app_dir, &import.coverage),
        ),
        Framework::Sql(args) => args.target.fill(
            |spec_path| coexec::import_sql(&args.files, spec_path),
            |import| &import.text,
            show_left_out,
        ),
    }
}

fn import_rails(args: &RailsArgs, spec_path: &Path) -> Result<Import, Diagnostics> {
    let pace = Arc::new(ImportPace::new());
    let listener = Arc::clone(&pace);
    let mut options = ImportOptions::default().on_progress(move |progress| listener.show(progress));
    options.exclude.clone_from(&args.exclude);
    let import = coexec::import_rails_with(&args.app_dir, spec_path, &options);
    pace.clear();
    import
}

impl Target {
    fn fill<T>(
        &self,
        import: impl FnOnce(&Path) -> Result<T, Diagnostics>,
        text_of: fn(&T) -> &String,
        summarize: impl FnOnce(&T),
    ) -> Result<Exit, Fatal> {
        let file = self.output.as_deref();
        let saved = file.map(saved_text).transpose()?.flatten();
        let destination = file.filter(|_| !self.check).map(Destination::new);
        let destination = destination.transpose()?;

        let spec_path = file.unwrap_or(Path::new(UNSAVED));
        let import = match import(spec_path) {
            Ok(import) => import,
            Err(errors) => {
                output::diagnose(&errors);
                return Ok(Exit::BadInput);
            }
        };
        let text = text_of(&import);
        if self.check {
            return Ok(compare(spec_path, saved.as_deref(), text));
        }
        match &destination {
            Some(destination) => destination.write(text)?,
            None => output::print(text)?,
        }
        summarize(&import);

        if let Err(errors) = Spec::parse(spec_path, text) {
            output::diagnose(&errors);
            let message = "the spec was written, but has errors".to_owned();
            let help = "this is a bug in the importer; please report it".to_owned();
            return Err(Fatal::new(message).help(help));
        }
        if let Some(file) = file {
            output::note(&format!("wrote `{}`", file.display()));
        }
        Ok(Exit::Success)
    }
}

/// What an earlier import left at `path`. A file from anywhere else is an error.
fn saved_text(path: &Path) -> Result<Option<String>, Fatal> {
    // Reading a pipe or a device might never end.
    if path.exists() && !path.is_file() {
        return Ok(None);
    }
    let shown = path.display();
    let text = match fs::read(path) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => {
            return Err(Fatal::new(format!(
                "can't read `{shown}`: {}",
                error.kind()
            )));
        }
    };
    if !text.is_empty() && !Import::is_generated(&text) {
        let message = format!("`{shown}` exists, and was not generated by `coexec import`");
        let help = "give `--output` another path, and `include` that file from this one".to_owned();
        return Err(Fatal::new(message).help(help));
    }
    Ok(Some(text))
}

fn compare(path: &Path, saved: Option<&str>, current: &str) -> Exit {
    let shown = path.display();
    let fault = match saved {
        // Git may have changed the line endings.
        Some(saved) if saved.lines().eq(current.lines()) => {
            output::note(&format!("`{shown}` is up to date"));
            return Exit::Success;
        }
        Some(_) => "is out of date",
        None => "is missing",
    };
    output::note(&format!(
        "`{shown}` {fault}; run this command without `--check` to write it"
    ));
    Exit::Finding
}

fn show_coverage(app_dir: &Path, coverage: &ImportCoverage) {
    let lists = [
        ("writes that no way in reaches:", &coverage.unreached),
        ("not read:", &coverage.unread),
    ];
    for (heading, list) in lists.into_iter().filter(|it| !it.1.is_empty()) {
        output::note(heading);
        for unread in list {
            let path = app_dir.join(&unread.file);
            let path = path.strip_prefix(".").unwrap_or(&path).display();
            output::note(&format!("  {path}:{}: {}", unread.line, unread.what));
        }
        output::note("");
    }
    output::note(&format!("{:<15} {:>5} {:>9}", "", "read", "not read"));
    for (kind, tally) in [
        ("models", coverage.models),
        ("associations", coverage.associations),
        ("writing actions", coverage.writing_actions),
        ("jobs and tasks", coverage.jobs_and_tasks),
        ("loops", coverage.loops),
    ] {
        output::note(&format!("{kind:<15} {:>5} {:>9}", tally.read, tally.unread));
    }
}

fn show_left_out(import: &SqlImport) {
    for (may_write, heading) in [
        (true, "left out, and may change rows:"),
        (false, "left out, so the spec allows more:"),
    ] {
        let items = import
            .left_out
            .iter()
            .filter(|item| item.may_write == may_write);
        let items: Vec<_> = items.collect();
        if !items.is_empty() {
            output::note(heading);
            for item in items {
                output::note(&format!(
                    "  {}:{}: {}",
                    item.file.display(),
                    item.line,
                    item.what
                ));
            }
            output::note("");
        }
    }
    let (entities, constraints) = (import.entities, import.constraints);
    output::note(&format!("entities: {entities}, constraints: {constraints}"));
}
