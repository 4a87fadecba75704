//! Decides an action's loops, and with that how each one may be modelled.

use std::collections::{BTreeMap, BTreeSet};

use super::goal::GoalContext;
use super::portfolio::{Attempts, Decision, Portfolio};
use super::{ActionContext, Cost, reasons, slicing};
use crate::evidence::{Cover, Proof, ProofPlan, Replayed};
use crate::explain;
use crate::findings::{LoopReport, LoopVerdict, Undecided};
use crate::interpreter::{Budget, Start};
use crate::model::{Loop, Stmt, StmtId};

/// A recursion makes many copies of a loop. None can be proved, so only so many are searched.
const SEARCHED_COPIES: usize = 2;

pub struct Loops<'a> {
    /// Coexecutes the loops whose cover checks have passed.
    pub plan: ProofPlan<'a>,
    /// Of all the cover checks.
    pub cost: Cost,
    verdicts: BTreeMap<StmtId, LoopVerdict>,
}

impl<'a> ActionContext<'a> {
    pub fn decide_loops(&self) -> Loops<'a> {
        let mut loops = Loops::with(self, BTreeMap::new());
        // In source order, because a loop's context is all that runs before it.
        let all = self.action.loops();
        let mut rest = all.as_slice();
        while let Some((outer, _)) = rest.first() {
            let (nest, later) =
                rest.split_at(rest.partition_point(|(stmt, _)| outer.contains(stmt.id)));
            loops.settle(self, nest);
            rest = later;
        }
        loops
    }
}

impl<'a> Loops<'a> {
    /// As they stand if the run is stopped before they are decided.
    pub(super) fn interrupted(context: &ActionContext<'a>) -> Self {
        let unknown =
            |(stmt, _): (&Stmt, _)| (stmt.id, LoopVerdict::Unknown(Undecided::interrupted()));
        let verdicts = context.action.loops().into_iter().map(unknown);
        Self::with(context, verdicts.collect())
    }

    fn with(context: &ActionContext<'a>, verdicts: BTreeMap<StmtId, LoopVerdict>) -> Self {
        Self {
            plan: ProofPlan::havoc(context.action),
            cost: Cost::default(),
            verdicts,
        }
    }

    /// One report for each loop as written, with the worst verdict over the calls that reach it.
    pub fn reports(&self, context: &ActionContext) -> Vec<LoopReport> {
        let (model, action) = (context.spec.model, context.action);
        let mut reports: Vec<LoopReport> = Vec::new();
        for (stmt, each) in action.loops() {
            let missing = || LoopVerdict::Unknown(Undecided::of_a_bug());
            let verdict = self.verdicts.get(&stmt.id).cloned().unwrap_or_else(missing);
            match reports.iter_mut().find(|report| report.name == each.name) {
                Some(report) if severity(&verdict) > severity(&report.verdict) => {
                    report.verdict = verdict;
                }
                Some(_) => {}
                None => reports.push(LoopReport {
                    tracking: Default::default(),
                    action: action.name.clone(),
                    name: each.name.clone(),
                    location: model.sources.origin(stmt.span),
                    effects: explain::effects(model, action, each),
                    partial: context.unread.covers_loops(),
                    verdict,
                }),
            }
        }
        reports
    }

    /// Decides a loop and all those inside it. Their cover checks assume one another, so one that
    /// fails is taken out of the nest, and the others begin again.
    fn settle(&mut self, context: &ActionContext, nest: &[(&Stmt, &Loop)]) {
        let interferes = |verdict: &LoopVerdict| matches!(verdict, LoopVerdict::Interfering { .. });
        loop {
            let mut open = nest.to_vec();
            open.retain(|(stmt, _)| !self.verdicts.contains_key(&stmt.id));
            let ids: BTreeSet<_> = open.iter().map(|(stmt, _)| stmt.id).collect();
            let proofs = (open.iter())
                .map(|(stmt, each)| self.check_cover(context, stmt.id, each, &ids))
                .collect::<Result<Vec<_>, _>>();
            let (id, verdict) = match proofs {
                Ok(proofs) => {
                    if let Some(cover) = Cover::new(&proofs) {
                        self.plan.coexecute(&cover);
                        self.verdicts.extend(cover.verdicts());
                    }
                    return;
                }
                Err(failure) => failure,
            };
            // A check may have been left open only because it assumed this loop's cover.
            if interferes(&verdict) {
                let is_in_nest = |id: &StmtId| nest.iter().any(|(stmt, _)| stmt.id == *id);
                (self.verdicts).retain(|id, verdict| interferes(verdict) || !is_in_nest(id));
            }
            self.verdicts.insert(id, verdict);
        }
    }

    fn check_cover<'c>(
        &mut self,
        context: &'c ActionContext<'c>,
        id: StmtId,
        each: &Loop,
        nest: &BTreeSet<StmtId>,
    ) -> Result<Proof<'c>, (StmtId, LoopVerdict)> {
        let (model, action) = (context.spec.model, context.action);
        let mut goal = GoalContext::of_cover(context, id, nest.clone(), &each.name);
        let replay = |start: &Start, budget: Budget| {
            Replayed::interference(model, action, start, id, budget)
        };
        let is_earlier_copy =
            |(stmt, other): &(&Stmt, &Loop)| stmt.id < id && other.name == each.name;
        let earlier_copies = || action.loops().into_iter().filter(is_earlier_copy).count();
        let decision = if goal.conjecture.is_none() && earlier_copies() >= SEARCHED_COPIES {
            Decision::Open(Box::new(Attempts::recursive()))
        } else if let Some(proof) = slicing::prove(&goal, &self.plan) {
            Decision::Proved(proof)
        } else {
            Portfolio::new(&mut goal, &replay).decide(&self.plan)
        };
        self.cost = self.cost + goal.solver.cost();
        match decision {
            Decision::Proved(proof) => Ok(proof),
            Decision::Found(interference) => Err(interference.verdict()),
            Decision::Open(attempts) => {
                let why = reasons::for_loop(*attempts, context.spec.options);
                Err((id, LoopVerdict::Unknown(why)))
            }
        }
    }
}

fn severity(verdict: &LoopVerdict) -> u8 {
    match verdict {
        LoopVerdict::Coexecutable => 0,
        LoopVerdict::Unknown(_) => 1,
        LoopVerdict::Interfering { .. } => 2,
    }
}
