//! A run that violates a property, with the rows to blame.

use super::names::{Names, one_line};
use super::steps::steps;
use crate::findings::{Counterexample, Value};
use crate::interpreter::{Atom, Culprit, Outcome, Run, culprits};
use crate::model::{Action, Failure, Model, Property};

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
    let steps = steps(&mut names, &run.events);
    let after = names.rows(&run.end);

    let (mut blamed, mut causes) = (Vec::new(), Vec::new());
    for culprit in culprits(model, action, run, property) {
        for row in rows(&mut names, &culprit) {
            if !blamed.contains(&row) {
                blamed.push(row);
            }
        }
        causes.push(cause(&mut names, &culprit));
    }
    Counterexample {
        action: action.name.clone(),
        arguments,
        before,
        steps,
        after,
        commits: run.outcome == Outcome::Committed,
        claim: claim(model, action, property),
        culprits: blamed,
        causes,
    }
}

fn claim(model: &Model, action: &Action, property: &Property) -> String {
    match property {
        Property::Avoids(Failure::Restrict(field)) => {
            let field = &model.fields[*field];
            let owner = &model.entities[field.owner].name;
            format!(
                "no surviving {owner} has a deleted row as its `{}`",
                field.name
            )
        }
        _ => one_line(model.sources.text(model.property_span(action, property))),
    }
}

fn rows(names: &mut Names<'_>, culprit: &Culprit) -> Vec<String> {
    let bound = culprit.bindings.iter().map(|(_, member)| member);
    let objects = bound.chain(&culprit.members).filter_map(Atom::as_object);
    let linking = culprit.link.iter().map(|link| &link.owner);
    objects
        .chain(linking)
        .map(|object| names.object(object))
        .collect()
}

fn cause(names: &mut Names<'_>, culprit: &Culprit) -> String {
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
    let members: Vec<Value> = culprit.members.iter().map(|m| names.atom(m)).collect();
    let mut joint = ", because of";
    for member in members {
        text += &format!("{joint} {member}");
        joint = " and";
    }
    text
}
