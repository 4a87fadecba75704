//! From a spec's files to the typed model: resolves names, checks types and inlines calls.
//!
//! Checking goes on after an error. A part that has one yields `None`, and whatever is built from
//! a `None` says nothing more, so each mistake is reported once.

mod actions;
mod body;
mod calls;
mod commits;
mod entities;
mod exceptions;
mod expressions;
mod fields;
mod guesses;
mod invoke;
mod members;
mod methods;
mod never_deleted;
mod paths;
mod report;
mod returns;
mod rules;
mod shorthands;
mod statements;
#[cfg(test)]
mod tests;
mod typed;
mod types;
mod updates;
mod writes;

use std::path::Path;

use crate::model::{Id, Model, Table};
use crate::source::Diagnostics;
use crate::syntax;
use body::{Body, Context};
use entities::Schema;
use report::Report;

/// Reads and checks the spec in a file.
pub fn load(path: &Path) -> Result<Model, Diagnostics> {
    from_text(path, &syntax::load_text(path)?)
}

/// Checks a spec as though it were the file at `path`, beside which its includes are found.
pub fn from_text(path: &Path, text: &str) -> Result<Model, Diagnostics> {
    from_parsed(syntax::parse(path, text))
}

pub fn from_parsed(parsed: syntax::Parsed) -> Result<Model, Diagnostics> {
    if parsed.incomplete {
        return Err(Diagnostics::locate(&parsed.sources, parsed.problems));
    }
    let spec = &parsed.spec;
    let mut report = Report::new(&parsed.sources, parsed.problems);
    let schema = Schema::declare(spec, &mut report);
    let mut context = Context::new(&schema, report);
    let rules = context.rules(spec);
    context.declare_methods();
    context.declare_procedures(&spec.procedures);
    let methods = schema.entities.ids().map(|id| (id, context.methods_of(id)));
    let methods: Vec<_> = methods.collect();
    let never_deleted = context.never_deleted(&spec.never_deleted);
    let actions = context.actions(&spec.actions, &never_deleted);
    let guessed = spec.guesses.iter();
    let guessed = Vec::from_iter(guessed.map(|guess| Body::new(&mut context).claim(guess)));
    let bound_names = table(context.bound_names);
    context.report.finish()?;
    let mut model = Model {
        entities: schema.model_entities(),
        fields: schema.model_fields(),
        enum_values: table(schema.enum_values.keys().map(|&value| value.to_owned())),
        bound_names,
        rules,
        actions,
        sources: parsed.sources,
    };
    for (id, methods) in methods {
        model.entities[id].methods = methods;
    }
    never_deleted.add_postconditions(&mut model);
    guesses::add_postconditions(&mut model, &guessed);
    commits::add_checks(&mut model);
    Ok(model)
}

fn table<I: Id, T>(items: impl IntoIterator<Item = T>) -> Table<I, T> {
    let mut table = Table::default();
    for item in items {
        table.push(item);
    }
    table
}
