//! Lists an action's properties, and judges each one.

use super::Session;
use super::ladder::{Decision, Ladder};
use super::loops::Loops;
use super::query::Inquiry;
use super::reasons;
use super::rules::Rules;
use crate::encode::Goal;
use crate::explain;
use crate::findings::{Check, CheckVerdict, Method, PropertyKind};
use crate::interpreter::{self, Budget, Start};
use crate::model::{Action, Failure, Property, RuleId, RuleKind};

/// An action under examination.
pub struct Subject<'a> {
    pub session: &'a Session<'a>,
    pub action: &'a Action,
    affected: Rules,
    /// The constraints that it may break, and so be rolled back by.
    pub enforced: Vec<RuleId>,
}

/// The selected properties of one action.
#[derive(Default)]
pub struct Agenda {
    pub items: Vec<Item>,
    pub unaffected: usize,
}

pub struct Item {
    property: Property,
    is_affected: bool,
}

impl Agenda {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.unaffected == 0
    }
}

impl<'a> Subject<'a> {
    pub fn new(session: &'a Session<'a>, action: &'a Action) -> Self {
        let footprint = session.model.footprint(action, &action.body);
        let affected = session.rules.affected_by(&footprint.writes);
        let is_constraint = |id: &RuleId| session.model.rules[*id].kind == RuleKind::Constraint;
        Self {
            session,
            action,
            enforced: affected.iter().copied().filter(is_constraint).collect(),
            affected,
        }
    }

    pub fn agenda(&self) -> Agenda {
        let Session { model, options, .. } = self.session;
        let mut agenda = Agenda::default();
        for (id, rule) in model.rules.iter() {
            if rule.kind == RuleKind::Constraint || !options.selects_property(&rule.claim.name) {
                continue;
            }
            let is_affected = self.affected.contains(&id);
            agenda.unaffected += usize::from(!is_affected);
            if is_affected || options.all {
                let property = Property::Invariant(id);
                agenda.items.push(Item {
                    property,
                    is_affected,
                });
            }
        }
        agenda
    }

    pub fn judge(&self, item: &Item, loops: &Loops) -> Check {
        let (model, action, property) = (self.session.model, self.action, &item.property);
        let name = model.property_name(action, property);
        let (method, verdict) = match item.is_affected {
            true => self.decide(property, &name, loops),
            false => (Method::Unaffected, CheckVerdict::Proved),
        };
        Check {
            action: action.name.clone(),
            property: name,
            kind: kind_of(property),
            location: model.sources.location(action.span),
            property_location: model
                .sources
                .location(model.property_span(action, property)),
            method,
            verdict,
        }
    }

    fn decide(&self, property: &Property, name: &str, loops: &Loops) -> (Method, CheckVerdict) {
        let (model, action) = (self.session.model, self.action);
        let all_loops = action.loops();
        let in_sequence = all_loops
            .iter()
            .find(|(stmt, _)| !loops.plan.coexecutes(stmt.id));
        let method = match (in_sequence, all_loops.is_empty()) {
            (Some(_), _) => Method::Unrolling,
            (None, false) => Method::Coexecution,
            (None, true) => Method::NoLoops,
        };
        let mut inquiry = Inquiry::new(self, Goal::Violates(property.clone()), name);
        let replay = |start: &Start, budget: Budget| {
            interpreter::find_violation(model, action, start, property, budget)
        };
        let proof = in_sequence.is_none().then_some(&loops.plan);
        let verdict = match Ladder::new(&mut inquiry, &replay).climb(proof, &loops.plan) {
            Decision::Impossible => CheckVerdict::Proved,
            Decision::Found(run) => CheckVerdict::Violated {
                counterexample: Box::new(explain::counterexample(model, action, property, &run)),
            },
            Decision::Open(attempts) => CheckVerdict::Unknown(match in_sequence {
                Some((stmt, spec)) => {
                    reasons::for_sequence(&attempts, &spec.name, loops.interferes(stmt.id))
                }
                None => reasons::for_property(&attempts, self.session.options),
            }),
        };
        tracing::info!(action = action.name, property = name, ?method, "decided");
        (method, verdict)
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
