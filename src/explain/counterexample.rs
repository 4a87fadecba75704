//! A run that violates a property, with the rows to blame.

use std::collections::BTreeSet;

use super::fidelity::approximations;
use super::names::Names;
use super::steps::{Detail, steps_of_run};
use crate::findings::Counterexample;
use crate::interpreter::{Atom, Culprit, Outcome, Run, culprits};
use crate::model::{Action, Failure, Model, Property, StmtKind, statements};

pub fn counterexample(
    model: &Model,
    action: &Action,
    property: &Property,
    run: &Run,
) -> Counterexample {
    // In the order of reading, so that names count up down the page.
    let mut names = Names::new(model, action, &run.start);
    let arguments = names.arguments(&run.start);
    let before = names.rows(&run.start.store);
    let is_failure = matches!(property, Property::Avoids(_));
    let (steps, omitted_steps) = steps_of_run(&mut names, run, !is_failure, Detail::Digest);
    let after = names.rows(run.store_for(property));
    let keeps_earlier_writes = run.kept(model).is_some();

    let (mut blamed, mut causes) = (Vec::new(), Vec::new());
    let mut told = BTreeSet::new();
    for culprit in culprits(model, action, run, property) {
        // A symmetric property blames the same members once in each order.
        if !told.insert((members(&culprit), culprit.link.clone())) {
            continue;
        }
        for row in rows(&mut names, &culprit) {
            if !blamed.contains(&row) {
                blamed.push(row);
            }
        }
        causes.push(cause(&mut names, &culprit));
    }
    causes.extend(raised(run, property, &causes));
    Counterexample {
        action: action.name.clone(),
        arguments,
        before,
        steps,
        omitted_steps,
        after,
        commits: run.outcome == Outcome::Committed || keeps_earlier_writes && !is_failure,
        keeps_earlier_writes,
        routes: action.routes.clone(),
        unreached: !action.reached,
        claim: claim(model, action, property, run),
        culprits: blamed,
        causes,
        approximations: approximations(model, action, &run.events),
    }
}

/// The formula is printed rather than quoted, since a field option such as `required` has no text.
pub(super) fn claim(model: &Model, action: &Action, property: &Property, run: &Run) -> String {
    let claim = match property {
        Property::Invariant(rule) | Property::Avoids(Failure::Constraint(rule)) => {
            Some(&model.rules[*rule].claim)
        }
        Property::Ensures(index) => action.ensures.get(*index),
        Property::Avoids(Failure::Assert(name)) => {
            let last = run
                .events
                .last()
                .and_then(|event| action.statement(event.stmt));
            // A `raise` has no formula of its own.
            let mut candidates = last.into_iter().chain(statements(&action.body));
            candidates.find_map(|stmt| match &stmt.kind {
                StmtKind::Assert(claim) if claim.name == *name => Some(claim),
                _ => None,
            })
        }
        Property::Avoids(Failure::Restrict(field)) => {
            let field = &model.fields[*field];
            let owner = &model.entities[field.owner].name;
            return format!(
                "no row is deleted while `{owner}.{}` refers to it",
                field.name
            );
        }
    };
    claim.map_or_else(String::new, |claim| {
        model.show_formula(Some(action), &claim.formula)
    })
}

/// The cause of a failure that a `raise` names, where the store shows no other.
pub(super) fn raised(run: &Run, property: &Property, causes: &[String]) -> Option<String> {
    let is_raised = matches!(property, Property::Avoids(failure) if run.raised(failure));
    (is_raised && causes.is_empty()).then(|| "it is raised, and nothing rescues it".to_owned())
}

pub(super) fn members(culprit: &Culprit) -> BTreeSet<Atom> {
    let bound = culprit.bindings.iter().map(|(_, member)| member);
    bound.chain(&culprit.members).cloned().collect()
}

pub(super) fn rows(names: &mut Names<'_>, culprit: &Culprit) -> Vec<String> {
    let members = members(culprit);
    let objects = members.iter().filter_map(Atom::as_object);
    let linking = culprit.link.iter().map(|link| &link.owner);
    objects
        .chain(linking)
        .map(|object| names.object(object))
        .collect()
}

pub(super) fn cause(names: &mut Names<'_>, culprit: &Culprit) -> String {
    if let Some(link) = &culprit.link {
        let cell = names.cell(&link.owner, link.field);
        return format!("{cell} still refers to {}", names.object(&link.target));
    }
    let mut text = "it is false".to_owned();
    let mut joint = " for";
    for (bound, member) in &culprit.bindings {
        let name = &names.model.bound_names[*bound];
        text += &format!("{joint} {name} = {}", names.atom(member));
        joint = ",";
    }
    let is_bound = |member| culprit.bindings.iter().any(|(_, bound)| bound == member);
    if !culprit.members.iter().all(is_bound) {
        let mut joint = " because of";
        for member in &culprit.members {
            text += &format!("{joint} {}", names.atom(member));
            joint = " and";
        }
    } else if culprit.bindings.is_empty() {
        text += " in this store";
    }
    text
}
