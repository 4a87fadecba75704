//! Guards against proofs that hold only because there is no run to speak of.

use std::collections::BTreeSet;
use std::time::Duration;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::goal::GoalContext;
use super::portfolio::Portfolio;
use super::{ActionContext, Decision, Loops, SpecContext};
use crate::encode::{Bounds, Goal};
use crate::evidence::{ProofPlan, Rules};
use crate::findings::{Warning, WarningKind};
use crate::interpreter::{self, Atom, Budget, Exploration, Fact, Run, Start, Store};
use crate::model::{Action, Kind, RuleId};
use crate::solver::STRATEGIES;
use crate::source::Diagnostic;

const BLAME_EFFORT: u64 = 500_000;
/// The most rows of a type, in each store that is tried.
const SAMPLE_ROWS: [usize; 8] = [1, 1, 1, 2, 1, 2, 1, 2];
const SAMPLE_STEPS: u64 = 400;
const STEPS_PER_STATEMENT: u64 = 4;

/// Whether some store satisfies all the rules.
pub enum Consistency {
    /// The smallest that was found fits in these bounds.
    Satisfiable(Bounds),
    Undecided(Warning),
    Contradictory(Diagnostic),
}

pub fn consistency(spec: &SpecContext) -> Consistency {
    let model = spec.model;
    let Some(&first) = interpreter::broken_rules(model, &Store::default()).first() else {
        return Consistency::Satisfiable(Bounds::default());
    };
    let span = model.rules[first].claim.span;
    let idle = Action::idle(span);
    let context = ActionContext::new(spec, &idle);
    let mut goal =
        GoalContext::with_bounds(&context, Goal::Commits, "consistent", Bounds::default());
    match commits(&mut goal, &ProofPlan::havoc(&idle)) {
        Decision::Found(run) => Consistency::Satisfiable(bounds_of(&run.start.store)),
        Decision::Proved(_) => {
            Consistency::Contradictory(contradiction(spec, &fewest(&goal), first))
        }
        Decision::Open(_) => Consistency::Undecided(Warning {
            id: String::new(),
            kind: WarningKind::PossiblyVacuous,
            action: None,
            message: "no store was found that satisfies all the invariants and constraints; \
                      if there is none, the proofs say nothing"
                .to_owned(),
            location: model.sources.origin(span),
            counterexample: None,
        }),
    }
}

fn bounds_of(store: &Store) -> Bounds {
    let mut bounds = Bounds::default();
    for row in store.objects() {
        let rows = store.objects_of(row.entity).count();
        bounds.raise(&Kind::Objects([row.entity].into()), rows as u32);
    }
    let values = store.iter().filter_map(|fact| match fact {
        Fact::Field(_, _, Atom::Value(value)) => Some(value),
        _ => None,
    });
    bounds.raise(&Kind::Value, BTreeSet::from_iter(values).len() as u32);
    bounds
}

/// That an action never commits.
#[derive(Clone, Copy)]
pub enum Vacuity {
    Proved,
    Possible,
}

pub fn check_action(context: &ActionContext, loops: &Loops) -> Option<Vacuity> {
    if context.spec.options.shortcuts && commits_from_a_sample(context) {
        return None;
    }
    let mut goal = GoalContext::new(context, Goal::Commits, "commits");
    match commits(&mut goal, &loops.plan) {
        Decision::Found(_) => None,
        Decision::Proved(_) => Some(Vacuity::Proved),
        Decision::Open(_) => Some(Vacuity::Possible),
    }
}

impl Vacuity {
    pub fn warning(self, context: &ActionContext) -> Warning {
        let name = &context.action.name;
        let (kind, message) = match self {
            Self::Proved if !context.action.atomic => (
                WarningKind::NeverCommits,
                format!(
                    "`{name}` can never reach its end: every run is refused or fails on the way"
                ),
            ),
            Self::Proved => (
                WarningKind::NeverCommits,
                format!(
                    "`{name}` can never commit: every run is refused or fails, so its proofs say nothing"
                ),
            ),
            Self::Possible => (
                WarningKind::PossiblyVacuous,
                format!(
                    "no run of `{name}` was found that commits; if there is none, its proofs say nothing"
                ),
            ),
        };
        Warning {
            id: String::new(),
            kind,
            action: Some(name.clone()),
            message,
            location: context.spec.model.sources.origin(context.action.span),
            counterexample: None,
        }
    }
}

/// Nearly every action commits from some small random store, which spares Z3 the question.
fn commits_from_a_sample(context: &ActionContext) -> bool {
    let (model, action) = (context.spec.model, context.action);
    let budget = Budget {
        steps: SAMPLE_STEPS.max(STEPS_PER_STATEMENT * context.length as u64),
        deadline: Some(context.spec.deadline(Duration::ZERO)),
    };
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut starts = (SAMPLE_ROWS.into_iter())
        .filter_map(|rows| interpreter::sample_start(model, action, rows, &mut random));
    starts.any(|start| (interpreter::find_commit(model, action, &start, budget).found()).is_some())
}

fn commits<'a>(goal: &mut GoalContext<'a>, plan: &ProofPlan) -> Decision<'a, Run> {
    let (model, action) = (goal.of.spec.model, goal.of.action);
    let replay = |start: &Start, exploration: Exploration| {
        interpreter::find_commit(model, action, start, exploration).found()
    };
    Portfolio::new(goal, &replay).decide(plan)
}

/// Drops each assumed rule without which the rest still contradict each other.
fn fewest(goal: &GoalContext) -> Rules {
    let prover = goal.solver.prover(&STRATEGIES, BLAME_EFFORT);
    let mut needed = goal.premises.assumed.clone();
    for &rule in &goal.premises.assumed {
        needed.remove(&rule);
        if !prover.contradict(goal.of.spec.model, &needed) {
            needed.insert(rule);
        }
    }
    needed
}

fn contradiction(spec: &SpecContext, rules: &Rules, fallback: RuleId) -> Diagnostic {
    let model = spec.model;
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
