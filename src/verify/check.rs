//! The verdict on one property of one action.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::goal::GoalContext;
use super::memory::Memory;
use super::portfolio::{Attempts, Decision, Portfolio};
use super::slicing::{Extent, Slices};
use super::{ActionContext, Approach, Cost, Loops, SpecContext, reasons};
use crate::encode::Goal;
use crate::evidence::{Evidence, Proof, ProofPlan, Replayed};
use crate::explain;
use crate::findings::{Check, CheckVerdict, LoopInvariant, Method, Tracking, Undecided};
use crate::infer;
use crate::interpreter::{Exploration, Start};
use crate::model::{Property, StmtId};
use crate::slicing::Outline;
use crate::symbolic::LoopDeletes;

/// How hard one pass over a check tries.
#[derive(Clone, Copy)]
pub enum Pass<'o> {
    /// Only proofs about slices, so its cost hardly grows with the action.
    Sliced(&'o Outline<'o>, Extent),
    /// One quick proof about the whole action, and the smallest stores.
    Brief,
    /// The first round of all that there is, in a part of the time.
    FirstRound,
    /// All that there is.
    Thorough(Approach),
}

/// What went into a verdict, beyond the cover checks.
#[derive(Default)]
pub struct Work {
    pub cost: Cost,
    /// Where one proof settled it: the loops that were not sliced away.
    pub loops: Option<BTreeSet<StmtId>>,
}

/// What the earlier passes over a check have done.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Earlier {
    /// How many cheap ones there have been.
    pub passes: usize,
    pub spent: Duration,
    /// No store with up to this many rows of a type violates it.
    pub searched: u32,
}

impl Pass<'_> {
    /// Whether an unknown that it has just given is the verdict. One past the budget was cut short.
    pub fn is_last(self, spec: &SpecContext) -> bool {
        matches!(self, Self::Thorough(_)) && !spec.is_over_budget()
    }
}

fn gather<'a>(
    goal: &mut GoalContext<'a>,
    property: &Property,
    loops: &Loops,
    pass: Pass<'a>,
    approach: Approach,
) -> Evidence<'a> {
    let context = goal.of;
    let (model, action) = (context.spec.model, context.action);
    let abstracted = context.loops_outside(|id| loops.plan.coexecutes(id));
    let open = |attempts| {
        let options = context.spec.options;
        Evidence::Nothing(reasons::for_property(
            attempts,
            approach,
            &abstracted,
            options,
        ))
    };
    goal.has_covers_alone =
        approach == Approach::Coexecution && !abstracted.is_empty() && goal.conjecture.is_some();
    let is_brief = goal.has_covers_alone || matches!(pass, Pass::Brief);
    let sequential = (approach == Approach::Sequential).then(|| ProofPlan::sequential(action));
    let plan = sequential.as_ref().unwrap_or(&loops.plan);
    let on_slices = |outline: &Outline<'a>, extent| {
        let slices = Slices {
            goal,
            outline,
            plan,
            extent,
        };
        // To take a loop's statements one by one is induction, which only `auto` may use.
        match approach == Approach::Auto || !outline.is_threatened_in_a_loop(property) {
            true => slices.prove_property(property),
            false => slices.prove().map(Evidence::Proof),
        }
    };
    let proof = match pass {
        Pass::Sliced(outline, extent) => {
            return on_slices(outline, extent).unwrap_or_else(|| open(Attempts::default()));
        }
        Pass::Brief | Pass::Thorough(Approach::Unroll(_)) => None,
        Pass::FirstRound | Pass::Thorough(_) => on_slices(&context.outline(), Extent::Far),
    };
    if let Some(proof) = proof {
        return proof;
    }
    let replay =
        |start: &Start, how: Exploration| Replayed::violation(model, action, start, property, how);
    let portfolio = Portfolio::new(goal, &replay);
    let decision = match approach {
        _ if is_brief => portfolio.decide_briefly(plan),
        Approach::Unroll(size) => portfolio.unroll(size),
        _ if matches!(pass, Pass::FirstRound) => portfolio.decide_in_one_round(plan),
        Approach::Auto => portfolio.decide(plan),
        _ => portfolio.decide_within(plan),
    };
    match decision {
        Decision::Proved(proof) => Evidence::Proof(proof),
        Decision::Found(run) => Evidence::Violation(Box::new(run)),
        Decision::Open(attempts) => open(*attempts),
    }
}

impl<'a> ActionContext<'a> {
    pub fn check(&self, property: &Property, loops: &Loops, approach: Approach) -> (Check, Work) {
        let started = Instant::now();
        let (proof, cost) = match approach {
            Approach::Auto => {
                self.prove_by_instances(&self.outline(), property, LoopDeletes::Followed)
            }
            _ => (None, Cost::default()),
        };
        if let Some(proof) = proof {
            let check = self.conclude(property, loops, approach, proof, None);
            let loops = Some(BTreeSet::new());
            return (check, Work { cost, loops });
        }
        let earlier = Earlier {
            spent: started.elapsed(),
            ..Earlier::default()
        };
        let (check, mut work) = self.pass(property, loops, Pass::Thorough(approach), earlier, None);
        work.cost = work.cost + cost;
        (check, work)
    }

    /// The verdict of the quick attempts, with no model of any loop.
    pub fn verdict_without_loops(&self, property: &Property) -> CheckVerdict {
        let outline = self.outline();
        // Otherwise the query would take the rule for the loop's invariant.
        if !outline.is_threatened_in_a_loop(property)
            && let (Some(proof), _) =
                self.prove_by_instances(&outline, property, LoopDeletes::Arbitrary)
        {
            return proof.verdict(self.action, property);
        }
        let (check, _) = self.check(property, &Loops::new(self), Approach::Coexecution);
        check.verdict
    }

    /// [`Self::check`], from one pass.
    pub(super) fn pass(
        &self,
        property: &Property,
        loops: &Loops,
        pass: Pass,
        earlier: Earlier,
        memory: Option<&Memory>,
    ) -> (Check, Work) {
        if let Some(check) = self.unaffected(property) {
            return (check, Work::default());
        }
        let name = self.spec.model.property_name(self.action, property);
        let mut goal = GoalContext::new(self, Goal::Violates(property.clone()), &name);
        goal.solver.deadline = self.spec.deadline(earlier.spent);
        if matches!(pass, Pass::FirstRound) {
            goal.solver.deadline = goal.solver.deadline.min(self.spec.early_deadline());
        }
        goal.searched = earlier.searched;
        let approach = match pass {
            Pass::Thorough(approach) if !self.loops.is_empty() => approach,
            _ => Approach::Auto,
        };
        let evidence = gather(&mut goal, property, loops, pass, approach);
        let is_verdict = pass.is_last(self.spec) || !matches!(evidence, Evidence::Nothing(_));
        let memory = memory.filter(|_| is_verdict);
        let work = Work {
            cost: goal.solver.cost(),
            loops: match &evidence {
                Evidence::Proof(proof) => Some(proof.loops()),
                _ => None,
            },
        };
        (
            self.conclude(property, loops, approach, evidence, memory),
            work,
        )
    }

    pub(super) fn conclude(
        &self,
        property: &Property,
        loops: &Loops,
        approach: Approach,
        evidence: Evidence,
        memory: Option<&Memory>,
    ) -> Check {
        let by_plan = |otherwise| self.method(|id| loops.plan.coexecutes(id), otherwise);
        let method = match (approach, &evidence) {
            (Approach::Auto, Evidence::Proof(proof)) => {
                self.method(|id| proof.coexecutes(id), Method::Induction)
            }
            (Approach::Auto, Evidence::Violation(_)) => by_plan(Method::Unrolling),
            (Approach::Auto, _) => by_plan(Method::Induction),
            (approach, _) => self.first_method(approach),
        };
        let loop_invariants = match &evidence {
            Evidence::Proof(proof) => self.invariants_of(proof),
            _ => Vec::new(),
        };
        if let Some(memory) = memory {
            self.remember_check(memory, property, method, &evidence, &loop_invariants);
        }
        Check {
            loop_invariants,
            ..self.report(property, method, evidence)
        }
    }

    /// The check as it stands if the run ends before it is decided.
    pub(super) fn left_open(&self, property: &Property, why: Undecided) -> Check {
        self.unaffected(property).unwrap_or_else(|| {
            let method = self.first_method(self.spec.options.approach);
            self.report(property, method, Evidence::Nothing(why))
        })
    }

    fn unaffected(&self, property: &Property) -> Option<Check> {
        let evidence = Evidence::Unaffected(self.affected.spares(property)?);
        Some(self.report(property, Method::Unaffected, evidence))
    }

    pub(super) fn report(&self, property: &Property, method: Method, evidence: Evidence) -> Check {
        let (model, action) = (self.spec.model, self.action);
        Check {
            tracking: Tracking {
                has_namesake: model.has_namesake(action, property),
                ..Tracking::default()
            },
            action: action.name.clone(),
            property: model.property_name(action, property),
            kind: explain::kind_of(property),
            location: model.sources.origin(action.span),
            property_location: model.sources.origin(model.property_span(action, property)),
            method,
            loop_invariants: Vec::new(),
            partial: (self.unread).covers(model, action, property, self.affects(property)),
            verdict: evidence.verdict(action, property),
        }
    }

    /// The model that a check of this action starts with.
    fn first_method(&self, approach: Approach) -> Method {
        match approach {
            _ if self.loops.is_empty() => Method::NoLoops,
            Approach::Auto | Approach::Coexecution => Method::Coexecution,
            Approach::Sequential => Method::Sequential,
            Approach::Unroll(_) => Method::Unrolling,
        }
    }

    fn method(&self, coexecutes: impl Fn(StmtId) -> bool, for_other_loops: Method) -> Method {
        match self.loops_outside(coexecutes).is_empty() {
            true => self.first_method(Approach::Auto),
            false => for_other_loops,
        }
    }

    /// The names of the loops that are not coexecuted.
    fn loops_outside(&self, coexecutes: impl Fn(StmtId) -> bool) -> Vec<&'a str> {
        let others = self.loops.iter().filter(|(stmt, _)| !coexecutes(stmt.id));
        others.map(|(_, each)| each.name.as_str()).collect()
    }

    fn invariants_of(&self, proof: &Proof) -> Vec<LoopInvariant> {
        let loops = (proof.invariants().by_loop())
            .filter_map(|(id, all)| Some((id, self.action.loop_at(id)?, all)));
        let shown = loops.flat_map(|(id, each, all)| {
            let lines = infer::show(self.spec.model, self.action, id, each, all);
            lines.into_iter().map(|formula| LoopInvariant {
                name: each.name.clone(),
                formula,
            })
        });
        shown.collect()
    }
}
