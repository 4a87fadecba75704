//! What an action leaves out, and what a run of it takes on trust.

use std::collections::{BTreeMap, BTreeSet};

use crate::findings::{Caveat, PartialAction};
use crate::interpreter::Event;
use crate::model::{Action, Model, statements};
use crate::source::Span;

pub fn partial_action(model: &Model, action: &Action) -> Option<PartialAction> {
    let unread = action.unread.iter().map(|each| (&each.what, each.span));
    action.is_partial().then(|| PartialAction {
        id: String::new(),
        action: action.name.clone(),
        location: model.sources.origin(action.span),
        unread: caveats(model, unread),
    })
}

pub(super) fn approximations(model: &Model, action: &Action, events: &[Event]) -> Vec<Caveat> {
    let loose: BTreeMap<_, _> = (statements(&action.body).into_iter())
        .filter_map(|stmt| Some((stmt.id, (stmt.approximates.as_ref()?, stmt.span))))
        .collect();
    caveats(
        model,
        events
            .iter()
            .filter_map(|event| loose.get(&event.stmt).copied()),
    )
}

/// Each once, though many statements may stand for one line of code.
fn caveats<'a>(model: &Model, all: impl Iterator<Item = (&'a String, Span)>) -> Vec<Caveat> {
    let mut seen = BTreeSet::new();
    let distinct = all.filter_map(|(what, span)| {
        let location = model.sources.origin(span);
        let is_new = seen.insert((what, location.path.clone(), location.line));
        is_new.then(|| Caveat {
            what: what.clone(),
            location,
        })
    });
    distinct.collect()
}
