//! Finds the types that the rules leave empty. Without them a hard query can fall apart.

use std::collections::BTreeSet;

use super::SpecContext;
use super::goal::GoalContext;
use super::metered::Metered;
use crate::evidence::EmptyTypes;
use crate::model::{EntityId, Relation};
use crate::solver::STRATEGIES;

/// Such a proof is short if there is one.
const EFFORT: u64 = 20_000;
const MOST_TYPES: usize = 8;

/// Among those that the goal's assumed rules mention.
pub fn of_goal(goal: &GoalContext) -> EmptyTypes {
    let prover = goal.solver.prover(&STRATEGIES[..1], EFFORT);
    let first_few = |mentioned: Vec<_>| mentioned.into_iter().take(MOST_TYPES).collect();
    prover.empty_types(goal.of.spec.model, &goal.premises.related(), first_few)
}

impl SpecContext<'_> {
    /// Those of `types` that no valid store has a row of, where that is quick to prove.
    pub fn empty_types(&self, types: &BTreeSet<EntityId>) -> BTreeSet<EntityId> {
        let rows = types.iter().copied().map(Relation::Live);
        let rules = self.readers.of(&rows.collect());
        let solver = Metered::new(self, "rules", "empty");
        let among = |mentioned: Vec<_>| {
            mentioned
                .into_iter()
                .filter(|id| types.contains(id))
                .collect()
        };
        let empty =
            (solver.prover(&STRATEGIES[..1], EFFORT)).empty_types(self.model, &rules, among);
        empty.types().clone()
    }
}
