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
            SavedCheck::Violated(start) => {
                let start = start.resolve(model, action)?;
                let run = Replayed::violation(model, action, &start, property, REPLAY)?;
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
            Evidence::Violation(found) => {
                SavedCheck::Violated(SavedStart::new(model, action, &found.run.start)?)
            }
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
                SavedLoop::Interfering(start) => {
                    let start = start.resolve(model, action)?;
                    let found = Replayed::interference(model, action, &start, stmt.id, REPLAY)?;
                    loops.add_interference(&found);
                }
                SavedLoop::Unknown(saved) => loops.give_up(stmt.id, memory.unknown(saved)?),
            }
        }
        loops.add_cover(&saved.covers.cover(&memory.prints, covered)?);
        Some(loops.into_final())
    }

    pub(super) fn remember_loops(&self, memory: &Memory, loops: &Loops) -> Option<()> {
        let (model, action) = (self.spec.model, self.action);
        let verdicts = self
            .loops
            .iter()
            .map(|(stmt, _)| match loops.verdict(stmt.id)? {
                LoopVerdict::Coexecutable => Some(SavedLoop::Coexecutable),
                LoopVerdict::Interfering { .. } => {
                    SavedStart::new(model, action, loops.start(stmt.id)?)
                        .map(SavedLoop::Interfering)
                }
                LoopVerdict::Unknown(why) => Some(SavedLoop::Unknown(memory.saved_unknown(why))),
            });
        memory.added().loops = Some(SavedLoops {
            verdicts: verdicts.collect::<Option<_>>()?,
            covers: Receipt::of_covers(&memory.prints, &loops.plan)?,
        });
        Some(())
    }
}
