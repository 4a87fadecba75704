//! The verdict on one property of one action.

use std::time::Duration;

use super::goal::GoalContext;
use super::memory::Memory;
use super::portfolio::{Attempts, Decision, Portfolio};
use super::slicing::Slices;
use super::{ActionContext, Approach, Cost, Loops, SpecContext, reasons};
use crate::encode::Goal;
use crate::evidence::{Evidence, Proof, ProofPlan, Replayed};
use crate::explain;
use crate::findings::{Check, LoopInvariant, Method, Tracking, Undecided};
use crate::infer;
use crate::interpreter::{Budget, Start};
use crate::model::{Property, StmtId};
use crate::slicing::Outline;

/// How hard one pass over a check tries.
#[derive(Clone, Copy)]
pub enum Pass<'o> {
    /// Only proofs about slices, so its cost hardly grows with the action.
    Sliced(&'o Outline<'o>),
    /// One quick proof about the whole action, and the smallest stores.
    Brief,
    /// All that there is.
    Thorough(Approach),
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
    if approach == Approach::Coexecution && !abstracted.is_empty() && goal.conjecture.is_some() {
        return open(Attempts::default());
    }
    let sequential = (approach == Approach::Sequential).then(|| ProofPlan::sequential(action));
    let plan = sequential.as_ref().unwrap_or(&loops.plan);
    let on_slices = |outline: &Outline<'a>, is_thorough| {
        let slices = Slices {
            goal,
            outline,
            plan,
            is_thorough,
        };
        match approach {
            Approach::Auto => slices.prove_property(property),
            _ => slices.prove().map(Evidence::Proof),
        }
    };
    let proof = match pass {
        Pass::Sliced(outline) => {
            return on_slices(outline, false).unwrap_or_else(|| open(Attempts::default()));
        }
        Pass::Brief | Pass::Thorough(Approach::Unroll(_)) => None,
        Pass::Thorough(_) => on_slices(&context.outline(), true),
    };
    if let Some(proof) = proof {
        return proof;
    }
    let replay =
        |start: &Start, budget: Budget| Replayed::violation(model, action, start, property, budget);
    let portfolio = Portfolio::new(goal, &replay);
    let decision = match (pass, approach) {
        (Pass::Brief, _) => portfolio.decide_briefly(plan),
        (_, Approach::Unroll(size)) => portfolio.unroll(size),
        (_, Approach::Auto) => portfolio.decide(plan),
        _ => portfolio.decide_within(plan),
    };
    match decision {
        Decision::Proved(proof) => Evidence::Proof(proof),
        Decision::Found(run) => Evidence::Violation(Box::new(run)),
        Decision::Open(attempts) => open(*attempts),
    }
}

impl<'a> ActionContext<'a> {
    /// The verdict, and what it cost beyond the cover checks.
    pub fn check(&self, property: &Property, loops: &Loops, approach: Approach) -> (Check, Cost) {
        self.pass(
            property,
            loops,
            Pass::Thorough(approach),
            Duration::ZERO,
            None,
        )
    }

    /// The same from one pass, when earlier ones have `spent` so much of the check's time.
    pub(super) fn pass(
        &self,
        property: &Property,
        loops: &Loops,
        pass: Pass,
        spent: Duration,
        memory: Option<&Memory>,
    ) -> (Check, Cost) {
        if let Some(check) = self.unaffected(property) {
            return (check, Cost::default());
        }
        let name = self.spec.model.property_name(self.action, property);
        let mut goal = GoalContext::new(self, Goal::Violates(property.clone()), &name);
        goal.solver.deadline = self.spec.deadline(spent);
        let approach = match pass {
            Pass::Thorough(approach) if !self.loops.is_empty() => approach,
            _ => Approach::Auto,
        };
        let evidence = gather(&mut goal, property, loops, pass, approach);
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
        if pass.is_last(self.spec) || !matches!(evidence, Evidence::Nothing(_)) {
            tracing::info!(
                action = self.action.name,
                property = name,
                ?method,
                "decided"
            );
            if let Some(memory) = memory {
                self.remember_check(memory, property, method, &evidence, &loop_invariants);
            }
        }
        let check = Check {
            loop_invariants,
            ..self.report(property, method, evidence)
        };
        (check, goal.solver.cost())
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
