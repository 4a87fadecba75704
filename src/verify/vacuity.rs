//! Guards against proofs that hold only because there is no run to speak of.

use super::Session;
use super::action::Subject;
use super::ladder::{Decision, Ladder};
use super::loops::Loops;
use super::query::{Inquiry, Proof};
use super::rules::Rules;
use super::strategy::STRATEGIES;
use crate::encode::{Goal, Plan};
use crate::findings::{Warning, WarningKind};
use crate::interpreter::{self, Budget, Run, Start, Store};
use crate::logic::Logic;
use crate::model::{Action, RuleId};
use crate::source::{Diagnostic, Diagnostics};

const BLAME_EFFORT: u64 = 500_000;

/// An error if no store satisfies the rules, and a warning if none was found.
pub fn check_rules(session: &Session) -> Result<Option<Warning>, Diagnostics> {
    let model = session.model;
    let Some(&first) = interpreter::broken_rules(model, &Store::default()).first() else {
        return Ok(None);
    };
    let span = model.rules[first].claim.span;
    let idle = Action::idle(span);
    let subject = Subject::new(session, &idle);
    let mut inquiry = Inquiry::new(&subject, Goal::Commits, "consistent");
    match commits(&mut inquiry, &Plan::default()) {
        Decision::Found(_) => Ok(None),
        Decision::Impossible(_) => Err(contradiction(session, &fewest(&inquiry), first).into()),
        Decision::Open(_) => Ok(Some(Warning {
            id: String::new(),
            kind: WarningKind::PossiblyVacuous,
            action: None,
            message: "no store was found that satisfies all the invariants and constraints; \
                      if there is none, the proofs say nothing"
                .to_owned(),
            location: model.sources.origin(span),
            counterexample: None,
        })),
    }
}

pub fn check_action(subject: &Subject, loops: &Loops) -> Option<Warning> {
    let name = &subject.action.name;
    let mut inquiry = Inquiry::new(subject, Goal::Commits, "commits");
    let (kind, message) = match commits(&mut inquiry, &loops.plan) {
        Decision::Found(_) => return None,
        Decision::Impossible(_) if !subject.action.atomic => (
            WarningKind::NeverCommits,
            format!("`{name}` can never reach its end: every run is refused or fails on the way"),
        ),
        Decision::Impossible(_) => (
            WarningKind::NeverCommits,
            format!(
                "`{name}` can never commit: every run is refused or fails, so its proofs say nothing"
            ),
        ),
        Decision::Open(_) => (
            WarningKind::PossiblyVacuous,
            format!(
                "no run of `{name}` was found that commits; if there is none, its proofs say nothing"
            ),
        ),
    };
    Some(Warning {
        id: String::new(),
        kind,
        action: Some(name.clone()),
        message,
        location: subject.session.model.sources.origin(subject.action.span),
        counterexample: None,
    })
}

fn commits(inquiry: &mut Inquiry, plan: &Plan) -> Decision<Run> {
    let (model, action) = (inquiry.subject.session.model, inquiry.subject.action);
    let replay =
        |start: &Start, budget: Budget| interpreter::find_commit(model, action, start, budget);
    Ladder::new(inquiry, &replay).climb(plan, plan)
}

/// Drops each assumed rule without which the rest still contradict each other.
fn fewest(inquiry: &Inquiry) -> Rules {
    let (logic, plan) = (Logic::default(), Plan::default());
    let encoder = inquiry.encoder(&logic, &plan, None);
    let mut needed = inquiry.assumed.clone();
    for &rule in &inquiry.assumed {
        needed.remove(&rule);
        let rest: Result<Vec<_>, _> = needed.iter().map(|&id| encoder.assumption(id)).collect();
        let contradict = rest.is_ok_and(|rest| {
            matches!(
                inquiry.refute(&encoder, &rest, &STRATEGIES, BLAME_EFFORT),
                Proof::Proved
            )
        });
        if !contradict {
            needed.insert(rule);
        }
    }
    needed
}

fn contradiction(session: &Session, rules: &Rules, fallback: RuleId) -> Diagnostic {
    let model = session.model;
    let names: Vec<String> = rules
        .iter()
        .map(|&id| format!("`{}`", model.rules[id].claim.name))
        .collect();
    let message = match names.split_last() {
        Some((last, others)) if !others.is_empty() => {
            format!("{} and {last} contradict each other", others.join(", "))
        }
        _ => format!("{} is false in every store", names.concat()),
    };
    let span = model.rules[rules.last().copied().unwrap_or(fallback)]
        .claim
        .span;
    Diagnostic::error(&model.sources, span, message)
        .with_help("with no store to start from, every proof would be empty")
}
