//! Makes a start as small as it can be while it still shows something.

use std::collections::{BTreeMap, BTreeSet};

use super::culprit::reasons;
use super::eval::{Evaluator, broken, sorted};
use super::{Atom, Fact, Object, Start, well_formed};
use crate::model::{Action, Model, Multiplicity};

/// Greedily drops rows, then facts, then members of arguments, while the start stays well formed,
/// keeps every rule and satisfies `still`. Rows and values are then numbered from 0, in the
/// order that they had.
pub fn shrink(
    model: &Model,
    action: &Action,
    mut start: Start,
    mut still: impl FnMut(&Start) -> bool,
) -> Start {
    let mut accept = |start: &mut Start, smaller: Start| {
        let accepted = smaller != *start
            && well_formed(model, action, &smaller)
            && broken(model, &smaller.store, None).next().is_none()
            && still(&smaller);
        if accepted {
            *start = smaller;
        }
        accepted
    };
    // Each drop can make way for one that was tried before.
    loop {
        let before = start.clone();
        for row in before.store.objects() {
            let smaller = without_row(model, &start, row);
            if !start.store.is_live(row) || accept(&mut start, smaller) {
                continue;
            }
            for other in before
                .store
                .objects_of(row.entity)
                .filter(|other| *other != row)
            {
                let smaller = merged(action, &start, row, other);
                if accept(&mut start, smaller) {
                    break;
                }
            }
        }
        let facts = start.store.clone();
        for fact in facts.iter().filter(|fact| !matches!(fact, Fact::Live(_))) {
            let mut smaller = start.clone();
            smaller.store.remove(fact);
            accept(&mut start, smaller);
        }
        for argument in 0..start.arguments.len() {
            for position in (0..start.arguments[argument].len()).rev() {
                let mut smaller = start.clone();
                smaller.arguments[argument].remove(position);
                accept(&mut start, smaller);
            }
        }
        if start == before {
            return renumbered(&start);
        }
    }
}

/// Drops the row, and the rows that then break a rule: two that require each other can only go together.
fn without_row(model: &Model, start: &Start, row: &Object) -> Start {
    let Start {
        mut store,
        mut arguments,
    } = start.clone();
    let mut doomed = vec![row.clone()];
    while !doomed.is_empty() {
        store.erase(&doomed);
        doomed = broken(model, &store, None)
            .map(|rule| &model.rules[rule].claim.formula)
            .flat_map(|formula| reasons(Evaluator::new(model, &store, &store), formula))
            .filter_map(|culprit| culprit.objects().next().cloned())
            .filter(|row| store.is_live(row))
            .collect();
    }
    for members in &mut arguments {
        members.retain(|member| store.is_readable(member));
    }
    Start { store, arguments }
}

/// Drops the row, with `other` standing in wherever it was held or passed.
fn merged(action: &Action, start: &Start, row: &Object, other: &Object) -> Start {
    let mut smaller = start.clone();
    let is_its_own = |fact: &Fact| fact.objects().next() == Some(row);
    smaller.store.retain(|fact| !is_its_own(fact));
    let redirect = |object: &Object| if object == row { other } else { object }.clone();
    let mut smaller = renamed(&smaller, redirect, |value| value);
    for (&param, members) in action.params.iter().zip(&mut smaller.arguments) {
        if action.variables[param].ty.multiplicity != Multiplicity::List {
            *members = sorted(std::mem::take(members));
        }
    }
    smaller
}

fn renumbered(start: &Start) -> Start {
    let held = start.store.iter().filter_map(|fact| match fact {
        Fact::Field(_, _, held) => Some(held),
        _ => None,
    });
    let atoms = held.chain(start.arguments.iter().flatten());
    let values: BTreeSet<u32> = atoms
        .filter_map(|atom| match atom {
            Atom::Value(value) => Some(*value),
            _ => None,
        })
        .collect();
    let numbers: BTreeMap<u32, u32> = values.into_iter().zip(0..).collect();
    let row = |object: &Object| {
        let before = start
            .store
            .objects_of(object.entity)
            .filter(|other| *other < object);
        Object::initial(object.entity, before.count() as u32)
    };
    renamed(start, row, |value| {
        numbers.get(&value).copied().unwrap_or(value)
    })
}

fn renamed(start: &Start, object: impl Fn(&Object) -> Object, value: impl Fn(u32) -> u32) -> Start {
    let atom = |atom: &Atom| match atom {
        Atom::Object(old) => Atom::Object(object(old)),
        Atom::Value(old) => Atom::Value(value(*old)),
        Atom::Enum(_) | Atom::True => atom.clone(),
    };
    let fact = |fact: &Fact| match fact {
        Fact::Live(row) => Fact::Live(object(row)),
        Fact::Field(field, owner, held) => Fact::Field(*field, object(owner), atom(held)),
        Fact::Stale(field, owner) => Fact::Stale(*field, object(owner)),
        Fact::Member(var, member) => Fact::Member(*var, atom(member)),
    };
    let argument = |members: &Vec<Atom>| members.iter().map(atom).collect();
    Start {
        store: start.store.iter().map(fact).collect(),
        arguments: start.arguments.iter().map(argument).collect(),
    }
}
