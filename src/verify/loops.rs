//! Decides an action's loops, and with that how each one may be modelled.

use std::collections::BTreeMap;

use super::action::Subject;
use super::ladder::{Decision, Ladder};
use super::query::Inquiry;
use super::reasons;
use crate::encode::{Goal, LoopModel, Plan};
use crate::explain;
use crate::findings::{LoopReport, LoopVerdict};
use crate::interpreter::{self, Budget, Start};
use crate::model::{Loop, Stmt, StmtId, StmtKind, statements};

#[derive(Default)]
pub struct Loops {
    /// Coexecutes only the loops whose cover checks have passed.
    pub plan: Plan,
    verdicts: BTreeMap<StmtId, LoopVerdict>,
}

pub fn decide(subject: &Subject) -> Loops {
    let mut loops = Loops::default();
    loops.settle_block(subject, &subject.action.body);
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
                    action: action.name.clone(),
                    name: spec.name.clone(),
                    location: model.sources.location(stmt.span),
                    effects: explain::effects(model, action, spec),
                    verdict: verdict.clone(),
                }),
            }
        }
        reports
    }

    pub fn interferes(&self, id: StmtId) -> bool {
        matches!(
            self.verdicts.get(&id),
            Some(LoopVerdict::Interfering { .. })
        )
    }

    /// In source order, because a loop's context is all that runs before it.
    fn settle_block(&mut self, subject: &Subject, block: &[Stmt]) {
        for stmt in block {
            if let StmtKind::For(spec) = &stmt.kind
                && self.settle_nest(subject, stmt, spec)
            {
                continue;
            }
            for inner in stmt.blocks() {
                self.settle_block(subject, inner);
            }
        }
    }

    /// Whether a loop and all those inside it are coexecutable. Their cover checks assume one
    /// another, in a single induction, so none counts until all have passed.
    fn settle_nest(&mut self, subject: &Subject, stmt: &Stmt, spec: &Loop) -> bool {
        if self.interferes(stmt.id) {
            return false;
        }
        let inner: Vec<(StmtId, &Loop)> = statements(&spec.body)
            .into_iter()
            .filter_map(|stmt| match &stmt.kind {
                StmtKind::For(spec) => Some((stmt.id, spec)),
                _ => None,
            })
            .collect();
        let mut hoped = self.plan.clone();
        for id in inner.iter().map(|&(id, _)| id).chain([stmt.id]) {
            hoped.set(id, LoopModel::Coexecute);
        }
        if !self.has_cover(subject, stmt.id, spec, Some(&hoped)) {
            return false;
        }
        let uncovered = inner
            .iter()
            .find(|&&(id, spec)| !self.has_cover(subject, id, spec, Some(&hoped)));
        if let Some((_, culprit)) = uncovered {
            self.has_cover(subject, stmt.id, spec, None);
            if let Some(LoopVerdict::Unknown(undecided)) = self.verdicts.get_mut(&stmt.id) {
                reasons::blame_inner_loop(undecided, &culprit.name);
            }
            return false;
        }
        for id in inner.iter().map(|&(id, _)| id).chain([stmt.id]) {
            self.verdicts.insert(id, LoopVerdict::Coexecutable);
        }
        self.plan = hoped;
        true
    }

    /// Records any verdict but a pass, which is the caller's to grant.
    fn has_cover(
        &mut self,
        subject: &Subject,
        id: StmtId,
        spec: &Loop,
        proof: Option<&Plan>,
    ) -> bool {
        if self.interferes(id) {
            return false;
        }
        let (model, action) = (subject.session.model, subject.action);
        let mut inquiry = Inquiry::new(subject, Goal::Interferes(id), &spec.name);
        let replay = |start: &Start, budget: Budget| {
            interpreter::find_interference(model, action, start, id, budget)
        };
        let verdict = match Ladder::new(&mut inquiry, &replay).climb(proof, &self.plan) {
            Decision::Impossible => return true,
            Decision::Found(witness) => LoopVerdict::Interfering {
                witness: Box::new(explain::witness(model, action, id, &witness)),
            },
            Decision::Open(attempts) => {
                LoopVerdict::Unknown(reasons::for_loop(&attempts, subject.session.options))
            }
        };
        self.verdicts.insert(id, verdict);
        false
    }
}

fn severity(verdict: &LoopVerdict) -> u8 {
    match verdict {
        LoopVerdict::Coexecutable => 0,
        LoopVerdict::Unknown(_) => 1,
        LoopVerdict::Interfering { .. } => 2,
    }
}
