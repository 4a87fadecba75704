//! One proof for all that is open in an action.

use std::time::Instant;

use super::metered::Metered;
use super::{ActionContext, Cost};
use crate::evidence::{Cover, Evidence, Piecewise};
use crate::model::{Property, StmtId};
use crate::slicing::Outline;
use crate::symbolic::{LoopDeletes, has_plain_inside};

/// For each case of a check.
pub const FEW_CONFLICTS: u32 = 300;
const EFFORT: u64 = 100_000_000;
/// It has the time of so many checks, if it is for that many.
const MOST_SHARES: usize = 4;
/// Each costs time in proportion to the whole. With more, the action is one that does the same to
/// many tables, and their slices are small and alike.
const MOST_CHECKS: usize = 400;

impl ActionContext<'_> {
    /// One answer for each property. Those that no statement can break need no query.
    pub(super) fn prove_together<'o>(
        &self,
        outline: &Outline<'o>,
        properties: &[Property],
        deletes: LoopDeletes,
        conflicts: u32,
    ) -> (Vec<Option<Evidence<'o>>>, Cost) {
        let plain = |property| Piecewise::new(outline, property, &[]).map(Evidence::Piecewise);
        let mut proofs = Vec::from_iter(properties.iter().map(plain));
        let open = (properties.iter().zip(&mut proofs)).filter(|(_, proof)| proof.is_none());
        let (open, slots): (Vec<_>, Vec<_>) = open.map(|(it, slot)| (it.clone(), slot)).unzip();
        let mut solver = Metered::new(self.spec, &self.action.name, "all");
        if (1..=MOST_CHECKS).contains(&open.len()) {
            solver.deadline = self.spec.deadline_of(open.len().min(MOST_SHARES) as u32);
            let found = solver
                .prover(&[], EFFORT)
                .prove_together(outline, &open, deletes, conflicts);
            for (slot, proof) in slots.into_iter().zip(found) {
                *slot = proof.map(Evidence::Instantiated);
            }
        }
        (proofs, solver.cost())
    }

    /// The covers that one query gives these loops, with each one's share of the cost.
    pub(super) fn cover_together<'o>(
        &self,
        outline: &Outline<'o>,
        mut ids: Vec<StmtId>,
        end: Option<Instant>,
    ) -> (Vec<Cover<'o>>, Vec<(StmtId, Cost)>) {
        let is_plain = |each| has_plain_inside(self.spec.model, self.action, each);
        ids.retain(|&id| self.action.loop_at(id).is_some_and(is_plain));
        if ids.is_empty() || !self.spec.options.shortcuts {
            return Default::default();
        }
        let mut solver = Metered::new(self.spec, &self.action.name, "covers");
        solver.deadline = end.unwrap_or(solver.deadline);
        let covers = (solver.prover(&[], EFFORT)).cover_together(outline, &ids, 10 * FEW_CONFLICTS);
        let share = solver.cost().share(ids.len());
        (covers, ids.into_iter().map(|id| (id, share)).collect())
    }

    /// [`Self::prove_together`] for one property, where a run of all the checks would try it.
    pub(super) fn prove_by_instances<'o>(
        &self,
        outline: &Outline<'o>,
        property: &Property,
        deletes: LoopDeletes,
    ) -> (Option<Evidence<'o>>, Cost) {
        if self.is_short() || !self.spec.options.shortcuts {
            return (None, Cost::default());
        }
        let one = std::slice::from_ref(property);
        let (mut proofs, cost) = self.prove_together(outline, one, deletes, FEW_CONFLICTS);
        (proofs.pop().flatten(), cost)
    }
}
