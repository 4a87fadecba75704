//! How each loop of an action is modelled.

use std::collections::BTreeMap;

use crate::model::{Formula, StmtId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoopModel {
    /// Exact, but only once the loop's cover check has passed.
    Coexecute,
    /// Some of the runs: those of at most this many iterations.
    Unroll(u32),
    /// All the runs and more: whatever the body can write is arbitrary, but for these invariants.
    Abstract(Vec<Formula>),
}

/// A loop that the plan leaves out is abstracted with no invariants, which is always sound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan(BTreeMap<StmtId, LoopModel>);

impl Plan {
    pub fn set(&mut self, id: StmtId, model: LoopModel) {
        self.0.insert(id, model);
    }

    pub fn get(&self, id: StmtId) -> &LoopModel {
        static UNCONSTRAINED: LoopModel = LoopModel::Abstract(Vec::new());
        self.0.get(&id).unwrap_or(&UNCONSTRAINED)
    }

    pub fn coexecutes(&self, id: StmtId) -> bool {
        *self.get(id) == LoopModel::Coexecute
    }

    /// The plan for a search, whose every model must be a real run.
    pub fn unrolled(&self, loops: impl IntoIterator<Item = StmtId>, iterations: u32) -> Self {
        let mut plan = self.clone();
        for id in loops.into_iter().filter(|&id| !self.coexecutes(id)) {
            plan.set(id, LoopModel::Unroll(iterations));
        }
        plan
    }
}
