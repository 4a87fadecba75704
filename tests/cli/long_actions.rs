//! Specs that are large in one way or another, and cost no more queries for it.

use crate::support::{Project, column};

const TABLES: &str = "
entities:
  User:
  Post: {fields: {author: {type: User, inverse: posts}, title: value}}
invariants:
  has_author: forall p in Post | some p.author
  has_title: forall p in Post | some p.title
";

/// The verdicts, and how many queries they took.
fn check(spec: &str, flags: &str) -> (String, u32) {
    let arguments = format!("check a.yaml --timeout 120 --format json --stats --jobs 1 {flags}");
    let output = Project::with(&[("a.yaml", spec)]).coexec(&arguments);
    let queries = (output.stderr.lines()).find_map(|line| line.strip_prefix("queries: "));
    let verdicts = column(&output.json()["specs"][0]["checks"], "verdict").join(" ");
    (verdicts, queries.unwrap().parse().unwrap())
}

#[test]
fn a_delete_that_can_only_help_a_rule_needs_no_query() {
    let spec = format!("{TABLES}actions: {{go: {{params: {{p: Post}}, do: [delete: p]}}}}");
    assert_eq!(check(&spec, ""), ("proved proved".to_owned(), 0));
    assert!(check(&spec, "--no-shortcuts").1 > 2);
}

#[test]
fn a_procedure_is_proved_once_however_often_it_is_called() {
    let spec = |calls: usize, last: &str| {
        let calls = "      - maybe: [call: 'post(u, title)']\n".repeat(calls);
        format!(
            "{TABLES}
procedures:
  post:
    params: {{u: User, title: optional value}}
    do: [require: some u and some title, {{create: Post, with: {{author: u, title: title}}}}]
actions:
  go:
    params: {{u: User, title: optional value}}
    do:\n{calls}{last}"
        )
    };
    let few = check(&spec(20, ""), "");
    assert_eq!(few.0, "proved proved");
    assert_eq!(check(&spec(60, ""), ""), few);
    let careless = "      - {create: Post, with: {author: u, title: title}}\n";
    assert_eq!(check(&spec(20, careless), "").0, "proved violated");
}

#[test]
fn ten_loops_in_a_row_are_decided() {
    let loops = "      - {for: p in u.posts, do: [set: p.author = v]}\n".repeat(10);
    let spec =
        format!("{TABLES}actions:\n  go:\n    params: {{u: User, v: User}}\n    do:\n{loops}");
    let (verdicts, queries) = check(&spec, "");
    assert_eq!(verdicts, "proved");
    assert!(queries < 20, "{queries}");
}

#[test]
fn a_field_of_a_large_enum_can_hold_each_value_and_no_two() {
    let values = Vec::from_iter((0..300).map(|n| format!("v{n}"))).join(", ");
    let tried = [0, 15, 16, 17, 18, 19, 46, 47, 271, 299];
    let never = tried.map(|n| format!("never_{n}: t.s != v{n}")).join(", ");
    let spec = format!(
        "entities: {{T: {{fields: {{s: [{values}]}}}}}}
actions:
  go:
    params: {{t: T, w: T}}
    do: [set: t.s = w.s]
    ensures: {{{never}, not_both: not (v17 in t.s and (v18 in t.s or v299 in t.s or v3 in t.s))}}"
    );
    assert_eq!(
        check(&spec, "").0,
        "violated ".repeat(tried.len()) + "proved"
    );
}
