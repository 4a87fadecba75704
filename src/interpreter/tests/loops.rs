//! The edges of the coexecutability condition, coexecution, and loop invariants.

use super::*;

const SCHEMA: &str = "
entities:
  Job:
    fields: {urgent: bool}
  Switch:
    fields:
      first: bool
      second: bool
      lit: bool
      job: {type: Job, on_delete: dangle}
  Log:";

/// One loop, `j`, over the jobs.
fn each_job(before: &str, body: &str) -> Case {
    let body = body.replace('\n', "\n  ");
    Case::new(
        SCHEMA,
        &format!("do:\n{before}\n- for: j in Job\n  do:\n  {body}"),
    )
}

fn interference(case: &Case, name: &str, store: &str, budget: Budget) -> Search<Witness> {
    let (start, target) = (case.start(store, &[]), case.loop_named(name));
    find_interference(&case.model, case.action(), &start, target, budget)
}

/// How many iterations come first, and the discrepancy; nothing where the loop is coexecutable.
fn verdict(case: &Case, store: &str) -> String {
    match interference(case, "j", store, AMPLE) {
        Search::Found(witness) => {
            let discrepancy = match &witness.discrepancy {
                Discrepancy::Fact(fact, side) => format!("{} in {side:?}", case.show_fact(fact)),
                Discrepancy::Completes(side) => format!("completes in {side:?}"),
            };
            format!("after {}: {discrepancy}", witness.earlier.len())
        }
        Search::Absent => String::new(),
        Search::GaveUp => panic!("gave up"),
    }
}

#[test]
fn the_witness_names_the_fact_and_its_side() {
    for (body, expected) in [
        (
            "- delete: Log\n- create: Log",
            "after 1: Log*Job0 in Coexecution",
        ),
        (
            "- if: no Log\n  then:\n  - create: Log",
            "after 1: Log*Job1 in Coexecution",
        ),
        (
            "- if: some Log\n  then:\n  - set: j.urgent = true\n- create: Log",
            "after 1: Job1.urgent=true in Sequence",
        ),
        (
            "- require: no Log\n- create: Log",
            "after 1: completes in Coexecution",
        ),
        (
            "- if: count(Log) == 2\n  then:\n  - delete: j\n- create: Log",
            "after 2: Job2 in Coexecution",
        ),
    ] {
        assert_eq!(
            verdict(&each_job("", body), "Job0 Job1 Job2"),
            expected,
            "{body}"
        );
    }
}

#[test]
fn an_iteration_that_completes_only_after_another_interferes() {
    let case = each_job("", "- require: j.urgent or some Log\n- create: Log");
    assert_eq!(
        verdict(&case, "Job0 Job1.urgent=true"),
        "after 1: completes in Sequence"
    );
    assert_eq!(verdict(&case, "Job0 Job1"), "");
}

#[test]
fn outer_variables_count_and_those_of_the_body_do_not() {
    let outer = each_job("- let: last = none(Job)", "- set: last = j");
    assert_eq!(
        verdict(&outer, "Job0 Job1"),
        "after 1: last=Job0 in Coexecution"
    );
    let gathered = each_job("- let: all = none(Job)", "- set: all += j");
    assert_eq!(verdict(&gathered, "Job0 Job1"), "");
    let local = each_job("", "- let: seen = Log\n- create: Log");
    assert_eq!(verdict(&local, "Job0 Job1"), "");
}

#[test]
fn sets_of_results_are_compared_and_not_choices() {
    // After another iteration, each result comes from the other branch.
    let flipped = "- maybe:\n  - set: j.urgent = some Log\n  else:\n  - set: j.urgent = no Log\n- create: Log";
    assert_eq!(verdict(&each_job("", flipped), "Job0 Job1"), "");
    let narrowed = "- maybe:\n  - set: j.urgent = no Log\n- create: Log";
    assert_eq!(
        verdict(&each_job("", narrowed), "Job0 Job1"),
        "after 1: Job1.urgent=true in Coexecution"
    );
}

#[test]
fn a_failure_from_a_later_store_is_a_violation_without_being_interference() {
    let body = "- maybe:\n  - assert: no Log\n    name: first_only\n- create: Log";
    let case = each_job("", body);
    assert_eq!(verdict(&case, "Job0 Job1"), "");
    assert!(
        case.violation("first_only", &case.start("Job0 Job1", &[]), AMPLE)
            .is_found()
    );
}

#[test]
fn a_link_that_races_a_delete_parts_on_the_stale_key() {
    let before = "- pick: target in filter(x in Job | x.urgent)";
    let body =
        "- if: j == target\n  then:\n  - delete: target\n  else:\n  - set: Switch.job = target";
    assert_eq!(
        verdict(&each_job(before, body), "Switch0 Job0 Job1.urgent=true"),
        "after 1: Switch0.job=stale in Sequence"
    );
}

#[test]
fn an_inner_loop_is_judged_in_every_pass_of_the_outer_one() {
    let body = "- if: Switch.second
  then:
  - for: k in Job
    do:
    - set: Switch.lit = not Switch.lit
- set: Switch.second = Switch.first
- set: Switch.first = true";
    let case = each_job("", body);
    assert!(matches!(
        interference(&case, "k", "Switch0 Job0 Job1", AMPLE),
        Search::Absent
    ));
    let witness = interference(&case, "k", "Switch0 Job0 Job1 Job2", AMPLE)
        .found()
        .unwrap();
    assert_eq!(
        case.show_facts(witness.at_loop.iter()),
        "Job0 Job1 Job2 Switch0 Switch0.first=true Switch0.second=true j=Job2"
    );
}

#[test]
fn a_small_budget_finds_deep_interference_and_never_invents_any() {
    let (store, budget) = (rows("Job", 16), Budget::steps(10_000));
    let deep = each_job("", "- if: count(Log) < 8\n  then:\n  - create: Log");
    let witness = interference(&deep, "j", &store, budget).found().unwrap();
    assert_eq!(witness.earlier.len(), 8);
    let wide = each_job("", "- pick: js subset Job\n- set: js.urgent = true");
    assert!(matches!(
        interference(&wide, "j", &store, budget),
        Search::GaveUp
    ));
}

#[test]
fn coexecution_unites_the_deltas_and_drops_what_mentions_a_deleted_object() {
    let coexecuted = |body, store| {
        let case = each_job("", body);
        let all = coexecute(&case.model, case.action(), &case.start(store, &[]), AMPLE);
        case.show_committed(&all.unwrap())
    };
    assert_eq!(
        coexecuted("- set: Switch.job = j", "Switch0 Job0 Job1"),
        ["Job0 Job1 Switch0 Switch0.job=Job0 Switch0.job=Job1"]
    );
    assert_eq!(
        coexecuted("- set: Job.urgent = true\n- delete: j", "Job0 Job1"),
        [""]
    );
    assert_eq!(coexecuted("- maybe:\n  - delete: j", "Job0 Job1").len(), 4);
    assert!(coexecuted("- require: j.urgent", "Job0 Job1.urgent=true").is_empty());
}

#[test]
fn a_hint_is_checked_on_entry_and_after_every_iteration() {
    for (hint, broken_in) in [
        ("no visited & Job and visited + Job == entry(Job)", None),
        ("old(Job) == entry(Job)", Some("Job0 Job1 Job2")),
        ("lone visited", Some("Job2")),
        ("some Job", Some("")),
    ] {
        let action = format!(
            "params: {{gone: Job}}\ndo:\n- delete: gone\n- for: j in Job\n  invariants:\n    hint: {hint}\n  do:\n  - delete: j"
        );
        let case = Case::new(SCHEMA, &action);
        let stmt = &case.action().body[1];
        let StmtKind::For(code) = &stmt.kind else {
            panic!("{stmt:?}");
        };
        let (start, formula) = (
            case.start(&rows("Job", 4), &["Job3"]),
            &code.hints[0].formula,
        );
        let found = find_broken_hint(&case.model, case.action(), &start, stmt.id, formula, AMPLE);
        let shown = found.found().map(|store| case.show_facts(store.iter()));
        assert_eq!(shown.as_deref(), broken_in, "{hint}");
    }
}
