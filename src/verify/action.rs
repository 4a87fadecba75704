//! Lists an action's properties, and judges each one.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::cost::Cost;
use super::focus;
use super::induction::Pools;
use super::ladder::{Decision, Ladder};
use super::loops::Loops;
use super::partial::Doubt;
use super::query::Inquiry;
use super::reasons;
use super::rules::Rules;
use super::{Approach, Session};
use crate::encode::{Goal, Plan};
use crate::explain;
use crate::findings::{Check, CheckVerdict, LoopInvariant, Method, PropertyKind};
use crate::infer;
use crate::interpreter::{self, Budget, Start};
use crate::model::{Action, Failure, FieldId, Property, RuleId, RuleKind, StmtKind, statements};

/// An action under examination.
pub struct Subject<'a> {
    pub session: &'a Session<'a>,
    pub action: &'a Action,
    affected: Rules,
    /// The constraints that it may break, and so be rolled back by.
    pub enforced: Vec<RuleId>,
    restricts: BTreeSet<FieldId>,
    pub doubt: Doubt,
    pub pools: Pools,
}

/// The selected properties of one action.
#[derive(Default)]
pub struct Agenda {
    pub items: Vec<Item>,
    pub unaffected: usize,
}

pub struct Item {
    property: Property,
    pub is_affected: bool,
}

impl Agenda {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.unaffected == 0
    }
}

impl<'a> Subject<'a> {
    pub fn new(session: &'a Session<'a>, action: &'a Action) -> Self {
        let footprint = session.model.footprint(action, &action.body);
        let mut affected = session.rules.affected_by(&footprint.writes);
        let is_constraint = |id: &RuleId| session.model.rules[*id].kind == RuleKind::Constraint;
        let enforced: Vec<_> = affected.iter().copied().filter(is_constraint).collect();
        let doubt = Doubt::new(session.model, action, &footprint, &enforced);
        let mut restricts = footprint.restricts;
        // A `raise` can name what no write of the action reaches.
        for raised in session.model.escapes(action, &action.body).raises {
            match raised.failure() {
                Some(&Failure::Constraint(rule)) => drop(affected.insert(rule)),
                Some(&Failure::Restrict(field)) => drop(restricts.insert(field)),
                Some(Failure::Assert(_)) | None => {}
            }
        }
        Self {
            session,
            action,
            enforced,
            affected,
            restricts,
            doubt,
            pools: Pools::default(),
        }
    }

    /// For queries alone: it has no agenda.
    pub fn stand_in(session: &'a Session<'a>, action: &'a Action, enforced: Vec<RuleId>) -> Self {
        Self {
            session,
            action,
            enforced,
            affected: Rules::new(),
            restricts: BTreeSet::new(),
            doubt: Doubt::of_everything(),
            pools: Pools::default(),
        }
    }

    pub fn agenda(&self) -> Agenda {
        let (Session { model, options, .. }, action) = (self.session, self.action);
        let selected = &self.session.selected_rules;
        let is_excused = |property: &Property| matches!(property, Property::Avoids(failure) if action.may_fail.contains(failure));
        // The unaffected rules are nearly all, so they are counted without being visited.
        let affected = &self.affected & selected;
        let is_excused_anyway = |failure: &&Failure| matches!(failure, Failure::Constraint(id) if selected.contains(id) && !affected.contains(id));
        let excused = action.may_fail.iter().filter(is_excused_anyway).count();
        let unaffected = selected.len() - affected.len() - excused;
        // Where only some checks are partial, none of those may hide among the ones that are counted.
        let doubted = self
            .doubt
            .listed_writes()
            .map(|writes| self.session.rules.affected_by(writes));
        let notable = &affected | &(&doubted.unwrap_or_default() & selected);
        let listed = if options.all { selected } else { &notable };
        let rules = listed.iter().map(|&id| Item {
            property: match model.rules[id].kind {
                RuleKind::Invariant => Property::Invariant(id),
                RuleKind::Constraint => Property::Avoids(Failure::Constraint(id)),
            },
            is_affected: affected.contains(&id),
        });
        let asserts = statements(&action.body)
            .into_iter()
            .filter_map(|stmt| match &stmt.kind {
                StmtKind::Assert(claim) if !action.cutoffs.contains(&stmt.id) => {
                    Some(Failure::Assert(claim.name.clone()))
                }
                _ => None,
            });
        let restricts = self.restricts.iter().map(|&field| Failure::Restrict(field));
        let failures: IndexSet<Failure> = asserts.chain(restricts).collect();
        let ensures = (0..action.ensures.len()).map(Property::Ensures);
        let own = (failures.into_iter().map(Property::Avoids).chain(ensures))
            .filter(|property| options.selects_property(&model.property_name(action, property)))
            .map(|property| Item {
                property,
                is_affected: true,
            });
        let items = rules.chain(own).filter(|item| !is_excused(&item.property));
        Agenda {
            items: items.collect(),
            unaffected,
        }
    }

    /// The check as it is reported if the action can't affect it.
    pub fn unaffected_check(&self, item: &Item) -> Check {
        let (model, action, property) = (self.session.model, self.action, &item.property);
        Check {
            tracking: Default::default(),
            action: action.name.clone(),
            property: model.property_name(action, property),
            kind: kind_of(property),
            location: model.sources.origin(action.span),
            property_location: model.sources.origin(model.property_span(action, property)),
            method: Method::Unaffected,
            loop_invariants: Vec::new(),
            partial: self.doubt.covers(model, action, property, item.is_affected),
            verdict: CheckVerdict::Proved,
        }
    }

    /// The model that a check of this action starts with.
    pub fn first_method(&self) -> Method {
        match self.session.options.approach {
            _ if self.action.loops().is_empty() => Method::NoLoops,
            Approach::Auto | Approach::Coexecution => Method::Coexecution,
            Approach::Sequential => Method::Sequential,
            Approach::Unroll(_) => Method::Unrolling,
        }
    }

    /// The verdict, and what it cost beyond the cover checks.
    pub fn judge(&self, item: &Item, loops: &Loops, approach: Approach) -> (Check, Cost) {
        let (model, action, property) = (self.session.model, self.action, &item.property);
        let mut check = self.unaffected_check(item);
        if !item.is_affected {
            return (check, Cost::default());
        }
        let mut inquiry = Inquiry::new(self, Goal::Violates(property.clone()), &check.property);
        let replay = |start: &Start, budget: Budget| {
            interpreter::find_violation(model, action, start, property, budget)
        };
        let abstracted = self.not_coexecuted(&loops.plan);
        let approach = if action.loops().is_empty() {
            Approach::Auto
        } else {
            approach
        };
        let sequential = (approach == Approach::Sequential).then(|| Plan::sequential(action));
        let plan = sequential.as_ref().unwrap_or(&loops.plan);
        let decision = match approach {
            Approach::Unroll(iterations) => Ladder::new(&mut inquiry, &replay).unroll(iterations),
            _ if action.recurses() => Ladder::new(&mut inquiry, &replay).climb(plan, plan),
            Approach::Coexecution if !abstracted.is_empty() => Decision::Open(Box::default()),
            _ if focus::proves(&inquiry, plan, &check.property) => {
                Decision::Impossible(plan.clone())
            }
            Approach::Auto => Ladder::new(&mut inquiry, &replay).climb(plan, plan),
            Approach::Coexecution | Approach::Sequential => {
                Ladder::new(&mut inquiry, &replay).climb_within(plan)
            }
        };
        check.method = match (approach, &decision) {
            (Approach::Coexecution, _) => Method::Coexecution,
            (Approach::Sequential, _) => Method::Sequential,
            (Approach::Unroll(_), _) => Method::Unrolling,
            (Approach::Auto, Decision::Impossible(plan)) => self.method(plan, Method::Induction),
            (Approach::Auto, Decision::Found(_)) => self.method(&loops.plan, Method::Unrolling),
            (Approach::Auto, Decision::Open(_)) => self.method(&loops.plan, Method::Induction),
        };
        match decision {
            Decision::Impossible(plan) => check.loop_invariants = self.invariants_of(&plan),
            Decision::Found(run) => {
                let counterexample =
                    Box::new(explain::counterexample(model, action, property, &run));
                check.verdict = CheckVerdict::Violated { counterexample };
            }
            Decision::Open(attempts) => {
                let why =
                    reasons::for_property(*attempts, approach, &abstracted, self.session.options);
                check.verdict = CheckVerdict::Unknown(why);
            }
        }
        tracing::info!(action = action.name, property = check.property, method = ?check.method, "decided");
        (check, inquiry.cost.get())
    }

    fn method(&self, plan: &Plan, for_other_loops: Method) -> Method {
        match (
            self.action.loops().is_empty(),
            self.not_coexecuted(plan).is_empty(),
        ) {
            (true, _) => Method::NoLoops,
            (false, true) => Method::Coexecution,
            (false, false) => for_other_loops,
        }
    }

    fn not_coexecuted(&self, plan: &Plan) -> Vec<&'a str> {
        let loops = self.action.loops().into_iter();
        let others = loops.filter(|(stmt, _)| !plan.coexecutes(stmt.id));
        others.map(|(_, spec)| spec.name.as_str()).collect()
    }

    fn invariants_of(&self, plan: &Plan) -> Vec<LoopInvariant> {
        let loops = plan
            .invariants()
            .filter_map(|(id, all)| Some((id, self.action.loop_at(id)?, all)));
        let each = loops.flat_map(|(id, spec, all)| {
            let shown = infer::show(self.session.model, self.action, id, spec, all);
            shown.into_iter().map(|formula| LoopInvariant {
                name: spec.name.clone(),
                formula,
            })
        });
        each.collect()
    }
}

fn kind_of(property: &Property) -> PropertyKind {
    match property {
        Property::Invariant(_) => PropertyKind::Invariant,
        Property::Ensures(_) => PropertyKind::Ensures,
        Property::Avoids(Failure::Assert(_)) => PropertyKind::Assert,
        Property::Avoids(Failure::Restrict(_)) => PropertyKind::Restrict,
        Property::Avoids(Failure::Constraint(_)) => PropertyKind::Constraint,
    }
}
