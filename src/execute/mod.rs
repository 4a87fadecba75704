//! Runs an action on a store that the user gives, or from the start of a saved counterexample.

mod options;
mod replay;
mod resolve;
mod saved_choices;
mod store_file;
mod trial;

use std::path::Path;

pub use options::RunOptions;
pub use replay::replay;

use crate::findings::RunReport;
use crate::model::{Action, Model};
use crate::source::{Diagnostics, FileId, Problem, SourceMap, Span};
use crate::syntax::ast::Name;
use crate::syntax::load_text;
use resolve::{resolve, unknown};
use store_file::{Cell, WrittenStart};
use trial::Bench;

pub fn run(model: &Model, action: &str, options: &RunOptions) -> Result<RunReport, Diagnostics> {
    let mut sources = model.sources.clone();
    let action = find_action(model, &Name::new(action, Span::default()))
        .map_err(|problem| Diagnostics::locate(&sources, vec![problem]))?;

    let (mut written, mut problems) = (WrittenStart::default(), Vec::new());
    if let Some(path) = &options.store {
        let file = load(&mut sources, path)?;
        written = store_file::store(&sources, file, &mut problems);
    }
    written.span = action.span;
    written.arguments.extend(arguments(&mut sources, options));
    // A file that could not be read at all would only make every id unknown.
    if written.rows.is_empty() && !problems.is_empty() {
        return Err(Diagnostics::locate(&sources, problems));
    }
    let resolved = resolve(model, action, &written);
    problems.extend(resolved.problems.into_iter().chain(resolved.surplus));
    let mut bench = Bench::new(model, action, &resolved.start, resolved.labels, options);
    if problems.is_empty() {
        problems = bench.broken_rules(&written);
    }
    if !problems.is_empty() {
        return Err(Diagnostics::locate(&sources, problems));
    }
    let runs = vec![bench.run()];
    Ok(RunReport { version: 1, runs })
}

fn find_action<'m>(model: &'m Model, name: &Name) -> Result<&'m Action, Problem> {
    let all = || model.actions.iter().map(|(_, action)| action);
    all().find(|each| each.name == name.text).ok_or_else(|| {
        let message = format!("no action is named `{}`", name.text);
        unknown(name, message, all().map(|each| each.name.as_str()))
    })
}

fn load(sources: &mut SourceMap, path: &Path) -> Result<FileId, Diagnostics> {
    Ok(sources.add(path, &load_text(path)?))
}

fn arguments(sources: &mut SourceMap, options: &RunOptions) -> Vec<Cell> {
    let given = options.arguments.iter();
    given
        .map(|(name, value)| store_file::argument(sources, name, value))
        .collect()
}
