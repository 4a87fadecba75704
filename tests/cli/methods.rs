//! Methods: dispatch, `return`, empty receivers, recursion and errors.

use insta::assert_snapshot;
use serde_json::Value;

use crate::support::{Project, column, fixture, items};

const CHAIN: &str = "
entities:
  Other: {fields: {name: {type: value, required: true}}}
  Node:
    fields: {next: Node, seen: bool}
    methods:
      visit:
        do:
          - set: self.seen = true
          - if: some self.next
            then: [call: self.next.visit()]
";

fn verdicts(report: &Value) -> Vec<String> {
    let checks = items(&report["specs"][0]["checks"]).iter();
    let words = |check: &Value| {
        ["action", "property", "verdict"].map(|key| check[key].as_str().unwrap().to_owned())
    };
    checks.map(|check| words(check).join(" ")).collect()
}

fn check(spec: &str) -> Value {
    let project = Project::with(&[("a.yaml", spec)]);
    project
        .coexec("check a.yaml --all --timeout 60 --format json")
        .json()
}

#[test]
fn methods_that_do_not_recurse_are_proved_or_violated() {
    let actions = "dispatch early_return empty empty_on_purpose wrong".replace(' ', " --action ");
    let arguments = format!("check methods.yaml --timeout 60 --format json --action {actions}");
    let report = fixture(&arguments).json();
    assert_eq!(
        verdicts(&report),
        [
            "dispatch kind.has_receiver proved",
            "dispatch by_own_type proved",
            "early_return mark.has_receiver proved",
            "early_return skips_the_rest proved",
            "early_return nothing.has_receiver proved",
            "early_return ends_with_none proved",
            "empty mark.has_receiver violated",
            "wrong kind.has_receiver proved",
            "wrong mark.has_receiver proved",
            "wrong marked violated",
        ]
    );
}

#[test]
fn a_return_in_a_loop_skips_the_other_iterations() {
    let output = fixture("run methods.yaml return_in_loop --arg tags=a,b,c");
    assert_eq!(output.code, 0, "{}", output.stdout);
    assert!(output.stdout.contains("commits"), "{}", output.stdout);
}

#[test]
fn steps_show_only_what_the_user_wrote() {
    let output = fixture("check methods.yaml --timeout 60 --action empty --action wrong");
    assert_snapshot!(output.stdout);
}

#[test]
fn recursion_is_searched_and_never_proved() {
    let report = check(&format!(
        "{CHAIN}actions:
  walk:
    params: {{node: Node}}
    do:
      - call: node.visit()
      - for: each in Other
        do: []
    ensures:
      first: node.seen
      not_third: node.next.next.seen implies old(node.next.next.seen)
"
    ));
    assert_eq!(
        verdicts(&report),
        [
            "walk Other.name.required proved",
            "walk visit.has_receiver unknown",
            "walk first unknown",
            "walk not_third violated",
        ]
    );
    assert_eq!(column(&report["specs"][0]["loops"], "verdict"), ["unknown"]);
}

#[test]
fn a_run_past_the_limit_gives_up() {
    let chain = |length: usize| {
        let steps = "      - {create: Node, as: nN, with: {next: nM}}\n";
        let steps: String = (1..length)
            .map(|n| {
                steps
                    .replace("nN", &format!("n{n}"))
                    .replace("nM", &format!("n{}", n - 1))
            })
            .collect();
        format!(
            "{CHAIN}actions:\n  walk:\n    ensures: {{stops_short: false}}\n    do:\n      \
             - {{create: Node, as: n0}}\n{steps}      - call: n{}.visit()\n",
            length - 1
        )
    };
    let run = |length| Project::with(&[("a.yaml", &chain(length))]).coexec("run a.yaml walk");
    assert_eq!(run(12).code, 1, "{}", run(12).stderr);
    let deep = run(13);
    assert_eq!(deep.code, 3);
    assert!(deep.stdout.contains("recursion"), "{}", deep.stdout);
    let report = check(&chain(13));
    assert!(verdicts(&report).contains(&"walk stops_short unknown".to_owned()));
    let warnings = column(&report["specs"][0]["warnings"], "kind");
    assert_eq!(warnings, ["possibly_vacuous"]);
}

#[test]
fn wide_or_deeply_nested_recursion_is_cut_off_sooner() {
    let nested = (0..20).fold("{call: self.f()}".to_owned(), |inner, _| {
        format!("{{if: some self, then: [{inner}]}}")
    });
    for body in [nested, ["{call: self.f()}"; 5].join(", ")] {
        let spec = format!(
            "entities: {{A: {{methods: {{f: {{do: [{body}]}}}}}}}}\nactions: {{a: {{do: []}}}}"
        );
        let output = Project::with(&[("a.yaml", &spec)]).coexec("check a.yaml");
        assert_eq!((output.code, output.stderr.as_str()), (0, ""));
    }
}

#[test]
fn mistakes_are_reported_where_they_are() {
    let spec = "
entities:
  A:
    methods:
      get: {returns: A, do: [return]}
      put: {params: {a: A}, do: [return: a]}
      name: {returns: value, do: [return: self]}
  B:
    extends: A
    methods:
      put: {do: []}
  C:
    methods:
      get: {do: []}
procedures:
  p: {do: [delete: self]}
actions:
  a:
    params: {a: A, c: C, either: A | C, v: value}
    do:
      - call: A.get()
      - call: a.gett()
      - call: either.name()
      - call: either.get()
      - call: v.get()
      - call: a.get(a)
      - {call: c.get(), as: x}
      - {call: p(), as: y}
      - return: a
";
    let output = Project::with(&[("a.yaml", spec)]).coexec("check a.yaml");
    assert_eq!(output.code, 2);
    assert_snapshot!(output.stderr);
}
