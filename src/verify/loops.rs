//! Decides an action's loops, and with that how each one may be modelled.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use super::goal::GoalContext;
use super::portfolio::{Attempts, Decision, Portfolio};
use super::slicing::{Extent, Slices};
use super::{ActionContext, Cost, reasons};
use crate::evidence::{Cover, Interference, Proof, ProofPlan, Replayed};
use crate::explain;
use crate::findings::{LoopReport, LoopVerdict, Undecided};
use crate::interpreter::{Exploration, Start, Witness};
use crate::model::{self, Loop, Relation, Stmt, StmtId};
use crate::slicing::Outline;

/// A recursion makes many copies of a loop. None can be proved, so only so many are searched.
const SEARCHED_COPIES: usize = 2;

#[derive(Clone)]
pub struct Loops<'a> {
    /// Coexecutes the loops whose cover checks have passed.
    pub plan: ProofPlan<'a>,
    /// Of each cover check.
    costs: BTreeMap<StmtId, Cost>,
    verdicts: BTreeMap<StmtId, LoopVerdict>,
    witnesses: BTreeMap<StmtId, Witness>,
    /// Whether all has been tried on those that are open.
    pub(super) is_final: bool,
}

/// What the cover checks of one nest share.
struct Round<'r, 'a> {
    context: &'r ActionContext<'a>,
    outline: &'r Outline<'a>,
    /// The least goes with no other attempt, and the greatest with all.
    extent: Extent,
    /// For all of them together.
    end: Option<Instant>,
}

enum Uncovered<'a> {
    Interferes(Box<Replayed<'a, Interference>>),
    Open(StmtId, Undecided),
}

type Nest<'a> = [(&'a Stmt, &'a Loop)];

impl<'a> ActionContext<'a> {
    pub fn decide_loops(&self) -> Loops<'a> {
        self.finish_loops(&self.try_loops(&self.outline(), None, None), None)
    }

    /// Those of a long action, and of a loop that can stop short.
    pub(super) fn has_costly_covers(&self) -> bool {
        self.spec.options.shortcuts && (self.is_long() || !self.is_short() && !self.action.atomic)
    }

    /// Whether a loop makes a choice that its source doesn't have. Such choices multiply the cases of a cover.
    pub(super) fn has_loose_loops(&self) -> bool {
        let mut inside = (self.loops.iter()).flat_map(|(_, each)| model::statements(&each.body));
        self.spec.options.shortcuts && inside.any(|stmt| stmt.approximates.is_some())
    }

    /// With cheap attempts alone. If only some relations are `wanted`, a nest that writes none gets the cheapest.
    pub(super) fn try_loops(
        &self,
        outline: &Outline<'a>,
        wanted: Option<&BTreeSet<Relation>>,
        end: Option<Instant>,
    ) -> Loops<'a> {
        let mut loops = Loops::new(self);
        if !self.is_short() {
            loops.cover_together(self, outline, end);
        }
        for nest in self.nests() {
            let writes = || {
                self.spec
                    .model
                    .footprint(self.action, &nest[0].1.body)
                    .writes
            };
            let round = Round {
                context: self,
                outline,
                extent: match wanted.is_some_and(|it| writes().is_disjoint(it)) {
                    true => Extent::Small,
                    false => Extent::Middling,
                },
                end,
            };
            loops.settle(&round, nest);
        }
        loops
    }

    /// Tries in full each nest in which those have left a loop open, until an `end` if one is given.
    pub(super) fn finish_loops(&self, first: &Loops<'a>, end: Option<Instant>) -> Loops<'a> {
        let mut loops = first.clone();
        if first.is_settled() {
            return loops;
        }
        let round = Round {
            context: self,
            outline: &self.outline(),
            extent: Extent::Far,
            end,
        };
        loops.verdicts.retain(|_, verdict| !is_open(verdict));
        // The cheap attempts settle nearly all of a short action's, so its turn comes only now.
        if self.is_short() {
            loops.cover_together(self, round.outline, end);
        }
        self.nests().for_each(|nest| loops.settle(&round, nest));
        loops.is_final = end.is_none();
        loops
    }

    /// In source order, because a loop's context is all that runs before it.
    fn nests(&self) -> impl Iterator<Item = &Nest<'a>> {
        let mut rest = self.loops.as_slice();
        std::iter::from_fn(move || {
            let inside = 1 + model::loops(&rest.first()?.1.body).len();
            rest.split_off(..inside)
        })
    }
}

fn is_open(verdict: &LoopVerdict) -> bool {
    matches!(verdict, LoopVerdict::Unknown(_))
}

impl<'a> Loops<'a> {
    pub(super) fn new(context: &ActionContext<'a>) -> Self {
        Self {
            plan: ProofPlan::havoc(context.action),
            costs: BTreeMap::new(),
            verdicts: BTreeMap::new(),
            witnesses: BTreeMap::new(),
            is_final: false,
        }
    }

    /// As they stand if the run ends when no more is `known` of them.
    pub(super) fn left_open(
        context: &ActionContext<'a>,
        known: Option<&Self>,
        why: &Undecided,
    ) -> Self {
        let mut loops = known.cloned().unwrap_or_else(|| Self::new(context));
        loops.verdicts.retain(|_, verdict| !is_open(verdict));
        for (stmt, _) in &context.loops {
            let unknown = || LoopVerdict::Unknown(why.clone());
            loops.verdicts.entry(stmt.id).or_insert_with(unknown);
        }
        loops
    }

    /// Of the cover checks of some loops.
    pub fn cost(&self, wanted: impl Fn(StmtId) -> bool) -> Cost {
        let costs = self.costs.iter().filter(|(id, _)| wanted(**id));
        costs.fold(Cost::default(), |sum, (_, &cost)| sum + cost)
    }

    pub(super) fn is_settled(&self) -> bool {
        self.is_final || !self.verdicts.values().any(is_open)
    }

    pub fn verdict(&self, id: StmtId) -> Option<&LoopVerdict> {
        self.verdicts.get(&id)
    }

    pub(super) fn witness(&self, id: StmtId) -> Option<&Witness> {
        self.witnesses.get(&id)
    }

    pub(super) fn add_cover(&mut self, cover: &Cover) {
        self.plan.coexecute(cover);
        self.verdicts.extend(cover.verdicts());
    }

    pub(super) fn add_interference(&mut self, found: &Replayed<Interference>) {
        self.verdicts.extend([found.verdict()]);
        self.witnesses.insert(found.of_loop, found.witness.clone());
    }

    pub(super) fn give_up(&mut self, id: StmtId, why: Undecided) {
        self.verdicts.insert(id, LoopVerdict::Unknown(why));
    }

    /// One report for each loop as written, with the worst verdict over the calls that reach it.
    pub fn reports(&self, context: &ActionContext) -> Vec<LoopReport> {
        let (model, action) = (context.spec.model, context.action);
        let mut reports: Vec<LoopReport> = Vec::new();
        for &(stmt, each) in &context.loops {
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

    /// Tries one query on those that have no verdict.
    fn cover_together(&mut self, context: &ActionContext, outline: &Outline, end: Option<Instant>) {
        let ids = context.loops.iter().map(|(stmt, _)| stmt.id);
        let open = ids.filter(|id| !self.verdicts.contains_key(id)).collect();
        let (covers, costs) = context.cover_together(outline, open, end);
        covers.iter().for_each(|it| self.add_cover(it));
        costs
            .into_iter()
            .for_each(|(id, cost)| self.charge(id, cost));
    }

    fn charge(&mut self, id: StmtId, cost: Cost) {
        let sum = self.costs.entry(id).or_default();
        *sum = *sum + cost;
    }

    /// Decides a loop and all those inside it. Their cover checks assume one another, so one that
    /// fails is taken out of the nest, and the others begin again.
    fn settle(&mut self, round: &Round, nest: &Nest) {
        loop {
            let mut open = nest.to_vec();
            open.retain(|(stmt, _)| !self.verdicts.contains_key(&stmt.id));
            let ids: BTreeSet<_> = open.iter().map(|(stmt, _)| stmt.id).collect();
            let proofs = (open.iter())
                .map(|(stmt, each)| self.check_cover(round, stmt.id, each, &ids))
                .collect::<Result<Vec<_>, _>>();
            match proofs {
                Ok(proofs) => return Cover::new(&proofs).iter().for_each(|it| self.add_cover(it)),
                Err(Uncovered::Open(id, why)) => self.give_up(id, why),
                // A check may have been left open only because it assumed this loop's cover.
                Err(Uncovered::Interferes(found)) => {
                    let is_in_nest = |id: &StmtId| nest.iter().any(|(stmt, _)| stmt.id == *id);
                    (self.verdicts).retain(|id, verdict| !is_open(verdict) || !is_in_nest(id));
                    self.add_interference(&found);
                }
            }
        }
    }

    fn check_cover<'c>(
        &mut self,
        round: &Round<'c, '_>,
        id: StmtId,
        each: &Loop,
        nest: &BTreeSet<StmtId>,
    ) -> Result<Proof<'c>, Uncovered<'c>> {
        let context = round.context;
        let (model, action) = (context.spec.model, context.action);
        let mut goal = GoalContext::of_cover(context, id, nest.clone(), &each.name);
        goal.solver.deadline = round.end.unwrap_or(goal.solver.deadline);
        let replay = |start: &Start, exploration: Exploration| {
            Replayed::interference(model, action, start, id, exploration)
        };
        let is_earlier_copy =
            |(stmt, other): &&(&Stmt, &Loop)| stmt.id < id && other.name == each.name;
        let earlier_copies = || context.loops.iter().filter(is_earlier_copy);
        // The loop's verdict is then known, and another copy seldom fares better.
        let has_failed = earlier_copies().any(|(stmt, _)| {
            (self.verdicts.get(&stmt.id)).is_some_and(|it| *it != LoopVerdict::Coexecutable)
        });
        let slices = Slices {
            goal: &goal,
            outline: round.outline,
            plan: &self.plan,
            extent: match has_failed {
                true => round.extent.min(Extent::Middling),
                false => round.extent,
            },
        };
        let decision = if goal.conjecture.is_none() && earlier_copies().count() >= SEARCHED_COPIES {
            Decision::Open(Box::new(Attempts::recursive()))
        } else if let Some(proof) = slices.prove() {
            Decision::Proved(proof)
        } else if round.extent == Extent::Far && !(has_failed && context.is_long()) {
            Portfolio::new(&mut goal, &replay).decide(&self.plan)
        } else if context.is_long() || round.extent == Extent::Small {
            Decision::Open(Box::default())
        } else {
            Portfolio::new(&mut goal, &replay).decide_briefly(&self.plan)
        };
        self.charge(id, goal.solver.cost());
        match decision {
            Decision::Proved(proof) => Ok(proof),
            Decision::Found(interference) => Err(Uncovered::Interferes(Box::new(interference))),
            Decision::Open(attempts) => {
                let why = reasons::for_loop(*attempts, context.spec.options);
                Err(Uncovered::Open(id, why))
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
