//! The verdict on one property of one action.

use super::goal::GoalContext;
use super::portfolio::{Attempts, Decision, Portfolio};
use super::{ActionContext, Approach, Cost, Loops, reasons, slicing};
use crate::encode::Goal;
use crate::evidence::{Evidence, Proof, ProofPlan, Replayed};
use crate::explain;
use crate::findings::{Check, LoopInvariant, Method, Tracking, Undecided};
use crate::infer;
use crate::interpreter::{Budget, Start};
use crate::model::{Property, StmtId};

impl<'a> ActionContext<'a> {
    /// The verdict, and what it cost beyond the cover checks.
    pub fn check(&self, property: &Property, loops: &Loops, approach: Approach) -> (Check, Cost) {
        if let Some(check) = self.unaffected(property) {
            return (check, Cost::default());
        }
        let (model, action) = (self.spec.model, self.action);
        let name = model.property_name(action, property);
        let mut goal = GoalContext::new(self, Goal::Violates(property.clone()), &name);
        let replay = |start: &Start, budget: Budget| {
            Replayed::violation(model, action, start, property, budget)
        };
        let abstracted = self.loops_outside(|id| loops.plan.coexecutes(id));
        let approach = match action.loops().is_empty() {
            true => Approach::Auto,
            false => approach,
        };
        let sequential = (approach == Approach::Sequential).then(|| ProofPlan::sequential(action));
        let plan = sequential.as_ref().unwrap_or(&loops.plan);
        let decision = match approach {
            Approach::Unroll(iterations) => Portfolio::new(&mut goal, &replay).unroll(iterations),
            Approach::Coexecution if !abstracted.is_empty() && goal.conjecture.is_some() => {
                Decision::Open(Box::<Attempts>::default())
            }
            _ => match (slicing::prove(&goal, plan), approach) {
                (Some(proof), _) => Decision::Proved(proof),
                (None, Approach::Auto) => Portfolio::new(&mut goal, &replay).decide(plan),
                (None, _) => Portfolio::new(&mut goal, &replay).decide_within(plan),
            },
        };
        let method = match (approach, &decision) {
            (Approach::Auto, Decision::Proved(proof)) => {
                self.method(|id| proof.coexecutes(id), Method::Induction)
            }
            (Approach::Auto, Decision::Found(_)) => {
                self.method(|id| plan.coexecutes(id), Method::Unrolling)
            }
            (Approach::Auto, Decision::Open(_)) => {
                self.method(|id| plan.coexecutes(id), Method::Induction)
            }
            (approach, _) => self.first_method(approach),
        };
        let (loop_invariants, evidence) = match decision {
            Decision::Proved(proof) => (self.invariants_of(&proof), Evidence::Proof(proof)),
            Decision::Found(run) => (Vec::new(), Evidence::Violation(Box::new(run))),
            Decision::Open(attempts) => {
                let options = self.spec.options;
                let why = reasons::for_property(*attempts, approach, &abstracted, options);
                (Vec::new(), Evidence::Nothing(why))
            }
        };
        tracing::info!(action = action.name, property = name, ?method, "decided");
        let check = Check {
            loop_invariants,
            ..self.report(property, method, evidence)
        };
        (check, goal.solver.cost())
    }

    /// The check as it stands if the run is stopped before it is decided.
    pub(super) fn interrupted(&self, property: &Property) -> Check {
        self.unaffected(property).unwrap_or_else(|| {
            let method = self.first_method(self.spec.options.approach);
            self.report(
                property,
                method,
                Evidence::Nothing(Undecided::interrupted()),
            )
        })
    }

    fn unaffected(&self, property: &Property) -> Option<Check> {
        let evidence = Evidence::Unaffected(self.affected.spares(property)?);
        Some(self.report(property, Method::Unaffected, evidence))
    }

    fn report(&self, property: &Property, method: Method, evidence: Evidence) -> Check {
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
            _ if self.action.loops().is_empty() => Method::NoLoops,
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
        let loops = self.action.loops().into_iter();
        let others = loops.filter(|(stmt, _)| !coexecutes(stmt.id));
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
