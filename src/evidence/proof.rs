//! A conjecture with every case settled.

use std::collections::BTreeSet;

use super::unsat::Statement;
use super::{Case, Conjecture, Rules, Unsat};
use crate::encode::{Goal, LoopInvariants, LoopModels, Phase};
use crate::model::{StmtId, loops};

/// No run reaches the conjecture's goal, from a store of any size.
pub struct Proof<'a> {
    conjecture: Conjecture<'a>,
    loops: LoopModels,
    invariants: LoopInvariants,
    assumed: Rules,
}

impl<'a> Proof<'a> {
    /// What a proof that assumes these invariants has to settle: the goal first, and then that
    /// each holds on entry and after any iteration.
    pub fn cases(invariants: &LoopInvariants) -> Vec<Case> {
        let inductive = invariants.iter().flat_map(|((id, _), formula)| {
            [Phase::Entry, Phase::Step].map(|phase| Case::Invariant(id, phase, formula.clone()))
        });
        [Case::Goal].into_iter().chain(inductive).collect()
    }

    /// `None` unless the parts share one conjecture and one plan, and settle all its [cases](Self::cases).
    pub fn new(invariants: &LoopInvariants, parts: &[Unsat<'a>]) -> Option<Self> {
        let (conjecture, loops) = parts.first()?.about();
        let is_settled = |case: &Case| parts.iter().any(|part| part.settles(case, invariants));
        let is_whole = parts.iter().all(|part| part.about() == (conjecture, loops))
            && Self::cases(invariants).iter().all(is_settled);
        is_whole.then(|| Self {
            conjecture: conjecture.clone(),
            loops: loops.clone(),
            invariants: invariants.clone(),
            assumed: parts
                .iter()
                .flat_map(|part| &part.assumed)
                .copied()
                .collect(),
        })
    }

    /// The loop invariants that it has proved on the way.
    pub fn invariants(&self) -> &LoopInvariants {
        &self.invariants
    }

    pub fn goal(&self) -> &Goal {
        self.conjecture.goal()
    }

    /// Those that its queries have in them.
    pub fn loops(&self) -> BTreeSet<StmtId> {
        loops(self.conjecture.body())
            .iter()
            .map(|(stmt, _)| stmt.id)
            .collect()
    }

    pub fn coexecutes(&self, id: StmtId) -> bool {
        self.loops.coexecutes(id)
    }

    /// The rules that it needs the start to keep.
    pub(super) fn assumed(&self) -> &Rules {
        &self.assumed
    }

    pub(super) fn statement(&self) -> &Statement<'a> {
        self.conjecture.statement()
    }
}
