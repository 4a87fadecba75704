//! Rules that an action keeps because it writes nothing that they read.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Action, Failure, Footprint, Model, Property, Relation, RuleId};

pub type Rules = BTreeSet<RuleId>;

/// The rules that read each relation.
pub struct RuleReaders<'a> {
    model: &'a Model,
    /// `None` if every rule is to count as reading everything.
    readers: Option<BTreeMap<Relation, Vec<RuleId>>>,
}

impl<'a> RuleReaders<'a> {
    pub fn new(model: &'a Model, shortcuts: bool) -> Self {
        let mut readers = BTreeMap::<_, Vec<_>>::new();
        for (id, rule) in model.rules.iter() {
            for relation in model.reads(None, &rule.claim.formula) {
                readers.entry(relation).or_default().push(id);
            }
        }
        let readers = shortcuts.then_some(readers);
        Self { model, readers }
    }

    /// The rules whose truth a change to these relations can alter.
    pub fn of(&self, written: &BTreeSet<Relation>) -> Rules {
        let Some(readers) = &self.readers else {
            return self.model.rules.ids().collect();
        };
        let lists = written.iter().filter_map(|relation| readers.get(relation));
        lists.flatten().copied().collect()
    }

    /// The action's footprint too, which that is worked out from.
    pub fn affected_by(&self, action: &'a Action) -> (Affected<'a>, Footprint) {
        let footprint = self.model.footprint(action, &action.body);
        let mut rules = self.of(&footprint.writes);
        // A `raise` can name a constraint that no write of the action reaches.
        for raised in self.model.escapes(action, &action.body).raises {
            if let Some(&Failure::Constraint(rule)) = raised.failure() {
                rules.insert(rule);
            }
        }
        (Affected { action, rules }, footprint)
    }
}

/// The rules that an action may break, or fail on.
pub struct Affected<'a> {
    action: &'a Action,
    rules: Rules,
}

/// The action can't break this rule.
pub struct Unaffected<'a> {
    action: &'a Action,
    property: Property,
}

impl<'a> Affected<'a> {
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn spares(&self, property: &Property) -> Option<Unaffected<'a>> {
        let (Property::Invariant(id) | Property::Avoids(Failure::Constraint(id))) = property else {
            return None;
        };
        (!self.rules.contains(id)).then(|| Unaffected {
            action: self.action,
            property: property.clone(),
        })
    }
}

impl<'a> Unaffected<'a> {
    pub(super) fn about(&self) -> (&'a Action, &Property) {
        (self.action, &self.property)
    }
}
