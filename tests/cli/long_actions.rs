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
    // The fewest are proved by one query for the whole action, which gives up on the others.
    let [few, many, most] = [20, 120, 240].map(|calls| check(&spec(calls, ""), ""));
    assert_eq!(few, ("proved proved".to_owned(), 1));
    assert_eq!(many.0, few.0);
    assert_eq!(most, many);
    let careless = "      - {create: Post, with: {author: u, title: title}}\n";
    assert_eq!(check(&spec(20, careless), "").0, "proved violated");
}

#[test]
fn the_validations_of_a_long_action_are_proved_together() {
    let spec = |last_test: &str| {
        let saves = (0..20).map(|n| {
            let test = match n {
                19 => last_test,
                _ => "no filter(other in Post | other.title == title) - p",
            };
            format!(
                "      - pick: titles{n} subset all_titles
      - for: title in titles{n}
        do:
          - transaction:
              - {{create: Post, as: p, with: {{author: u, title: title}}}}
              - require: {test}\n"
            )
        });
        format!(
            "{TABLES}  unique: forall a in Post, b in Post | a.title == b.title implies a == b
actions:
  go:
    atomic: false
    params: {{u: User, all_titles: set value}}
    do:\n{}",
            String::from_iter(saves)
        )
    };
    let asked = |last_test| {
        let project = Project::with(&[("a.yaml", &spec(last_test))]);
        let output = project.coexec("check a.yaml --timeout 120 --format json -vv");
        let verdicts = column(&output.json()["specs"][0]["checks"], "verdict").join(" ");
        let about = |topic| output.stderr.matches(&format!("topic=\"{topic}\"")).count();
        (verdicts, ["has_author", "has_title"].map(about))
    };
    let careful = asked("forall other in Post - p | other.title != title");
    assert_eq!(careful, ("proved proved proved".to_owned(), [0, 0]));
    let careless = asked("no filter(other in u.posts | other.title == title) - p");
    assert_eq!(careless.0, "proved proved violated");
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

/// Only one of its 2⁴⁰ ways through a loop gets to the `create`.
fn needle() -> String {
    let step = |n: usize| {
        let wanted = if n.is_multiple_of(3) { "" } else { "not " };
        format!(
            "          - let: c{n} = false\n          - maybe: [set: c{n} = true]\n          - set: ok = ok and {wanted}c{n}\n          - if: c{n}\n            then: [set: p.title = title]\n"
        )
    };
    let steps = String::from_iter((0..40).map(step));
    let all = Vec::from_iter((0..40).map(|n| format!("(c{n} or not c{n})"))).join(" and ");
    format!(
        "{TABLES}actions:
  go:
    params: {{u: User, title: value}}
    do:
      - {{create: Post, as: made, with: {{author: u, title: title}}}}
      - pick: posts subset u.posts
      - require: made in posts
      - for: p in posts & made
        do:
          - let: ok = true\n{steps}          - pick: other in u.posts - made
          - if: ok and {all}
            then: [set: other.title = none]"
    )
}

#[test]
fn one_run_among_trillions_is_found_and_replayed_and_recalled() {
    let project = Project::with(&[("a.yaml", &needle())]);
    let run = || project.coexec("check a.yaml --timeout 120 --format json --stats --cache cache");
    let (first, second) = (run(), run());
    let verdicts = column(&first.json()["specs"][0]["checks"], "verdict").join(" ");
    assert_eq!(verdicts, "proved violated");
    assert_eq!(first.stdout, second.stdout);
    assert!(second.stderr.contains("queries: 0\n"), "{}", second.stderr);

    let project = Project::with(&[("a.yaml", &needle()), ("report.json", &first.stdout)]);
    let replay = project.coexec("run a.yaml --counterexample report.json --format json");
    assert_eq!(replay.json()["runs"][0]["verdict"], "still_breaks");
}

#[test]
fn a_long_action_is_spared_the_loops_that_no_check_needs() {
    let idle = String::from_iter((0..300).map(|n| format!("      - let: idle{n} = true\n")));
    let spec = format!(
        "{TABLES}actions:\n  go:\n    params: {{title: value}}\n    do:\n{idle}      - for: p in Post
        do: [{{if: title not in Post.title, then: [set: p.title = title]}}]"
    );
    let project = Project::with(&[("a.yaml", &spec)]);
    let run = |command| {
        let flags = "a.yaml --timeout 120 --format json --cache cache";
        project.coexec(&format!("{command} {flags}")).json()["specs"][0].clone()
    };
    let checked = run("check");
    assert_eq!(column(&checked["checks"], "verdict"), ["proved"]);
    assert_eq!(
        checked["loops"][0]["advice"],
        "run `coexec loops` on that action"
    );
    assert_eq!(run("loops")["loops"][0]["verdict"], "interfering");
}

fn subtypes(count: usize, others: &str, go: &str) -> String {
    let each = (0..count).map(|n| format!("  Kind{n}: {{extends: Post}}\n"));
    let tables = TABLES.replace(
        "invariants:\n",
        &format!("{}{others}", String::from_iter(each)),
    );
    format!("{tables}actions:\n  go: {go}")
}

#[test]
fn subtypes_that_nothing_tells_apart_make_no_query_longer() {
    let longest = |count| {
        let go = "{params: {p: Post, u: User}, do: [set: p.author = u]}";
        let project = Project::with(&[("a.yaml", &subtypes(count, "invariants:\n", go))]);
        let log = project.coexec("check a.yaml -vv").stderr;
        let sizes = log
            .split_whitespace()
            .filter_map(|it| it.strip_prefix("bytes="));
        sizes.map(|it| it.parse::<usize>().unwrap()).max().unwrap()
    };
    assert_eq!(longest(60), longest(0));
}

#[test]
fn a_subtype_counts_wherever_it_is_told_apart() {
    let rules = "invariants:\n";
    let cases = [
        (rules, "{params: {p: Kind4}, do: [set: p.title = none]}"),
        (
            rules,
            "{params: {p: Post}, do: [{if: p in Kind4, then: [set: p.title = none]}]}",
        ),
        (
            rules,
            "{params: {p: Post}, do: [], ensures: {plain: p not in Kind4}}",
        ),
        (
            "  Pin: {fields: {post: Kind4}}\ninvariants:\n",
            "{params: {pin: Pin}, do: [set: pin.post.title = none]}",
        ),
        (
            "  Draft: {extends: Post, fields: {stub: bool}}\n  Copy: {extends: Draft}\ninvariants:\n  whole: forall d in Draft | not d.stub\n",
            "{params: {}, do: [set: Draft.stub = true]}",
        ),
        (
            "invariants:\n  apart: forall p in Kind4 | p.author.posts == p\n",
            "{params: {u: User, t: value}, do: [{create: Post, with: {author: u, title: t}}]}",
        ),
    ];
    for (others, go) in cases {
        let (verdicts, _) = check(&subtypes(6, others, go), "");
        assert!(verdicts.contains("violated"), "{go}: {verdicts}");
    }
}

#[test]
fn a_long_generated_run_is_told_by_its_writes_and_choices_and_still_replays() {
    let spec = |at: &str| {
        let sums = (0..120).map(|n| format!("      - let: seen{n} = some Post\n"));
        format!(
            "{TABLES}actions:
  go:
    {at}
    params: {{u: User}}
    do:
{}      - let: wanted = false
      - if: some u
        then:
          - maybe: [set: wanted = true]
      - if: wanted
        then:
          - {{create: Post, with: {{author: u}}}}
",
            String::from_iter(sums)
        )
    };
    let run = |at: &str| {
        let project = Project::with(&[("a.yaml", spec(at).as_str())]);
        project.coexec("check a.yaml --property has_title --format json -o report.json");
        let replayed = project.coexec("run a.yaml --counterexample report.json");
        assert_eq!(replayed.code, 1, "{}", replayed.stderr);
        assert!(replayed.stdout.contains("seen119"));
        let text = project.coexec("check a.yaml --property has_title").stdout;
        let report = project.coexec("check a.yaml --property has_title --format json");
        (
            report.json()["specs"][0]["checks"][0]["counterexample"].clone(),
            text,
        )
    };
    let (digest, text) = run("at: app/posts.rb:1");
    assert_eq!(column(&digest["steps"], "kind"), ["maybe", "if", "create"]);
    let depths = digest["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["depth"].as_u64());
    assert_eq!(Vec::from_iter(depths.flatten()), [0, 0, 1]);
    assert_eq!(digest["omitted_steps"], 123);
    assert!(text.contains("and 123 more that change no row"), "{text}");
    let (whole, _) = run("");
    assert_eq!(whole["steps"].as_array().unwrap().len(), 126);
    assert!(whole.get("omitted_steps").is_none());
}
