//! One proof for all that is open in an action.

use super::ActionContext;
use super::metered::Metered;
use crate::evidence::{Evidence, Piecewise};
use crate::model::Property;
use crate::slicing::Outline;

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
        conflicts: u32,
    ) -> Vec<Option<Evidence<'o>>> {
        let plain = |property| Piecewise::new(outline, property, &[]).map(Evidence::Piecewise);
        let mut proofs = Vec::from_iter(properties.iter().map(plain));
        let open = (properties.iter().zip(&mut proofs)).filter(|(_, proof)| proof.is_none());
        let (open, slots): (Vec<_>, Vec<_>) = open.map(|(it, slot)| (it.clone(), slot)).unzip();
        if (1..=MOST_CHECKS).contains(&open.len()) {
            let mut solver = Metered::new(self.spec, &self.action.name, "all");
            solver.deadline = self.spec.deadline_of(open.len().min(MOST_SHARES) as u32);
            let found = solver
                .prover(&[], EFFORT)
                .prove_together(outline, &open, conflicts);
            for (slot, proof) in slots.into_iter().zip(found) {
                *slot = proof.map(Evidence::Instantiated);
            }
        }
        proofs
    }
}
