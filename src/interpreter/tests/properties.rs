//! Finding violations, and the rows at fault.

use std::time::Instant;

use super::*;

const SCHEMA: &str = "
entities:
  Job:
    fields:
      done: bool
  Part:
    fields:
      job: {type: Job, inverse: parts}
      needs: {type: Job, on_delete: restrict}
      uses: {type: Job, on_delete: restrict}";

fn shown_culprits(case: &Case, name: &str, start: &Start) -> Vec<String> {
    let run = case.violation(name, start, AMPLE).found().unwrap();
    let show = |culprit: &Culprit| {
        let bound = culprit.bindings.iter().map(|(_, member)| member);
        let link = culprit
            .link
            .iter()
            .map(|link| case.show_object(&link.owner));
        let (bound, members) = (case.show_atoms(bound), case.show_atoms(&culprit.members));
        format!("{bound}|{members}|{}", link.collect::<String>())
    };
    let found = culprits(&case.model, case.action(), &run, &case.property(name));
    found.iter().map(show).collect()
}

#[test]
fn a_run_that_is_rolled_back_violates_no_invariant_but_each_false_constraint() {
    let rules = "invariants: {staffed: some Job}\nconstraints: {a: some Part, b: some Part + Job}";
    let case = Case::new(&format!("{SCHEMA}\n{rules}"), "do:\n- delete: Job + Part");
    let start = case.start("Job0 Part0", &[]);
    assert!(matches!(
        case.violation("staffed", &start, AMPLE),
        Search::Absent
    ));
    assert!(matches!(
        find_commit(&case.model, case.action(), &start, AMPLE),
        Search::Absent
    ));
    for name in ["a", "b"] {
        let run = case.violation(name, &start, AMPLE).found().unwrap();
        assert!(matches!(run.outcome, Outcome::Failed(failures) if failures.len() == 2));
    }
}

#[test]
fn one_delete_fails_each_restrict_and_changes_nothing() {
    let case = Case::new(SCHEMA, "do:\n- delete: Job");
    let start = case.start("Job0 Part0.needs=Job0 Part1.uses=Job0", &[]);
    assert_eq!(
        shown_culprits(&case, "Part.needs.restrict", &start),
        ["||Part0"]
    );
    assert_eq!(
        shown_culprits(&case, "Part.uses.restrict", &start),
        ["||Part1"]
    );
    let run = case
        .violation("Part.uses.restrict", &start, AMPLE)
        .found()
        .unwrap();
    assert_eq!(run.end, start.store);
}

#[test]
fn an_assert_is_read_where_it_fails_and_hides_what_follows() {
    let action = "do:
- for: j in Job
  do:
  - assert: no j.parts
    name: bare
- assert: no Part
  name: later";
    let case = Case::new(SCHEMA, action);
    let start = case.start("Job0 Job1 Part0.job=Job1 Part1", &[]);
    assert_eq!(shown_culprits(&case, "bare", &start), ["|Part0|"]);
    assert!(matches!(
        case.violation("later", &start, AMPLE),
        Search::Absent
    ));
}

#[test]
fn culprits_are_the_bindings_and_the_surplus_members() {
    let store = "Job0.done=true Job1 Part0.job=Job0 Part1.job=Job0 Part2";
    for (formula, expected) in [
        ("forall p in Part | some p.job", &["Part2||"][..]),
        (
            "forall j in Job | j.done implies lone j.parts",
            &["Job0|Part0 Part1|"],
        ),
        ("forall j in Job | not j.done", &["Job0||"]),
        ("some Job and not exists j in Job | no j.parts", &["Job1||"]),
        (
            "forall a in Part, b in Part | a != b implies a.job != b.job",
            &["Part0 Part1||", "Part1 Part0||"],
        ),
        ("Part in Job.parts", &["|Part2|"]),
        ("Part.job == Job", &["|Job1|"]),
        ("count(Job) == 3", &["||"]),
        ("one Job", &["|Job0 Job1|"]),
        ("old(forall j in Job | j.done)", &["Job1||"]),
    ] {
        let case = Case::new(SCHEMA, &format!("do: []\nensures:\n  goal: {formula}"));
        assert_eq!(
            shown_culprits(&case, "goal", &case.start(store, &[])),
            expected,
            "{formula}"
        );
    }
}

const FINISH_SOME: &str = "do:
- pick: js subset Job
- set: js.done = true
ensures:
  some_done: Job.done
  harmless: some Job";

#[test]
fn random_runs_take_over_where_there_are_too_many_to_try() {
    let case = Case::new(SCHEMA, FINISH_SOME);
    let (start, budget) = (case.start(&rows("Job", 24), &[]), Budget::steps(20_000));
    // Taking no member is the last of 2²⁴ runs in depth-first order.
    let run = case.violation("some_done", &start, budget).found().unwrap();
    assert_eq!(run.end, start.store);
    assert!(matches!(
        case.violation("harmless", &start, budget),
        Search::GaveUp
    ));
}

#[test]
fn a_search_past_its_deadline_gives_up() {
    let case = Case::new(SCHEMA, FINISH_SOME);
    let deadline = Some(Instant::now());
    let found = case.violation(
        "some_done",
        &case.start("Job0", &[]),
        Budget { deadline, ..AMPLE },
    );
    assert!(matches!(found, Search::GaveUp));
}

#[test]
fn orders_that_meet_are_explored_once() {
    let action = "do:\n- for: j in Job\n  do:\n  - set: j.done = true\nensures: {all: Job.done}";
    let case = Case::new(SCHEMA, action);
    // There are 40,320 orders, and 256 sets of finished iterations.
    let found = case.violation(
        "all",
        &case.start(&rows("Job", 8), &[]),
        Budget::steps(10_000),
    );
    assert!(matches!(found, Search::Absent));
}
