//! Decides an action's loops, and with that how each one may be modelled.

use std::collections::BTreeMap;

use super::action::Subject;
use super::cost::Cost;
use super::focus;
use super::ladder::{Attempts, Decision, Ladder};
use super::query::Inquiry;
use super::reasons;
use crate::encode::{Goal, LoopModel, Plan};
use crate::explain;
use crate::findings::{LoopReport, LoopVerdict};
use crate::interpreter::{self, Budget, Start};
use crate::model::{Loop, Stmt, StmtId};

/// A recursion makes many copies of a loop. None can be proved, so only so many are searched.
const SEARCHED_COPIES: usize = 2;

#[derive(Default)]
pub struct Loops {
    /// Coexecutes only the loops whose cover checks have passed.
    pub plan: Plan,
    /// Of all the cover checks.
    pub cost: Cost,
    verdicts: BTreeMap<StmtId, LoopVerdict>,
}

pub fn decide(subject: &Subject) -> Loops {
    let mut loops = Loops::default();
    // In source order, because a loop's context is all that runs before it.
    let all = subject.action.loops();
    let mut rest = all.as_slice();
    while let Some((outer, _)) = rest.first() {
        let (nest, later) =
            rest.split_at(rest.partition_point(|(stmt, _)| outer.contains(stmt.id)));
        loops.settle(subject, nest);
        rest = later;
    }
    loops
}

impl Loops {
    /// One report for each loop as written, with the worst verdict over the calls that reach it.
    pub fn reports(&self, subject: &Subject) -> Vec<LoopReport> {
        let (model, action) = (subject.session.model, subject.action);
        let mut reports: Vec<LoopReport> = Vec::new();
        for (stmt, spec) in action.loops() {
            let Some(verdict) = self.verdicts.get(&stmt.id) else {
                continue;
            };
            match reports.iter_mut().find(|report| report.name == spec.name) {
                Some(report) if severity(verdict) > severity(&report.verdict) => {
                    report.verdict = verdict.clone()
                }
                Some(_) => {}
                None => reports.push(LoopReport {
                    tracking: Default::default(),
                    action: action.name.clone(),
                    name: spec.name.clone(),
                    location: model.sources.origin(stmt.span),
                    effects: explain::effects(model, action, spec),
                    partial: subject.doubt.covers_loops(),
                    verdict: verdict.clone(),
                }),
            }
        }
        reports
    }

    fn interferes(&self, id: StmtId) -> bool {
        matches!(
            self.verdicts.get(&id),
            Some(LoopVerdict::Interfering { .. })
        )
    }

    /// Decides a loop and all those inside it. Their cover checks assume one another, in a single
    /// induction, so none counts until all that are still hoped for have passed.
    fn settle(&mut self, subject: &Subject, nest: &[(&Stmt, &Loop)]) {
        loop {
            let mut hopefuls = nest.to_vec();
            hopefuls.retain(|(stmt, _)| !self.verdicts.contains_key(&stmt.id));
            let mut hoped = self.plan.clone();
            for (stmt, _) in &hopefuls {
                hoped.set(stmt.id, LoopModel::Coexecute);
            }
            let failure = hopefuls.iter().find_map(|(stmt, spec)| {
                Some((stmt.id, self.objection(subject, stmt.id, spec, &hoped)?))
            });
            let Some((id, verdict)) = failure else {
                self.verdicts.extend(
                    hopefuls
                        .iter()
                        .map(|(stmt, _)| (stmt.id, LoopVerdict::Coexecutable)),
                );
                self.plan = hoped;
                return;
            };
            // A check may have been left open only by the false hope for this loop.
            if matches!(verdict, LoopVerdict::Interfering { .. }) {
                for (stmt, _) in nest {
                    if !self.interferes(stmt.id) {
                        self.verdicts.remove(&stmt.id);
                    }
                }
            }
            self.verdicts.insert(id, verdict);
        }
    }

    /// The loop's verdict, unless its cover check passes under `hoped`.
    fn objection(
        &mut self,
        subject: &Subject,
        id: StmtId,
        spec: &Loop,
        hoped: &Plan,
    ) -> Option<LoopVerdict> {
        let (model, action) = (subject.session.model, subject.action);
        let mut inquiry = Inquiry::new(subject, Goal::Interferes(id), &spec.name);
        let replay = |start: &Start, budget: Budget| {
            interpreter::find_interference(model, action, start, id, budget)
        };
        let is_earlier_copy =
            |(stmt, other): &(&Stmt, &Loop)| stmt.id < id && other.name == spec.name;
        if action.recurses()
            && action.loops().into_iter().filter(is_earlier_copy).count() >= SEARCHED_COPIES
        {
            let why = reasons::for_loop(Attempts::recursive(), subject.session.options);
            return Some(LoopVerdict::Unknown(why));
        }
        let decision = match focus::proves(&inquiry, hoped, &spec.name) {
            true => Decision::Impossible(hoped.clone()),
            false => Ladder::new(&mut inquiry, &replay).climb(hoped, &self.plan),
        };
        self.cost = self.cost + inquiry.cost.get();
        match decision {
            Decision::Impossible(_) => None,
            Decision::Found(witness) => Some(LoopVerdict::Interfering {
                witness: Box::new(explain::witness(model, action, id, &witness)),
            }),
            Decision::Open(attempts) => Some(LoopVerdict::Unknown(reasons::for_loop(
                *attempts,
                subject.session.options,
            ))),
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
