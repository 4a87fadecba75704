//! The covers that the query with no quantifier gives, held against the interpreter.

use std::path::Path;

use super::instances::{for_each_action, prover};
use super::starts::starts;
use crate::evidence::ProofPlan;
use crate::interpreter::{Budget, find_interference};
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

#[test]
fn iterations_that_keep_to_their_own_rows_are_covered() {
    let is_covered = |domain: &str, body: &str| {
        let spec = format!(
            "
entities:
  Post: {{fields: {{title: value, draft: bool}}}}
  Tag:
  Tagging:
    fields:
      post: {{type: Post, inverse: taggings}}
      tag: {{type: Tag, inverse: taggings, on_delete: dangle}}
actions:
  go:
    params: {{post: Post, tags: list Tag, titles: set value}}
    do:
      - let: seen = none(Tag)
      - for: tag in {domain}
        do: [{body}]"
        );
        let model = typecheck::from_text(Path::new("a.yaml"), &spec).unwrap();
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
}
