//! Warns of a proof that holds only because the versions' rules together leave it nothing to be about.

use std::collections::BTreeSet;

use crate::boundary::pair::Pair;
use crate::findings::{Warning, WarningKind};
use crate::model::{Relation, entity_named};
use crate::verify::{ActionContext, Decision, SpecContext};

/// `commit` says whether both versions can commit, and `emptied` is from [`emptied`].
pub fn warning<T>(pair: Pair, commit: &Decision<T>, emptied: &[String]) -> Option<Warning> {
    let [_, (model, action)] = pair.sides();
    let (name, types) = (&action.name, emptied.join("`, `"));
    let (kind, message) = match (commit, emptied) {
        (Decision::Found(_), []) => return None,
        (Decision::Proved(_), []) => (
            WarningKind::NeverCommits,
            format!(
                "`{name}` can never commit from stores that both versions allow, so its proof says nothing"
            ),
        ),
        (Decision::Proved(_), _) => (
            WarningKind::NeverCommits,
            format!(
                "both versions' rules together allow no `{types}`, so `{name}` can never commit and its proof says nothing"
            ),
        ),
        (Decision::Open(_), []) => (
            WarningKind::PossiblyVacuous,
            format!(
                "no run of `{name}` was found that commits in both versions; if there is none, its proof says nothing"
            ),
        ),
        _ => (
            WarningKind::PossiblyVacuous,
            format!(
                "both versions' rules together allow no `{types}`, so the proof for `{name}` is only about stores with none"
            ),
        ),
    };
    Some(Warning {
        id: String::new(),
        kind,
        action: Some(name.clone()),
        message,
        location: model.sources.origin(action.span),
        counterexample: None,
    })
}

/// The types that the action reads, and that have no row in any start though a version allows one.
pub fn emptied(both: &ActionContext, versions: &[SpecContext; 2]) -> Vec<String> {
    let model = both.spec.model;
    let reads = model.footprint(both.action, &both.action.body).reads;
    let types = reads.into_iter().filter_map(|relation| match relation {
        Relation::Live(entity) => Some(entity),
        _ => None,
    });
    let is_always_empty = |name: &String| {
        let own = versions
            .iter()
            .filter_map(|version| Some((version, entity_named(version.model, name)?)));
        let empty =
            own.map(|(version, id)| version.empty_types(&BTreeSet::from([id])).contains(&id));
        empty.reduce(|old, new| old && new) == Some(true)
    };
    let empty = both.spec.empty_types(&types.collect()).into_iter();
    let names = empty.map(|id| model.entities[id].name.clone());
    names.filter(|name| !is_always_empty(name)).collect()
}
