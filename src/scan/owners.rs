//! Runs that need a row to belong to two owners at once, as to two accounts.

use std::collections::{BTreeMap, BTreeSet};

use super::Scan;
use super::causes::{Cause, Offence};
use super::rows::entity_of;
use crate::findings::ChangeKind;
use crate::import::inventory::{Dependent, Inventory, Key, RuleKind};

/// The tables that several others are guessed to share a row of with their parents.
pub(super) fn guess(inventory: &Inventory) -> Vec<String> {
    let mut owned: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let rules = inventory.rules.values();
    for rule in rules.filter(|it| it.kind == RuleKind::SameOwner) {
        let owner = || {
            let column = inventory.column(&rule.entity, rule.columns.get(1)?)?;
            inventory.root(column.key()?.targets.first()?)
        };
        if let Some(owner) = owner() {
            owned.entry(owner).or_default().insert(&rule.entity);
        }
    }
    let shared = owned.into_iter().filter(|it| it.1.len() > 1);
    shared.map(|it| it.0.to_owned()).collect()
}

impl Scan {
    /// An owner that the run deletes, and whose cascade takes the stranded child's kind of row by
    /// another key. The child is left only if its keys lead to different owners.
    pub(super) fn straddled_owner<'a>(&'a self, offence: &Offence<'_>) -> Option<&'a str> {
        let Cause::Deletion(deletion) = &offence.cause else {
            return None;
        };
        let child = self.inventory.root(entity_of(deletion.child))?;
        let changes = offence.run.steps.iter().flat_map(|it| &it.changes);
        let deleted = changes.filter(|it| matches!(it.kind, ChangeKind::Deleted { .. }));
        let deleted =
            BTreeSet::from_iter(deleted.filter_map(|it| self.inventory.root(entity_of(&it.row))));
        let owners = self.owners.iter().map(String::as_str);
        owners
            .filter(|owner| deleted.contains(owner))
            .find(|owner| self.dependents(owner, deletion.key).contains(child))
    }

    /// The tables that a chain of `dependent:` options leads to, by other keys than `skipped`.
    fn dependents<'a>(&'a self, owner: &'a str, skipped: &Key) -> BTreeSet<&'a str> {
        let columns = self.inventory.tables.values().flat_map(|it| &it.columns);
        let keys = columns.filter_map(|it| it.1.key());
        let keys = keys.filter(|&it| !std::ptr::eq(it, skipped));
        let steps = keys
            .flat_map(|it| &it.associations)
            .filter(|it| it.dependent == Some(Dependent::Other) && !it.is_narrowed);
        let root = |entity| self.inventory.root(entity);
        let steps = Vec::from_iter(steps.filter_map(|it| root(&it.owner).zip(root(&it.target))));
        let (mut found, mut open) = (BTreeSet::new(), vec![owner]);
        while let Some(parent) = open.pop() {
            let children = steps.iter().filter(|it| it.0 == parent).map(|it| it.1);
            open.extend(children.filter(|&it| found.insert(it)));
        }
        found
    }
}
