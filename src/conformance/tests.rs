//! Tests of the judge itself, which must neither miss a fault nor make one up.

use std::ops::ControlFlow;
use std::path::Path;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};

use super::arguments::{choosing_arguments, is_pool};
use super::judge::{Fault, Judge, Verdict};
use super::liveness::Liveness;
use super::observed::{Row, Trial};
use super::stores::Translation;
use crate::interpreter::{
    Atom, Budget, Distance, Guess, Guide, Outcome, Search, Start, Store, runs_by_end, sample_start,
    search_guided,
};
use crate::model::{Multiplicity, StmtId, VarId};
use crate::soundness::generate;
use crate::source::on_deep_stack;
use crate::typecheck;

const SPEC: &str = "
entities:
  User:
  Post:
    fields:
      user: {type: User, inverse: posts, on_delete: dangle}
      title: value
      title_blank: bool
constraints:
  Post.user.not_null: forall p in Post - stale(Post.user) | some p.user
actions:
  remove:
    params: {user: optional User}
    do: [delete: user]
  twins:
    params: {user: User, title: value}
    do:
      - {create: Post, with: {user: user, title: title}}
      - {create: Post, with: {user: user, title: title}}
  erase:
    params: {post: Post, blank: bool}
    do: [set: post.title = none, set: post.title_blank = blank]
  detach:
    params: {post: Post}
    do: [set: post.user = none]
  stop_short:
    atomic: false
    params: {post: optional Post, user: optional User}
    do:
      - try:
          - transaction: [delete: user + post, raise: undo]
        rescue: {undo: []}
      - set: post.user = user
      - transaction: [delete: Post, require: false]
  unread:
    unread: [{at: 'a.rb:1', what: something}]
    do: []
";

fn user(id: u32) -> Value {
    json!({"id": format!("users/{id}"), "entity": "User", "cells": {"name": "null"}})
}

fn post(id: u32, user: u32, title: &str) -> Value {
    let title = match title {
        "" => json!("blank"),
        _ => json!({"value": title}),
    };
    let cells = json!({"user": {"keys": [format!("users/{user}")]}, "title": title});
    json!({"id": format!("posts/{id}"), "entity": "Post", "cells": cells})
}

/// From two users, of whom the first has the post `a`.
fn judged(action: &str, after: Value, violation: Value, steps: u64) -> Verdict {
    let model = typecheck::from_text(Path::new("app.yaml"), SPEC).unwrap();
    let before = json!([user(1), user(2), post(1, 1, "a")]);
    let before: Vec<Row> = serde_json::from_value(before).unwrap();
    let trial = json!({
        "actions": [action], "source": "", "parameters": "", "sql": [],
        "after": after, "violation": violation,
    });
    let trial: Trial = serde_json::from_value(trial).unwrap();
    let mut translation = Translation::new(&model);
    let start = translation.store(&before).ok().unwrap();
    Judge::new(&model, Budget::steps(steps)).verdict(&translation, &start, &trial)
}

fn ending(action: &str, after: Value) -> Verdict {
    judged(action, after, Value::Null, 10_000)
}

fn is_wrong_end(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Fault(Fault::NoSuchEnd(_)))
}

#[test]
fn a_key_whose_row_is_gone_is_stale() {
    let dangling = json!([user(2), post(1, 1, "a")]);
    assert!(matches!(ending("remove", dangling), Verdict::Matched));
    assert!(is_wrong_end(ending("remove", json!([user(2)]))));
}

#[test]
fn what_is_new_is_renamed_one_to_one() {
    let with = |first, second| json!([user(1), user(2), post(1, 1, "a"), first, second]);
    let twins = |first, second| ending("twins", with(first, second));
    assert!(matches!(
        twins(post(7, 2, "x"), post(8, 2, "x")),
        Verdict::Matched
    ));
    assert!(is_wrong_end(twins(post(7, 2, "x"), post(8, 2, "y"))));
    assert!(is_wrong_end(twins(post(7, 1, "x"), post(8, 2, "x"))));
}

#[test]
fn a_blank_differs_from_null() {
    let blank = || json!([user(1), user(2), post(1, 1, "")]);
    assert!(matches!(ending("erase", blank()), Verdict::Matched));
    assert!(is_wrong_end(ending("remove", blank())));
}

#[test]
fn a_database_error_needs_a_run_that_fails() {
    let error = json!({"kind": "not_null", "entities": ["Post"], "cells": ["user"]});
    let failing = |action| judged(action, Value::Null, error.clone(), 10_000);
    assert!(matches!(failing("detach"), Verdict::Matched));
    assert!(matches!(
        failing("erase"),
        Verdict::Fault(Fault::NoSuchFailure(_))
    ));
}

#[test]
fn an_action_that_is_not_atomic_ends_where_its_commits_leave_it() {
    let users = json!([user(1), user(2)]);
    let moved = json!([user(1), user(2), post(1, 2, "a")]);
    assert!(matches!(ending("stop_short", moved), Verdict::Matched));
    assert!(is_wrong_end(ending("stop_short", users)));
}

#[test]
fn only_a_partial_action_may_do_anything() {
    let missing = ending("absent", json!([]));
    assert!(matches!(missing, Verdict::Fault(Fault::MissingAction)));
    assert!(matches!(ending("absent", Value::Null), Verdict::Idle));
    assert!(matches!(ending("unread", json!([])), Verdict::Partial));
}

#[test]
fn a_search_that_runs_out_decides_nothing() {
    let verdict = judged("twins", json!([]), Value::Null, 5);
    assert!(matches!(verdict, Verdict::OutOfBudget(_)));
}

/// Looks for exactly one end.
struct Exactly<'a>(&'a Liveness, &'a Outcome, Store);

impl Guide for Exactly<'_> {
    fn distance(&mut self, _: &Store) -> Distance {
        Distance::default()
    }

    fn guess(&self, _: VarId, _: &Atom) -> Guess {
        Guess::Possible
    }

    fn needs(&self, at: StmtId, var: VarId) -> bool {
        self.0.needs(at, var)
    }

    fn ended(&mut self, outcome: &Outcome, rows: &Store) -> ControlFlow<()> {
        match (outcome, rows) == (self.1, &self.2) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

/// How many ends of a generated spec's actions were found again with no arguments given.
fn ends_found_again(seed: u64) -> usize {
    let model = typecheck::from_text(Path::new("spec.yaml"), &generate::spec(seed)).unwrap();
    let (mut rng, budget) = (Pcg64Mcg::seed_from_u64(seed), Budget::steps(5_000));
    let mut found = 0;
    for (_, action) in model.actions.iter() {
        // An importer writes neither a list nor, but for the pool, a set of values.
        let mut types = action
            .params
            .iter()
            .map(|&param| &action.variables[param].ty);
        if types.any(|ty| ty.multiplicity == Multiplicity::List || is_pool(ty)) {
            continue;
        }
        let Some(start) = sample_start(&model, action, 2, &mut rng) else {
            continue;
        };
        let closed = choosing_arguments(&model, action);
        let liveness = Liveness::of(&model, &closed);
        let without_arguments = Start {
            store: start.store.clone(),
            arguments: vec![(0..8).map(Atom::Value).collect()],
        };
        let runs = runs_by_end(&model, action, &start, budget).unwrap_or_default();
        for run in runs.iter().take(4) {
            let rows = match run.outcome {
                Outcome::Committed => run.end.without_variables(),
                _ => run.kept(&model).unwrap_or(&start.store).clone(),
            };
            let mut guide = Exactly(&liveness, &run.outcome, rows);
            let search = search_guided(&model, &closed, &without_arguments, &mut guide, budget);
            assert_ne!(search, Search::Absent, "seed {seed}, `{}`", action.name);
            found += usize::from(search.is_found());
        }
    }
    found
}

#[test]
fn choosing_late_and_forgetting_early_lose_no_run() {
    let found = on_deep_stack(Path::new("spec.yaml"), || {
        Ok((0..150).map(ends_found_again).sum::<usize>())
    });
    assert!(found.unwrap() > 150);
}
