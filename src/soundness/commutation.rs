//! The covers that the query with no quantifier gives, held against the interpreter.

use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::chosen_seeds;
use super::instances::{for_each_action, prover};
use super::starts::starts;
use crate::evidence::ProofPlan;
use crate::interpreter::{Budget, find_interference, sample_start};
use crate::model::{Action, Model, StmtId};
use crate::slicing::Outline;
use crate::typecheck;

const BUDGET: Budget = Budget::steps(3_000);

fn covered(model: &Model, action: &Action) -> Vec<StmtId> {
    let mut ids = Vec::from_iter(action.loops().iter().map(|(stmt, _)| stmt.id));
    let mut plan = ProofPlan::havoc(action);
    for cover in prover().cover_together(&Outline::new(model, action), &ids, 5_000) {
        plan.coexecute(&cover);
    }
    ids.retain(|&id| plan.coexecutes(id));
    ids
}

#[test]
fn no_covered_loop_has_a_witness() {
    for_each_action(|model, action, seed| {
        let ids = covered(model, action);
        let starts = (!ids.is_empty()).then(|| starts(model, action, seed));
        for start in starts.iter().flatten() {
            for &id in &ids {
                let found = find_interference(model, action, start, id, BUDGET);
                assert!(!found.is_found(), "seed {seed}: {}, {id:?}", action.name);
            }
        }
        ids.len()
    });
}

/// One action, which is one loop over tags.
fn looping(domain: &str, body: &str) -> Model {
    let spec = format!(
        "
entities:
  Post: {{fields: {{title: value, draft: bool}}}}
  Tag:
  Tagging:
    fields:
      post: {{type: Post, inverse: taggings}}
      tag: {{type: Tag, inverse: taggings, on_delete: dangle}}
      label: value
actions:
  go:
    params: {{post: Post, tags: list Tag, titles: set value}}
    do:
      - let: seen = none(Tag)
      - for: tag in {domain}
        do: [{body}]"
    );
    typecheck::from_text(Path::new("a.yaml"), &spec).unwrap()
}

/// Statements with counts and inner loops, which whole specs seldom have in a loop that is covered.
fn any_body(random: &mut Pcg64Mcg, depth: usize) -> String {
    let statements = (0..random.random_range(1..=2)).map(|_| {
        let mut one_of = |all: &[&str]| all.choose(random).unwrap().to_string();
        let rows = one_of(&[
            "tag.taggings",
            "tag.taggings",
            "post.taggings",
            "Tagging",
            "tag.taggings.post.taggings",
        ]);
        let (row, size) = (
            ["tag.taggings", "it"][depth],
            one_of(&["<= 1", "> 1", "== 2", "> 2"]),
        );
        let test = one_of(&[
            &format!("count({rows}) {size}"),
            &format!("count(post + filter(other in {rows} | some other.label)) {size}"),
            &format!("exists other in {rows} | no other.label"),
            &format!("some {rows}.label"),
            &format!("no {row}.label"),
        ]);
        let (value, owner) = (
            one_of(&["post.title", "none"]),
            one_of(&[row, row, row, &rows]),
        );
        let write = one_of(&[
            &format!("{{set: {owner}.label = {value}}}"),
            &format!("{{set: {owner}.label = {value}}}"),
            &format!("{{maybe: [{{set: {owner}.label = {value}}}]}}"),
            &format!("{{maybe: [{{pick: text in titles}}, {{set: {owner}.label = text}}]}}"),
            &format!("{{set: {owner}.tag = none}}"),
            &format!("{{set: {owner}.post = post}}"),
            &format!("{{delete: {owner}}}"),
            "{set: seen = tag}",
        ]);
        match random.random_range(depth * 4..10) {
            0..4 => format!("{{for: it in {rows}, do: [{}]}}", any_body(random, 1)),
            4..7 => format!("{{if: {test}, then: [{write}]}}"),
            7 => format!("{{require: {test}}}"),
            _ => write,
        }
    });
    Vec::from_iter(statements).join(", ")
}

#[test]
fn no_covered_loop_with_counts_or_inner_loops_has_a_witness() {
    let mut nests = 0;
    for seed in chosen_seeds().unwrap_or(0..600) {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let body = any_body(&mut random, 0);
        let model = looping("Tag", &body);
        let (_, action) = model.actions.iter().next().unwrap();
        let outer = action.loops()[0].0.id;
        if !covered(&model, action).contains(&outer) {
            continue;
        }
        nests += usize::from(action.loops().len() > 1);
        for start in (0..40).filter_map(|_| sample_start(&model, action, 4, &mut random)) {
            let found = find_interference(&model, action, &start, outer, BUDGET);
            assert!(!found.is_found(), "seed {seed}: {body}");
        }
    }
    assert!(nests > 0);
}

#[test]
fn iterations_that_keep_to_their_own_rows_are_covered() {
    let is_covered = |domain: &str, body: &str| {
        let model = looping(domain, body);
        let (_, action) = model.actions.iter().next().unwrap();
        covered(&model, action).contains(&action.loops()[0].0.id)
    };
    let create = "{create: Tagging, with: {post: post, tag: tag}}";
    let unless = |test: &str| format!("{{if: no {test}, then: [{create}]}}");
    let find_or_create = unless("tag.taggings & post.taggings");
    assert!(is_covered("Tag", &find_or_create));
    assert!(is_covered("Tag", "{delete: tag.taggings}, {delete: tag}"));
    assert!(is_covered("Tag", "{maybe: [{set: seen += tag}]}"));
    assert!(is_covered("Tag", "{set: post.draft = true}"));
    assert!(is_covered("tags", create));
    let if_few = |rows: &str| format!("{{if: count({rows}) <= 2, then: [{create}]}}");
    assert!(is_covered("Tag", &if_few("tag.taggings")));
    let prune = |size: &str, rows: &str| {
        format!("{{if: count(Tagging) {size}, then: [{{delete: {rows}}}]}}")
    };
    assert!(is_covered("Tag", &prune("<= 2", "post.taggings")));

    assert!(!is_covered("Tag", &if_few("post + post.taggings")));
    let third = format!("{{if: exists it in seen | some seen - it, then: [{create}]}}");
    assert!(!is_covered("Tag", &(third + ", {set: seen += tag}")));
    assert!(!is_covered("Tag", &prune("> 2", "tag.taggings")));
    assert!(!is_covered("tags", &find_or_create));
    assert!(!is_covered("Tag", &unless("post.taggings")));
    assert!(!is_covered("Tag", "{set: seen = tag}"));
    assert!(!is_covered("Tag", "{require: no seen}, {set: seen += tag}"));
    assert!(!is_covered(
        "Tag",
        "{pick: it in titles}, {set: post.title = it}"
    ));
    assert!(!is_covered("Tag", "{pick: it in Tagging}, {delete: it}"));
    assert!(!is_covered(
        "Tag",
        &format!("{create}, {{delete: Tag - tag}}")
    ));
    assert!(!is_covered(
        "Tag",
        "{for: it in tag.taggings, do: [{delete: it}]}"
    ));

    let inner = |rows: &str, body: &str| format!("{{for: it in {rows}, do: [{body}]}}");
    let (own, shared) = (
        |body: &str| is_covered("Tag", &inner("tag.taggings", body)),
        |body: &str| is_covered("Tag", &inner("post.taggings", body)),
    );
    let relabel = "{pick: text in titles}, {maybe: [{set: it.label = text}]}";
    assert!(own(relabel));
    assert!(own("{require: no it.label}, {set: it.label = post.title}"));
    assert!(shared("{set: it.label = post.title}"));

    assert!(!shared(relabel));
    assert!(!shared(
        "{require: no it.label}, {set: it.label = post.title}"
    ));
    assert!(!own("{set: it.post.title = it.label}"));
    assert!(!own(
        "{set: it.tag = none}, {require: some (Tag - tag).taggings}"
    ));
    assert!(!own(
        "{if: no tag.taggings.label or some (Tagging - tag.taggings).label, then: [{set: it.label = post.title}]}"
    ));
    // Only where an inner loop leaves some rows labelled and others not does the rest write.
    let is_covered_after = |body: &str| {
        let mixed = "some tag.taggings.label and (exists other in tag.taggings | no other.label)";
        let (clear, rest) = (
            "{set: tag.taggings.label = none}",
            format!("{{if: {mixed}, then: [{{set: seen = tag}}]}}"),
        );
        is_covered(
            "Tag",
            &format!("{clear}, {}, {rest}", inner("tag.taggings", body)),
        )
    };
    let label = "{set: it.label = post.title}";
    assert!(is_covered_after(label));
    assert!(!is_covered_after(&format!("{{maybe: [{label}]}}")));
    assert!(!is_covered_after(&format!(
        "{{if: no tag.taggings.label, then: [{label}]}}"
    )));
}
