//! Tries saved counterexamples on a spec that may have changed since.
//!
//! The saved steps belong to the old spec, so the run is searched for anew. They only say what to try first.

use std::path::Path;

use indexmap::IndexSet;

use super::resolve::{resolve, unknown};
use super::saved_choices::SavedChoices;
use super::store_file::{self, Saved};
use super::trial::Bench;
use super::{RunOptions, arguments, find_action, load};
use crate::findings::{RunReport, Trial, TrialVerdict};
use crate::interpreter::is_intended;
use crate::model::{Action, Failure, Model, OnDelete, Property, RuleKind, StmtKind, statements};
use crate::source::{Diagnostics, FileId, Problem, SourceMap, Span};
use crate::syntax::ast::Name;
use crate::syntax::listed;

pub fn replay(model: &Model, path: &Path, options: &RunOptions) -> Result<RunReport, Diagnostics> {
    let mut sources = model.sources.clone();
    let file = load(&mut sources, path)?;
    let given = arguments(&mut sources, options);
    let mut problems = Vec::new();
    let mut all = store_file::saved(&sources, file, &mut problems);
    let (start, end) = (0, 0);
    if problems.is_empty() {
        problems.extend(select(model, &mut all, options, Span { file, start, end }).err());
    }
    let mut taken = IndexSet::new();
    for saved in &mut all {
        if let Ok(action) = find_action(model, &saved.action) {
            for &param in &action.params {
                let name = &action.variables[param].name;
                let cells = given.iter().filter(|cell| cell.name.text == *name);
                saved.start.arguments.extend(cells.cloned());
                taken.insert(name.as_str());
            }
        }
    }
    for name in given.iter().map(|cell| &cell.name) {
        if !taken.contains(name.text.as_str()) {
            let message = format!("no replayed action has a parameter `{}`", name.text);
            problems.push(unknown(name, message, taken.iter().copied()));
        }
    }
    if !problems.is_empty() {
        return Err(Diagnostics::locate(&sources, problems));
    }
    let trials = all.iter().map(|each| trial(model, &sources, each, options));
    let runs = trials.collect();
    Ok(RunReport { version: 1, runs })
}

/// Keeps those of this spec that the options name. Selecting nothing would pass for a fix.
fn select(
    model: &Model,
    all: &mut Vec<Saved>,
    options: &RunOptions,
    span: Span,
) -> Result<(), Problem> {
    if all.is_empty() {
        let help = "give what `coexec check --format json` prints when something is violated";
        return Err(Problem::new(span, "this file holds no counterexample").help(help));
    }
    keep_own(model.sources.path(FileId::default()), all, span)?;
    narrow(all, &options.actions, span, |saved| {
        Some(&saved.action.text)
    })?;
    if let ([only], [name]) = (all.as_mut_slice(), options.properties.as_slice())
        && only.property.is_none()
    {
        let known = find_action(model, &only.action).map(|action| properties(model, action))?;
        if known.iter().all(|each| each.name != *name) {
            let (text, message) = (name.clone(), format!("no property is named `{name}`"));
            let known = known.iter().map(|each| each.name.as_str());
            return Err(unknown(&Name { text, span }, message, known));
        }
        only.property = Some(name.clone());
    }
    narrow(all, &options.properties, span, |saved| {
        saved.property.as_ref()
    })
}

/// In a report on several specs, this spec's part is known by its path, or else its file's name.
fn keep_own(own: &Path, all: &mut Vec<Saved>, span: Span) -> Result<(), Problem> {
    let paths: IndexSet<_> = all.iter().filter_map(|saved| saved.spec.clone()).collect();
    if paths.len() <= 1 {
        return Ok(());
    }
    let namesakes = (paths.iter()).filter(|path| Path::new(path).file_name() == own.file_name());
    let namesakes: Vec<_> = namesakes.collect();
    let exact = namesakes.iter().find(|path| Path::new(path) == own);
    let Some(&path) = exact.or(namesakes.first().filter(|_| namesakes.len() == 1)) else {
        let message = format!("this report has no counterexample for `{}`", own.display());
        let help = format!(
            "it has some for {}",
            listed(paths.iter().map(String::as_str))
        );
        return Err(Problem::new(span, message).help(help));
    };
    all.retain(|saved| saved.spec.as_ref() == Some(path));
    Ok(())
}

fn narrow(
    all: &mut Vec<Saved>,
    wanted: &[String],
    span: Span,
    key: impl Fn(&Saved) -> Option<&String>,
) -> Result<(), Problem> {
    let known: IndexSet<_> = all.iter().filter_map(&key).map(String::as_str).collect();
    if let Some(name) = wanted.iter().find(|name| !known.contains(name.as_str())) {
        let (text, message) = (
            name.clone(),
            format!("no saved counterexample is for `{name}`"),
        );
        return Err(unknown(&Name { text, span }, message, known));
    }
    all.retain(|saved| wanted.is_empty() || key(saved).is_some_and(|name| wanted.contains(name)));
    Ok(())
}

fn trial(model: &Model, sources: &SourceMap, saved: &Saved, options: &RunOptions) -> Trial {
    let without_run = |verdict, problems: &[Problem]| Trial {
        action: saved.action.text.clone(),
        property: saved.property.clone(),
        verdict,
        notes: problems.iter().map(|each| note(sources, each)).collect(),
        execution: None,
        coexecution: None,
    };
    let action = match find_action(model, &saved.action) {
        Ok(action) => action,
        Err(problem) => return without_run(TrialVerdict::Misfit, &[problem]),
    };
    let resolved = resolve(model, action, &saved.start);
    if !resolved.problems.is_empty() {
        return without_run(TrialVerdict::Misfit, &resolved.problems);
    }
    let known = properties(model, action);
    // A rule and a call's assert can share a name.
    let own = (known.iter().filter(|each| each.is(saved)))
        .min_by_key(|each| saved.claim.as_ref() != Some(&each.claim));
    let advice = SavedChoices {
        model,
        labels: &resolved.labels,
        taken: &saved.choices,
    };
    let mut bench = Bench::new(
        model,
        action,
        &resolved.start,
        resolved.labels.clone(),
        options,
    );
    let mut trial = match bench.broken_rules(&saved.start).as_slice() {
        [] => bench.search(own.map(|own| &own.property), &advice),
        broken => without_run(TrialVerdict::InvalidStart, broken),
    };
    trial.property = own.map(|own| own.name.clone()).or(saved.property.clone());
    let left_out = resolved.surplus.iter();
    let left_out = left_out.map(|each| format!("{}, so it is left out", each.message));
    trial.notes.extend(left_out.collect::<IndexSet<_>>());
    trial.notes.extend(match own {
        None => Some("the spec lacks the saved property, so all others are tried".to_owned()),
        Some(own) if is_intended(action, &own.property) => {
            Some(format!("`may_fail` lists `{}`", own.name))
        }
        Some(_) => None,
    });
    trial
}

fn note(sources: &SourceMap, problem: &Problem) -> String {
    let mut text = format!("{}: {}", sources.location(problem.span), problem.message);
    text.extend(problem.help.iter().map(|help| format!("; {help}")));
    text
}

/// A property of an action, with what a saved counterexample can know it by.
struct Known {
    property: Property,
    name: String,
    /// Its formula, as a counterexample prints it. For a restrict, its field in backticks.
    claim: String,
}

impl Known {
    fn is(&self, saved: &Saved) -> bool {
        match (&saved.property, &saved.claim, &self.property) {
            (Some(name), ..) => *name == self.name,
            (_, Some(claim), Property::Avoids(Failure::Restrict(_))) => claim.contains(&self.claim),
            (_, claim, _) => claim.as_ref() == Some(&self.claim),
        }
    }
}

fn properties(model: &Model, action: &Action) -> Vec<Known> {
    let mut all = Vec::new();
    let mut add = |property, claim| {
        let name = model.property_name(action, &property);
        all.push(Known {
            property,
            name,
            claim,
        });
    };
    let show = |formula| model.show_formula(Some(action), formula);
    for (id, rule) in model.rules.iter() {
        let property = match rule.kind {
            RuleKind::Invariant => Property::Invariant(id),
            RuleKind::Constraint => Property::Avoids(Failure::Constraint(id)),
        };
        add(property, show(&rule.claim.formula));
    }
    for (index, claim) in action.ensures.iter().enumerate() {
        add(Property::Ensures(index), show(&claim.formula));
    }
    for stmt in statements(&action.body) {
        if let StmtKind::Assert(claim) = &stmt.kind {
            let failure = Failure::Assert(claim.name.clone());
            add(Property::Avoids(failure), show(&claim.formula));
        }
    }
    for (id, field) in model.fields.iter() {
        if field.on_delete == OnDelete::Restrict {
            let cell = format!("`{}.{}`", model.entities[field.owner].name, field.name);
            add(Property::Avoids(Failure::Restrict(id)), cell);
        }
    }
    all
}
