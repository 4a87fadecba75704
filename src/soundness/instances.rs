//! The query with no quantifier, on claims that a real run is known to break.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::{chosen_seeds, generated, probe};
use crate::evidence::Prover;
use crate::interpreter::{Budget, Start, broken_rules, find_violation, outcomes, sample_start};
use crate::model::{
    Action, Claim, Comparison, Failure, Formula, Kind, Model, Property, Quantifier, Rule, RuleKind,
    SetExpr, Step, StmtKind, statements,
};
use crate::slicing::Outline;
use crate::solver::{Limits, Z3};
use crate::symbolic::LoopDeletes;
use crate::typecheck;
use crate::verify::{ActionContext, Options, SpecContext};

const BUDGET: Budget = Budget::steps(2_000);

pub(super) fn prover() -> Prover<'static> {
    Prover {
        solver: &Z3,
        strategies: &[],
        limits: Limits {
            effort: 1_000_000,
            seed: 0,
            deadline: Instant::now() + Duration::from_secs(600),
        },
        is_frugal: false,
    }
}

fn is_proved(model: &Model, action: &Action, property: &Property) -> bool {
    let prover = prover();
    let outline = Outline::new(model, action);
    let one = std::slice::from_ref(property);
    let proves = |deletes| prover.prove_together(&outline, one, deletes, 5_000)[0].is_some();
    proves(LoopDeletes::Followed) || !action.loops().is_empty() && proves(LoopDeletes::Arbitrary)
}

fn starts(model: &Model, action: &Action, seed: u64) -> Vec<Start> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    Vec::from_iter((0..12).filter_map(|_| sample_start(model, action, 2, &mut random)))
}

fn is_violated(model: &Model, action: &Action, starts: &[Start], property: &Property) -> bool {
    (starts.iter()).any(|start| find_violation(model, action, start, property, BUDGET).is_found())
}

/// Calls `test` for each action of some seeds, which says how many claims it has tried.
pub(super) fn for_each_action(test: impl Fn(&Model, &Action, u64) -> usize) {
    let mut tried = 0;
    for seed in chosen_seeds().unwrap_or(0..20) {
        let model = generated(seed);
        tried += (model.actions.iter())
            .map(|(_, action)| test(&model, action, seed))
            .sum::<usize>();
    }
    eprintln!("{tried} claims");
    assert!(tried > 0);
}

#[test]
fn no_real_run_is_missing() {
    for_each_action(|model, action, seed| {
        let runs = probe::eventful(model, action, seed, |all| all.committed);
        for (start, end) in &runs {
            let probed = probe::denying(model, action, start, end);
            let mut action = probed.actions.iter().next().unwrap().1.clone();
            action.lasting_ensures.clear();
            let is_missing = is_proved(&probed, &action, &Property::Ensures(0));
            assert!(!is_missing, "seed {seed}: {}", action.name);
        }
        runs.len()
    });
}

#[test]
fn no_real_failure_is_missing() {
    for_each_action(|model, action, seed| {
        let (options, starts) = (Options::default(), starts(model, action, seed));
        let spec = SpecContext::new(model, &options);
        let own = ActionContext::new(&spec, action).properties().listed;
        let mut claims = Vec::from_iter(own.into_iter().map(|it| (action.clone(), it)));
        for stmt in statements(&action.body) {
            for holds in [true, false] {
                if matches!(stmt.kind, StmtKind::If(..)) {
                    let (action, failure) = probe::asserting(action, stmt.id, holds);
                    claims.push((action, Property::Avoids(failure)));
                }
            }
        }
        claims.retain(|(action, property)| is_violated(model, action, &starts, property));
        for (action, property) in &claims {
            let name = &action.name;
            assert!(
                !is_proved(model, action, property),
                "seed {seed}: {name}, {property:?}"
            );
        }
        claims.len()
    });
}

/// Each in turn becomes an invariant, if it is true of a start and false of an end.
#[test]
fn no_broken_rule_of_a_usual_kind_is_proved() {
    for_each_action(|model, action, seed| {
        let mut named = model.clone();
        let formulas = usual_rules(&mut named);
        let with = |formulas: &[Formula]| {
            let mut model = named.clone();
            let ids = Vec::from_iter(formulas.iter().map(|formula| {
                let (name, formula, span) = ("usual".to_owned(), formula.clone(), action.span);
                model.rules.push(Rule {
                    kind: RuleKind::Invariant,
                    claim: Claim {
                        name,
                        formula,
                        span,
                    },
                })
            }));
            (model, ids)
        };
        let ((all, ids), mut broken) = (with(&formulas), BTreeSet::new());
        for start in starts(model, action, seed) {
            let false_before = broken_rules(&all, &start.store);
            let ends = outcomes(model, action, &start, BUDGET).into_iter();
            for end in ends.flat_map(|all| all.committed.into_iter().chain(all.kept)) {
                let false_after = broken_rules(&all, &end).into_iter();
                broken.extend(false_after.filter(|id| !false_before.contains(id)));
            }
        }
        let broken = (ids.iter().zip(&formulas)).filter(|(id, _)| broken.contains(id));
        let tried = broken.inspect(|(_, formula)| {
            let (model, ids) = with(std::slice::from_ref(formula));
            let is_proved = is_proved(&model, action, &Property::Invariant(ids[0]));
            assert!(!is_proved, "seed {seed}: {}, {formula:?}", action.name);
        });
        tried.count()
    });
}

/// That it proves nothing would pass the other tests.
#[test]
fn the_usual_guards_are_understood() {
    let spec = |guard: &str| {
        format!(
            "
entities:
  User:
  Post: {{fields: {{author: {{type: User, inverse: posts, on_delete: dangle}}, title: value}}}}
invariants:
  has_title: forall p in Post | some p.title
  unique: forall a in Post, b in Post | a.title == b.title implies a == b
  has_one: forall u in User | lone u.posts
actions:
  go:
    atomic: false
    params: {{users: set User, title: optional value, model: Post}}
    do:
      - let: given = title
      - maybe: [set: given = model.title]
      - for: u in users
        do:
          - transaction:
              - {{create: Post, as: p, with: {{author: u, title: given}}}}
              - require: {guard}
      - pick: idle in User
      - if: no idle.posts
        then: [delete: idle]"
        )
    };
    let proved = |guard| {
        let model = typecheck::from_text(Path::new("a.yaml"), &spec(guard)).unwrap();
        let (_, action) = model.actions.iter().next().unwrap();
        let mut rules = Vec::from_iter(model.rules.iter());
        rules.retain(|&(id, _)| is_proved(&model, action, &Property::Invariant(id)));
        let names = rules.iter().map(|(_, rule)| rule.claim.name.as_str());
        let (keys, own): (Vec<_>, Vec<_>) = names.partition(|it| it.starts_with("Post.author"));
        assert_eq!(keys.len(), 1, "no key is left stale");
        own.join(" ")
    };
    assert_eq!(proved("true"), "");
    assert_eq!(proved("some title"), "has_title");
    assert_eq!(proved("no u.posts - p"), "has_one");
    let unique = "no filter(other in Post | other.title == p.title) - p";
    assert_eq!(proved(unique), "unique");
}

#[test]
fn a_loop_is_known_to_delete_what_each_iteration_does() {
    let is_safe = |domain: &str, body: &str| {
        let spec = format!(
            "
entities:
  User:
  Post: {{fields: {{author: {{type: User, inverse: posts, on_delete: restrict}}, draft: bool}}}}
actions:
  go:
    params: {{users: set User}}
    do:
      - for: u in users
        do:
          - try:
              - for: p in {domain}
                do: [{body}]
            rescue: {{stop: []}}
          - delete: u"
        );
        let model = typecheck::from_text(Path::new("a.yaml"), &spec).unwrap();
        let (_, action) = model.actions.iter().next().unwrap();
        let author = model.fields.ids().next().unwrap();
        is_proved(&model, action, &Property::Avoids(Failure::Restrict(author)))
    };
    let stop = "{if: p.draft, then: [raise: stop]}";
    let cases = [
        ("u.posts", "delete: p", true),
        ("Post", "delete: p", true),
        ("u.posts", "{maybe: [delete: p]}", false),
        ("u.posts", "{if: p.draft, then: [delete: p]}", false),
        ("u.posts", "delete: u.posts - p", false),
        (
            "u.posts",
            "delete: p, {create: Post, with: {author: u}}",
            false,
        ),
        ("u.posts", &format!("{stop}, delete: p"), false),
        ("Post - u.posts", "delete: p", false),
    ];
    for (domain, body, expected) in cases {
        assert_eq!(
            is_safe(
                domain,
                &format!("{body}, {{if: 'false', then: [raise: stop]}}")
            ),
            expected,
            "{domain}: {body}"
        );
    }
}

/// The names of the failures that are proved not to happen.
fn avoided(spec: &str) -> Vec<String> {
    let model = typecheck::from_text(Path::new("a.yaml"), spec).unwrap();
    let (options, (_, action)) = (Options::default(), model.actions.iter().next().unwrap());
    let spec = SpecContext::new(&model, &options);
    let mut own = ActionContext::new(&spec, action).properties().listed;
    own.retain(|it| it.failure().is_some() && is_proved(&model, action, it));
    Vec::from_iter(own.iter().map(|it| model.property_name(action, it)))
}

#[test]
fn the_only_child_leaves_none_to_restrict() {
    let proved = |rule: &str| {
        avoided(&format!(
            "
entities:
  User:
  Card: {{fields: {{owner: {{type: User, inverse: cards, on_delete: restrict}}}}}}
invariants:
  cards: forall u in User | {rule}
actions:
  go:
    params: {{user: User}}
    do:
      - pick: card in user.cards
      - delete: card
      - delete: user"
        ))
    };
    assert_eq!(proved("lone u.cards"), ["Card.owner.restrict"]);
    assert!(proved("count(u.cards) <= 2").is_empty());
}

#[test]
fn a_constraint_that_the_code_tests_is_held_against_the_written_row() {
    let proved = |guard: &str| {
        avoided(&format!(
            "
entities:
  Post: {{fields: {{title: value, draft: bool}}}}
constraints:
  unique: forall a in Post, b in Post | a.title == b.title implies a == b
actions:
  go:
    atomic: false
    deferred: true
    params: {{post: Post, title: value}}
    do:
      - require: {guard}
      - set: post.title = title
      - let: twins = filter(other in Post | other.title == post.title) - post
      - if: some twins
        then: [raise: unique]"
        ))
    };
    assert_eq!(proved("title == post.title"), ["unique"]);
    assert_eq!(
        proved("no filter(p in Post | p.title == title)"),
        ["unique"]
    );
    assert!(proved("no filter(p in Post | p.title == title and p.draft)").is_empty());
    assert!(proved("true").is_empty());
}

#[test]
fn a_key_that_a_loop_has_left_stale_has_no_link() {
    let spec = "
entities:
  Post: {}
  Pin: {fields: {post: {type: Post, inverse: pins, on_delete: dangle}}}
constraints:
  unique: forall a in Pin - stale(Pin.post), b in Pin - stale(Pin.post) | some a.post and a.post == b.post implies a == b
actions:
  go:
    atomic: false
    deferred: true
    do:
      - for: post in Post
        do:
          - pick: pin in post.pins
          - set: pin.post = post
          - if: some post.pins - pin
            then: [raise: unique]";
    assert!(avoided(spec).contains(&"unique".to_owned()));
}

#[test]
fn a_failure_has_the_witness_of_an_earlier_statement() {
    let proved = |deleted: &str| {
        avoided(&format!(
            "
entities:
  Post: {{fields: {{draft: bool}}}}
  Tag:
actions:
  go:
    do:
      - delete: {deleted}
      - if: some filter(p in Post | p.draft)
        then:
          - require: some Tag
          - {{assert: 'false', name: no_drafts}}"
        ))
    };
    assert_eq!(proved("filter(p in Post | p.draft)"), ["no_drafts"]);
    assert!(proved("filter(p in Post | not p.draft)").is_empty());
}

/// Of the kinds that Rails' validations and keys give, for every type and field.
fn usual_rules(model: &mut Model) -> Vec<Formula> {
    let [row, other] = ["row", "other"].map(|name| model.bound_names.push(name.to_owned()));
    let no = |set| Formula::Not(Box::new(Formula::Some(set)));
    let lone = |set| Formula::Count(set, Comparison::Le, 1);
    let mut rules = Vec::new();
    for rows in model.entities.ids().map(SetExpr::All) {
        rules.extend([no(rows.clone()), lone(rows.clone()), Formula::Some(rows)]);
    }
    for (id, field) in model.fields.iter() {
        let all = |var, body| {
            Formula::Quantified(
                Quantifier::Forall,
                var,
                SetExpr::All(field.owner),
                Box::new(body),
            )
        };
        let of = |var| SetExpr::Follow(Box::new(SetExpr::Bound(var)), vec![Step::Forward(id)]);
        let same = Formula::Equal(SetExpr::Bound(row), SetExpr::Bound(other));
        let unique = Formula::Implies(Box::new(Formula::Equal(of(row), of(other))), Box::new(same));
        let claims = [
            Formula::Some(of(row)),
            no(of(row)),
            lone(of(row)),
            all(other, unique),
        ];
        rules.extend(claims.map(|claim| all(row, claim)));
        rules.push(no(SetExpr::Stale(id)));
        if let Kind::Objects(targets) = &field.ty.kind {
            let owners = SetExpr::Follow(Box::new(SetExpr::Bound(row)), vec![Step::Backward(id)]);
            rules.extend(targets.iter().map(|&target| {
                let has_one = Box::new(lone(owners.clone()));
                Formula::Quantified(Quantifier::Forall, row, SetExpr::All(target), has_one)
            }));
        }
    }
    rules
}
