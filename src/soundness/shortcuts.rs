//! Slices and the cache, each pressed harder than an ordinary check presses it.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{BRIEF_WORK, chosen_seeds, generate, generated, probe, within};
use crate::encode::{Goal, LoopInvariants};
use crate::evidence::{
    Assumptions, Case, Conjecture, EmptyTypes, Prover, Redundant, Rules, Unproved,
};
use crate::findings::Answer;
use crate::interpreter::{Budget, find_violation, sample_start};
use crate::model::{Action, Model, Property, Relation, StmtKind, statements};
use crate::slicing::Selection;
use crate::solver::{Limits, STRATEGIES, Z3};
use crate::typecheck;
use crate::verify::{self, ActionContext, SpecContext};

const EFFORT: u64 = 100_000;
const DENSITIES: [f64; 3] = [0.0, 0.3, 0.7];

struct Everything<'a>(Rules, EmptyTypes, &'a Redundant<'a>);

impl Assumptions for Everything<'_> {
    fn rules(&mut self, _: &BTreeSet<Relation>) -> Rules {
        self.0.clone()
    }

    fn empty_types(&self) -> &EmptyTypes {
        &self.1
    }

    fn redundant(&self) -> &Redundant<'_> {
        self.2
    }
}

/// Tries goals that some real run reaches on slices of random statements. Gives how many had a model.
fn slices_with_a_run(model: &Model, action: &Action, goals: &[Goal], seed: u64) -> usize {
    let options = within(BRIEF_WORK);
    let spec = SpecContext::new(model, &options);
    let context = ActionContext::new(&spec, action);
    let (outline, plan) = (context.outline(), context.decide_loops().plan);
    let prover = Prover {
        solver: &Z3,
        strategies: &STRATEGIES[..1],
        limits: Limits {
            effort: EFFORT,
            seed: 0,
            deadline: Instant::now() + Duration::from_secs(600),
        },
        is_frugal: false,
    };
    let (mut random, mut models) = (Pcg64Mcg::seed_from_u64(seed), 0);
    let conjecture = |goal: &Goal| Conjecture::new(model, action, goal.clone(), &context.enforced);
    for conjecture in goals.iter().filter_map(conjecture) {
        for density in DENSITIES {
            let nodes = (0..outline.size()).filter(|_| random.random_bool(density));
            let nodes = nodes.collect();
            let is_local = random.random_bool(0.7);
            let calls = (conjecture.goal().target()).map(|id| outline.calls_around(id));
            let call =
                (calls.filter(|_| is_local)).and_then(|all| all.choose(&mut random).copied());
            let sliced = conjecture.sliced(&outline, &Selection { nodes, call });
            let mut rules = Everything(
                model.rules.ids().collect(),
                EmptyTypes::default(),
                &context.redundant,
            );
            let none = LoopInvariants::default();
            match prover.prove(&sliced.unwrap(), Case::Goal, &plan, &none, &mut rules) {
                Ok(_) => panic!(
                    "seed {seed}: a slice of `{}` lacks {:?}",
                    action.name,
                    conjecture.goal()
                ),
                Err(failure) => models += usize::from(matches!(failure, Unproved::Sat)),
            }
        }
    }
    models
}

#[test]
fn no_slice_lacks_a_real_run() {
    let mut models = 0;
    for seed in chosen_seeds().unwrap_or(0..12) {
        let model = generated(seed);
        for (_, action) in model.actions.iter() {
            for (start, end) in probe::eventful_runs(&model, action, seed) {
                let probed = probe::denying(&model, action, &start, &end);
                let (_, action) = probed.actions.iter().next().unwrap();
                let goal = Goal::Violates(Property::Ensures(0));
                models += slices_with_a_run(&probed, action, &[goal], seed);
            }
        }
    }
    assert!(models > 0);
}

/// Each `if` in turn becomes an assert, which a run fails if it takes one of the branches.
#[test]
fn no_slice_of_a_procedure_lacks_a_real_failure() {
    let mut models = 0;
    for seed in chosen_seeds().unwrap_or(0..40) {
        let model = generated(seed);
        for (_, action) in model.actions.iter() {
            let guards = statements(&action.body).into_iter();
            for stmt in guards.filter(|stmt| matches!(stmt.kind, StmtKind::If(..))) {
                let (action, failure) = probe::asserting(action, stmt.id, seed % 2 == 0);
                let (property, mut random) = (
                    Property::Avoids(failure.clone()),
                    Pcg64Mcg::seed_from_u64(seed),
                );
                let mut starts =
                    (0..10).filter_map(|_| sample_start(&model, &action, 2, &mut random));
                let budget = Budget::steps(2_000);
                if starts
                    .any(|it| find_violation(&model, &action, &it, &property, budget).is_found())
                {
                    models += slices_with_a_run(
                        &model,
                        &action,
                        &[Goal::FailsAt(stmt.id, failure)],
                        seed,
                    );
                }
            }
        }
    }
    assert!(models > 0);
}

/// Fills a cache from a spec, and then checks copies that each lack a line.
#[test]
fn no_edit_gets_a_stale_verdict_from_the_cache() {
    let mut compared = 0;
    for seed in chosen_seeds().unwrap_or(0..4) {
        let (text, folder) = (generate::spec(seed), tempfile::tempdir().unwrap());
        let fresh = within(BRIEF_WORK / 4).all(true);
        let cached = fresh.clone().cache(folder.path());
        let lines = Vec::from_iter(text.lines());
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let edits = (0..200).map(|_| {
            let mut lines = lines.clone();
            lines.remove(random.random_range(0..lines.len()));
            lines.join("\n")
        });
        let texts = [text.clone()].into_iter().chain(edits);
        let models = texts.filter_map(|text| typecheck::from_text(Path::new("a.yaml"), &text).ok());
        for model in models.take(4) {
            let (Ok(fresh), Ok(cached)) = (
                verify::check(&model, &fresh),
                verify::check(&model, &cached),
            ) else {
                continue;
            };
            for (fresh, cached) in fresh.checks.iter().zip(&cached.checks) {
                let answers = [fresh, cached].map(|check| Answer::from(&check.verdict));
                let agree = answers[0] == answers[1] || answers.contains(&Answer::Unknown);
                assert!(
                    agree,
                    "seed {seed}: {} for {}: {answers:?}",
                    fresh.property, fresh.action
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 0);
}
