//! What must be shown of a loop's invariants before they may be assumed.

use super::Encoder;
use super::reach::Arrival;
use super::sets::Set;
use super::symbols::SymbolFamily;
use crate::logic::{Predicate, Prop, TooLarge};
use crate::model::{Formula, StmtId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Before any iteration.
    Entry,
    /// After one more iteration, from any store that the plan allows between two.
    Step,
}

/// A moment at which a loop's invariants must hold, and whether each one does.
pub struct Checkpoint {
    pub run: Arrival,
    pub holds: Vec<Prop>,
}

impl Encoder<'_> {
    pub fn checkpoints(&self, id: StmtId, phase: Phase, claims: &[Formula]) -> Vec<Checkpoint> {
        let Some(spec) = self.loop_at(id) else {
            return Vec::new();
        };
        let mut checkpoints = Vec::new();
        for run in self.arrivals(id) {
            let site = self.enter(id, spec, &run.within, &run.store);
            if phase == Phase::Entry {
                let holds = self.loop_invariants(&site, claims, &run.store, &Set::default());
                checkpoints.push(Checkpoint { run, holds });
                continue;
            }
            for (turn, mut inside) in self.turns(&site, &run) {
                let after = self.block(&spec.body, &inside.within, &inside.store);
                let done = self.union([turn.done, Set::of(turn.key)]);
                let holds = self.loop_invariants(&site, claims, &after.store, &done);
                inside.path = self.logic.and([inside.path, after.completes]);
                inside.store = after.store;
                checkpoints.push(Checkpoint { run: inside, holds });
            }
        }
        checkpoints
    }

    /// For each claim, whether it is false at one of the checkpoints.
    pub fn induction_fails(
        &self,
        checkpoints: &[Checkpoint],
        claims: usize,
    ) -> Result<Vec<Prop>, TooLarge> {
        let logic = self.logic;
        let fails = |index: usize| {
            let cases = checkpoints.iter();
            logic.or(cases.map(|at| logic.and([at.run.path, logic.not(at.holds[index])])))
        };
        (0..claims)
            .map(|index| self.finished(fails(index)))
            .collect()
    }

    /// In a plan with switches, whether one of a loop's invariants is not assumed after all.
    pub fn disabled(&self, id: StmtId, index: usize) -> Prop {
        match self.search.is_some_and(|plan| plan.can_disable_invariants) {
            true => self.flag(SymbolFamily::Disabled(id, index), &[]),
            false => Prop::FALSE,
        }
    }

    pub fn switches(&self) -> Vec<Predicate> {
        let found = self.predicates(|family| matches!(family, SymbolFamily::Disabled(..)));
        found.into_iter().map(|(_, symbol)| symbol).collect()
    }

    /// The predicates behind whatever the plan leaves arbitrary.
    pub fn arbitrary_predicates(&self) -> Vec<Predicate> {
        let found = self.predicates(|family| matches!(family, SymbolFamily::Fresh(_)));
        found.into_iter().map(|(_, symbol)| symbol).collect()
    }
}
