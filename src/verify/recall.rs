//! Verdicts from the cache, and into it.

use std::collections::BTreeSet;

use super::memory::{Memory, SavedCheck, SavedLoop, SavedLoops, SavedMethod};
use super::portfolio::REPLAY_STEPS;
use super::{ActionContext, Loops};
use crate::cache::SavedStart;
use crate::evidence::{Evidence, Receipt, Replayed};
use crate::findings::{Check, LoopInvariant, LoopVerdict, Method};
use crate::interpreter::Budget;
use crate::model::Property;

const REPLAY: Budget = Budget::steps(REPLAY_STEPS);

impl<'a> ActionContext<'a> {
    pub(super) fn recall_check(&self, memory: &Memory, property: &Property) -> Option<Check> {
        let (model, action) = (self.spec.model, self.action);
        let (method, saved) = memory.known().checks.get(&memory.prints.of(property))?;
        let mut loop_invariants = Vec::new();
        let evidence = match saved {
            SavedCheck::Proved(receipt, invariants) => {
                let shown = |(name, formula)| LoopInvariant { name, formula };
                loop_invariants.extend(invariants.iter().cloned().map(shown));
                Evidence::Recalled(receipt.check(&memory.prints, property)?)
            }
            SavedCheck::Violated(start, choices) => {
                let start = start.resolve(model, action)?;
                let run =
                    Replayed::violation(model, action, &start, property, REPLAY.advised(choices))?;
                Evidence::Violation(Box::new(run))
            }
            SavedCheck::Unknown(saved) => Evidence::Nothing(memory.unknown(saved)?),
        };
        Some(Check {
            loop_invariants,
            ..self.report(property, method.0, evidence)
        })
    }

    pub(super) fn remember_check(
        &self,
        memory: &Memory,
        property: &Property,
        method: Method,
        evidence: &Evidence,
        invariants: &[LoopInvariant],
    ) -> Option<()> {
        let (model, action) = (self.spec.model, self.action);
        let saved = match evidence {
            Evidence::Violation(found) => SavedCheck::Violated(
                SavedStart::new(model, action, &found.run.start)?,
                found.run.choices.clone(),
            ),
            Evidence::Nothing(why) => SavedCheck::Unknown(memory.saved_unknown(why)),
            proof => {
                let shown = invariants
                    .iter()
                    .map(|it| (it.name.clone(), it.formula.clone()));
                let receipt = Receipt::of_check(&memory.prints, property, proof)?;
                SavedCheck::Proved(receipt, shown.collect())
            }
        };
        let key = memory.prints.of(property);
        memory
            .added()
            .checks
            .insert(key, (SavedMethod(method), saved));
        Some(())
    }

    /// All of them, or none.
    pub(super) fn recall_loops(&self, memory: &Memory) -> Option<Loops<'a>> {
        let (model, action) = (self.spec.model, self.action);
        let saved = memory.known().loops.as_ref()?;
        let (mut loops, mut covered) = (Loops::new(self), BTreeSet::new());
        for (place, (stmt, _)) in self.loops.iter().enumerate() {
            match saved.verdicts.get(place)? {
                SavedLoop::Coexecutable => covered.extend([stmt.id]),
                SavedLoop::Interfering(start, choices) => {
                    let start = start.resolve(model, action)?;
                    let found = Replayed::interference(
                        model,
                        action,
                        &start,
                        stmt.id,
                        REPLAY.advised(choices),
                    )?;
                    loops.add_interference(&found);
                }
                SavedLoop::Unknown(saved) => loops.give_up(stmt.id, memory.unknown(saved)?),
            }
        }
        loops.add_cover(&saved.covers.cover(&memory.prints, covered)?);
        loops.is_final = saved.is_final;
        Some(loops)
    }

    pub(super) fn remember_loops(&self, memory: &Memory, loops: &Loops) -> Option<()> {
        let (model, action) = (self.spec.model, self.action);
        let verdicts = self
            .loops
            .iter()
            .map(|(stmt, _)| match loops.verdict(stmt.id)? {
                LoopVerdict::Coexecutable => Some(SavedLoop::Coexecutable),
                LoopVerdict::Interfering { .. } => {
                    let witness = loops.witness(stmt.id)?;
                    let start = SavedStart::new(model, action, &witness.start)?;
                    Some(SavedLoop::Interfering(start, witness.choices.clone()))
                }
                LoopVerdict::Unknown(why) => Some(SavedLoop::Unknown(memory.saved_unknown(why))),
            });
        memory.added().loops = Some(SavedLoops {
            verdicts: verdicts.collect::<Option<_>>()?,
            is_final: loops.is_final,
            covers: Receipt::of_covers(&memory.prints, &loops.plan)?,
        });
        Some(())
    }
}
