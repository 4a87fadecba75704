//! Which of an action's verdicts its unread code could overturn.

use std::collections::BTreeSet;

use crate::model::{
    Action, Failure, Footprint, Formula, Model, Property, Relation, RuleId, SetExpr, Step,
};

pub struct UnreadCode {
    /// What the unread code may write. `None` if that is anything.
    writes: Option<BTreeSet<Relation>>,
    /// Whether that can change what the rest of the action does, or whether it commits.
    steers: bool,
}

impl UnreadCode {
    pub fn new(model: &Model, action: &Action, own: &Footprint, enforced: &[RuleId]) -> Self {
        let writes = model.unread_writes(action);
        let steers = writes.as_ref().is_none_or(|writes| {
            let meets = |&id: &RuleId| {
                !model
                    .reads(None, &model.rules[id].claim.formula)
                    .is_disjoint(writes)
            };
            !writes.is_empty() && (!own.reads.is_disjoint(writes) || enforced.iter().any(meets))
        });
        Self { writes, steers }
    }

    /// What the unread code says that it writes, if it all does.
    pub fn listed_writes(&self) -> Option<&BTreeSet<Relation>> {
        self.writes.as_ref()
    }

    pub fn covers_loops(&self) -> bool {
        self.steers
    }

    pub fn covers(
        &self,
        model: &Model,
        action: &Action,
        property: &Property,
        is_affected: bool,
    ) -> bool {
        let writes = match &self.writes {
            None => return true,
            Some(writes) if writes.is_empty() => return false,
            Some(writes) => writes,
        };
        let reads = match property {
            Property::Invariant(id) | Property::Avoids(Failure::Constraint(id)) => {
                model.reads(None, &model.rules[*id].claim.formula)
            }
            Property::Ensures(index) => model.reads(Some(action), &action.ensures[*index].formula),
            Property::Avoids(Failure::Restrict(field)) => {
                let links = SetExpr::Follow(
                    Box::new(SetExpr::All(model.fields[*field].owner)),
                    vec![Step::Forward(*field)],
                );
                model.reads(None, &Formula::Some(links))
            }
            // What an assert reads, the action does.
            Property::Avoids(Failure::Assert(_)) => BTreeSet::new(),
        };
        is_affected && self.steers || !reads.is_disjoint(writes)
    }
}
