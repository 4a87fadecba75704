//! How each loop of an action is modelled.

use std::collections::BTreeMap;

use crate::model::{Action, Formula, StmtId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoopModel {
    /// Exact, but only once the loop's cover check has passed.
    Coexecute,
    /// Exact for any loop, and much harder for a solver.
    Sequence,
    /// Some of the runs: those of at most this many iterations.
    Unroll(u32),
    /// All the runs and more: whatever the body can write is arbitrary, but for these invariants.
    Abstract(Vec<Formula>),
}

/// A loop that the plan leaves out is abstracted with no invariants, which is always sound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    loops: BTreeMap<StmtId, LoopModel>,
    tentative: bool,
}

impl Plan {
    pub fn sequential(action: &Action) -> Self {
        let loops = action.loops().into_iter();
        Self {
            loops: loops
                .map(|(stmt, _)| (stmt.id, LoopModel::Sequence))
                .collect(),
            tentative: false,
        }
    }

    pub fn set(&mut self, id: StmtId, model: LoopModel) {
        self.loops.insert(id, model);
    }

    pub fn get(&self, id: StmtId) -> &LoopModel {
        static UNCONSTRAINED: LoopModel = LoopModel::Abstract(Vec::new());
        self.loops.get(&id).unwrap_or(&UNCONSTRAINED)
    }

    pub fn coexecutes(&self, id: StmtId) -> bool {
        *self.get(id) == LoopModel::Coexecute
    }

    /// Whether the loop's model has just the runs that the loop has.
    pub fn is_exact(&self, id: StmtId) -> bool {
        matches!(self.get(id), LoopModel::Coexecute | LoopModel::Sequence)
    }

    /// Each abstracted loop that the plan lists, with its invariants.
    pub fn invariants(&self) -> impl Iterator<Item = (StmtId, &[Formula])> {
        self.loops.iter().filter_map(|(&id, model)| match model {
            LoopModel::Abstract(invariants) => Some((id, invariants.as_slice())),
            _ => None,
        })
    }

    /// The plan with only those invariants that `keep` accepts, by loop and position.
    pub fn keeping(&self, keep: impl Fn(StmtId, usize) -> bool) -> Self {
        let mut plan = self.clone();
        for (id, invariants) in self.invariants() {
            let kept = invariants
                .iter()
                .enumerate()
                .filter(|&(index, _)| keep(id, index));
            plan.set(
                id,
                LoopModel::Abstract(kept.map(|(_, f)| f.clone()).collect()),
            );
        }
        plan
    }

    /// The plan in which the solver may waive any invariant, so that one formula can try out
    /// many subsets of them.
    pub fn tentative(&self) -> Self {
        Self {
            tentative: true,
            ..self.clone()
        }
    }

    pub fn is_tentative(&self) -> bool {
        self.tentative
    }

    /// The plan for a search, whose every model must be a real run.
    pub fn unrolled(&self, loops: impl IntoIterator<Item = StmtId>, iterations: u32) -> Self {
        let mut plan = self.clone();
        for id in loops.into_iter().filter(|&id| !self.is_exact(id)) {
            plan.set(id, LoopModel::Unroll(iterations));
        }
        plan
    }
}
