//! What statements do, and how a run records it.

use super::*;

const SCHEMA: &str = "
entities:
  Job:
    fields:
      done: bool
      next: Job
      peers: set Job
  Part:
    fields:
      job: {type: Job, on_delete: cascade}
      whole: {type: Part, on_delete: cascade}
      needs: {type: Job, on_delete: restrict}
      seen: {type: Job, on_delete: dangle}
  Log:
procedures:
  finish:
    params: {job: Job}
    do:
      - create: Log
      - set: job.done = true";

fn case(action: &str) -> Case {
    Case::new(SCHEMA, action)
}

#[test]
fn both_sides_of_a_write_are_read_first() {
    let case = case("do:\n- set: Job.peers += Job.next\n- set: Job.next.done = not Job.done");
    assert_eq!(
        case.commits("Job0.next=Job1 Job1.peers=Job0", &[]),
        ["Job0 Job0.next=Job1 Job0.peers=Job1 Job1 Job1.done=true Job1.peers=Job0 Job1.peers=Job1"]
    );
}

#[test]
fn assigning_replaces_and_removing_subtracts() {
    let case = case("params: {a: Job, b: Job}\ndo:\n- set: a.peers = b\n- set: b.peers -= a");
    assert_eq!(
        case.commits(
            "Job0.peers=Job0 Job1.peers=Job0 Job1.peers=Job1",
            &["Job0", "Job1"]
        ),
        ["Job0 Job0.peers=Job1 Job1 Job1.peers=Job1"]
    );
}

#[test]
fn with_is_read_before_the_object_exists() {
    let case = case("do:\n- create: Job\n  as: j\n  with: {peers: Job}\n- set: j.next = j");
    assert_eq!(
        case.commits("Job0", &[]),
        ["Job* Job*.next=Job* Job*.peers=Job0 Job0"]
    );
}

#[test]
fn a_delete_nullifies_cascades_round_cycles_and_marks_survivors() {
    let case = case("params: {job: Job}\ndo:\n- delete: job");
    let store = "Job0 Job1.next=Job0 Part0.job=Job0 Part0.whole=Part1 Part1.whole=Part0
        Part1.seen=Job0 Part2.seen=Job0";
    assert_eq!(
        case.commits(store, &["Job0"]),
        ["Job1 Part2 Part2.seen=stale"]
    );
}

#[test]
fn assigning_clears_a_stale_key() {
    let case = case("do:\n- delete: Job\n- set: Part.seen = none");
    assert_eq!(case.commits("Job0 Part0.seen=Job0", &[]), ["Part0"]);
}

#[test]
fn restrict_counts_only_owners_that_survive_the_cascades() {
    let case = case("do:\n- delete: Job");
    let store = "Job0 Part0.needs=Job0 Part1.job=Job0";
    assert_eq!(
        case.commits(&format!("{store} Part0.whole=Part1"), &[]),
        [""]
    );
    let stopped = case.outcomes(store, &[]);
    assert!(stopped.committed.is_empty() && !stopped.refused);
    let failures: Vec<Property> = stopped.failures.into_iter().map(Property::Avoids).collect();
    assert_eq!(failures, [case.property("Part.needs.restrict")]);
}

#[test]
fn every_choice_is_explored() {
    let one = case("do:\n- pick: j in Job\n- delete: j");
    assert_eq!(one.commits("Job0 Job1", &[]), ["Job0", "Job1"]);
    let nothing_to_pick = one.outcomes("", &[]);
    assert!(nothing_to_pick.refused && nothing_to_pick.committed.is_empty());

    let subset = case("do:\n- pick: js subset Job\n- delete: js");
    assert_eq!(
        subset.commits("Job0 Job1", &[]),
        ["", "Job0", "Job0 Job1", "Job1"]
    );
    assert_eq!(subset.commits("", &[]), [""]);

    let maybe = case("do:\n- maybe:\n  - delete: Job\n  else:\n  - create: Log");
    assert_eq!(maybe.commits("Job0", &[]), ["", "Job0 Log*"]);
}

#[test]
fn a_loop_runs_in_every_order_and_for_members_deleted_meanwhile() {
    let case = case(
        "do:\n- for: j in Job\n  do:\n  - if: no j\n    then:\n    - create: Log\n  - delete: Job",
    );
    assert_eq!(case.commits("Job0 Job1", &[]), ["Log*Job0", "Log*Job1"]);
}

#[test]
fn a_list_gives_an_iteration_for_each_position_that_is_live_on_entry() {
    let case = case(
        "params: {jobs: list Job, gone: Job}\ndo:\n- delete: gone\n- for: j in jobs\n  do:\n  - create: Log",
    );
    assert_eq!(
        case.commits("Job0 Job1", &["Job0 Job1 Job0", "Job1"]),
        ["Job0 Log*Job0 Log*Job0"]
    );
}

#[test]
fn variables_change_and_each_call_creates_its_own_object() {
    let case = case(
        "params: {a: Job}
do:
- let: rest = Job
- set: rest -= a
- delete: rest
- call: finish(a)
- call: finish(a.next)",
    );
    assert_eq!(
        case.commits("Job0.next=Job1 Job1", &["Job0"]),
        ["Job0 Job0.done=true Log* Log*"]
    );
}

#[test]
fn a_run_records_its_steps_with_their_depths_and_deltas() {
    let case = case(
        "params: {a: Job}
do:
- for: j in Job
  do:
  - call: finish(j)
- if: a.done
  then:
  - delete: a",
    );
    let start = case.start("Job0 Part0.job=Job0", &["Job0"]);
    let run = find_commit(&case.model, case.action(), &start, AMPLE)
        .found()
        .unwrap();
    let step = |event: &Event| {
        let created = case.show_facts(&event.delta.created);
        let deleted = case.show_facts(&event.delta.deleted);
        format!("{} +[{created}] -[{deleted}]", event.depth)
    };
    assert_eq!(
        run.events.iter().map(step).collect::<Vec<_>>(),
        [
            "0 +[] -[]",
            "0 +[j=Job0] -[]",
            "1 +[job=Job0] -[]",
            "2 +[Log*Job0] -[]",
            "2 +[Job0.done=true] -[]",
            "0 +[] -[]",
            "1 +[] -[Job0 Job0.done=true Part0 Part0.job=Job0 a=Job0]",
        ]
    );
    assert_eq!(run.events[0].kind, EventKind::LoopReached(1));
    assert_eq!(run.events[5].kind, EventKind::Branched(true));
    let EventKind::Deleted(deletion) = &run.events[6].kind else {
        panic!("{run:?}");
    };
    assert_eq!(case.show_object(&deletion.cascaded[0].owner), "Part0");
    assert_eq!(case.show_facts(run.end.iter()), "Log*Job0");
    assert_eq!(run.outcome, Outcome::Committed);
}
