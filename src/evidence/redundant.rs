//! Subtypes that a query can do without, because nothing tells them from another.
//!
//! Two concrete types are *alike* if they have the same fields, and each set of types that a field, a
//! rule or the action names has both or neither. Giving every row of one the other's type then changes
//! no formula's truth and no run, so a start with no rows of the first is as good as any.

use std::collections::BTreeSet;
use std::ptr;

use crate::encode::Goal;
use crate::model::{Action, EntityId, Kind, Model};

/// A smaller class costs little, and its runs are clearer with each type in its place.
const SMALLEST_MERGED: usize = 3;

type Types = BTreeSet<EntityId>;

/// The classes of types that the schema and the rules can't tell apart.
pub struct AlikeTypes<'a> {
    model: &'a Model,
    classes: Vec<Types>,
}

/// For one action, all but the first of each class.
pub struct Redundant<'a> {
    action: &'a Action,
    types: Types,
}

impl<'a> AlikeTypes<'a> {
    pub fn new(model: &'a Model, shortcuts: bool) -> Self {
        let families = model.entities.iter().map(|(_, each)| &each.concrete);
        let mut families = Vec::from_iter(families.filter(|_| shortcuts));
        families.sort_by_key(|types| usize::MAX - types.len());
        let (mut classes, mut seen) = (Vec::new(), Types::new());
        for types in families
            .into_iter()
            .filter(|it| it.len() >= SMALLEST_MERGED)
        {
            classes.push(types - &seen);
            seen.extend(types);
        }
        let mut alike = Self { model, classes };
        for (_, field) in model.fields.iter() {
            alike.split(&model.entities[field.owner].concrete);
            alike.split_by_kind(&field.ty.kind);
        }
        let rules = model.rules.iter().map(|(_, rule)| &rule.claim.formula);
        for named in model.named_types(None, rules) {
            alike.split(&model.entities[named].concrete);
        }
        alike
    }

    pub fn redundant(&self, action: &'a Action) -> Redundant<'a> {
        let (model, classes) = (self.model, self.classes.clone());
        let mut own = Self { model, classes };
        if !own.classes.is_empty() {
            own.split_by_action(action);
        }
        let types = own.classes.iter().flat_map(|class| class.iter().skip(1));
        Redundant {
            action,
            types: types.copied().collect(),
        }
    }

    fn split_by_action(&mut self, action: &Action) {
        let model = self.model;
        let hints = action.loops().into_iter().flat_map(|(_, each)| &each.hints);
        let claims = action.ensures.iter().chain(hints);
        for named in model.named_types(Some(action), claims.map(|claim| &claim.formula)) {
            self.split(&model.entities[named].concrete);
        }
        for &param in &action.params {
            self.split_by_kind(&action.variables[param].ty.kind);
        }
        // A slice can start where the action has made such rows.
        for created in model.footprint(action, &action.body).creates {
            self.split(&[created].into());
        }
    }

    fn split_by_kind(&mut self, kind: &Kind) {
        if let Kind::Objects(types) = kind {
            self.split(types);
        }
    }

    fn split(&mut self, types: &Types) {
        let halves = (self.classes.iter()).flat_map(|class| [class & types, class - types]);
        self.classes = Vec::from_iter(halves.filter(|half| half.len() >= SMALLEST_MERGED));
    }
}

impl Redundant<'_> {
    /// None for another action than its own, or where a coupling may tell them apart.
    pub fn types_in(&self, action: &Action, goal: &Goal) -> Types {
        let has_versions = matches!(goal, Goal::VersionsDiffer(_) | Goal::VersionsCommit(_));
        let is_own = ptr::eq(self.action, action) && !has_versions;
        self.types.iter().copied().filter(|_| is_own).collect()
    }
}
