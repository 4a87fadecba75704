//! Raising, rescuing, rolling back, and what an action that is not atomic leaves behind.

use super::*;

const SCHEMA: &str = "
entities:
  User: {fields: {name: value, a: bool, b: bool, c: bool, friend: User}}
  Bill: {fields: {payer: {type: User, on_delete: restrict}}}
  Loan: {fields: {debtor: {type: User, on_delete: restrict}}}
  Note: {fields: {about: {type: User, on_delete: dangle}, seen: {type: set User, on_delete: dangle}}}
  Box:
    fields: {open: bool, was: bool}
    methods:
      shut:
        returns: bool
        do:
          - try: [transaction: [set: self.open = true, return: true]]
            rescue: {shut: []}
          - set: self.was = true
invariants: {never_a_alone: 'forall u in User | u.a implies u.b'}
constraints: {never_c: 'not User.c', shut: 'not Box.open'}
never_deleted: [Loan]
procedures:
  stop: {do: [raise: stop]}
  remember: {params: {x: User}, updates: {all: set User, last: User}, do: [set: all += x, set: last = x]}
  relay: {updates: {all: set User, last: User}, do: [{for: x in User, do: [call: 'remember(x, all, last)']}]}
";

fn case(keys: &str, body: &str) -> Case {
    Case::new(
        SCHEMA,
        &format!("{keys}\nparams: {{u: optional User}}\ndo: {body}"),
    )
}

/// Each way in which the action can end when `u` is `User0`: the outcome, and the store that stays.
fn endings(keys: &str, body: &str, facts: &str) -> Vec<String> {
    let case = case(keys, body);
    let (model, action) = (&case.model, case.action());
    let runs = runs_by_end(model, action, &case.start(facts, &["User0"]), AMPLE).unwrap();
    let name = |failure: &Failure| model.property_name(action, &Property::Avoids(failure.clone()));
    let shown = runs.iter().map(|run| {
        let rows = |store: &Store| case.show_facts(store.without_variables().iter());
        let ending = match &run.outcome {
            Outcome::Committed => return rows(&run.end),
            Outcome::Refused => "refused".to_owned(),
            Outcome::Failed(all) => Vec::from_iter(all.iter().map(name)).join(", "),
        };
        match run.kept(model) {
            Some(store) => format!("{ending}: {}", rows(store)),
            None => ending,
        }
    });
    Vec::from_iter(std::collections::BTreeSet::from_iter(shown))
}

fn atomic(body: &str, facts: &str) -> Vec<String> {
    endings("", body, facts)
}

fn piecewise(body: &str, facts: &str) -> Vec<String> {
    endings("atomic: false", body, facts)
}

#[test]
fn a_lock_changes_nothing() {
    assert_eq!(atomic("[lock: u, lock: Bill]", "User0"), ["User0"]);
}

#[test]
fn a_stale_key_replaces_the_links() {
    let facts = "User0 Note0.about=User0 Note0.seen=User0";
    assert_eq!(
        atomic("[set: Note.about = stale, set: Note.seen = stale()]", facts),
        ["Note0 Note0.about=stale Note0.seen=stale User0"]
    );
    assert_eq!(
        atomic("[{create: Note, with: {about: stale, seen: u}}]", "User0"),
        ["Note* Note*.about=stale Note*.seen=User0 User0"]
    );
    assert_eq!(
        atomic(
            "[set: Note.about = stale, set: Note.about = u]",
            "User0 Note0"
        ),
        ["Note0 Note0.about=User0 User0"]
    );
}

#[test]
fn a_variable_named_stale_keeps_its_meaning() {
    assert_eq!(
        atomic(
            "[let: stale = u, set: Note.about = stale, set: Note.seen = stale()]",
            "User0 Note0"
        ),
        ["Note0 Note0.about=User0 Note0.seen=stale User0"]
    );
}

#[test]
fn a_handler_keeps_writes_and_assignments() {
    let body = "
- let: x = none(User)
- try: [set: u.b = true, set: x = u, call: stop(), delete: u]
  rescue: {other: [delete: u], stop: [set: u.friend = x]}
- create: Bill";
    assert_eq!(
        atomic(body, "User0"),
        ["Bill* User0 User0.b=true User0.friend=User0"]
    );
}

#[test]
fn the_nearest_handler_takes_it_and_does_not_rescue_itself() {
    let body = "
- try:
    - try: [{try: [raise: x], rescue: {y: [delete: u]}}]
      rescue: {x: [set: u.a = true, raise: x]}
    - delete: u
  rescue: {x: [set: u.b = true]}";
    assert_eq!(atomic(body, "User0"), ["User0 User0.a=true User0.b=true"]);
}

#[test]
fn an_unrescued_name_fails_only_if_it_is_a_property() {
    for (body, ending) in [
        ("[raise: never_c]", "never_c"),
        ("[raise: Bill.payer.restrict]", "Bill.payer.restrict"),
        ("[raise: later, {assert: true, name: later}]", "later"),
        ("[raise: never_a_alone]", "refused"),
        ("[set: u.b = true, raise: 'Not found!']", "refused"),
    ] {
        assert_eq!(atomic(body, "User0"), [ending], "{body}");
    }
}

#[test]
fn asserts_and_restrictions_can_be_rescued_and_refusals_cannot() {
    let rescued = |stmt: &str, name: &str| {
        let body = format!("[{{try: [{stmt}], rescue: {{{name}: [set: u.b = true]}}}}]");
        atomic(&body, "User0 Bill0.payer=User0")
    };
    let handled = ["Bill0 Bill0.payer=User0 User0 User0.b=true"];
    assert_eq!(rescued("{assert: u.a, name: is_a}", "is_a"), handled);
    assert_eq!(rescued("delete: u", "Bill.payer.restrict"), handled);
    assert_eq!(rescued("require: u.a", "require"), ["refused"]);
    assert_eq!(rescued("pick: n in Note", "pick"), ["refused"]);
}

#[test]
fn a_delete_that_two_fields_stop_raises_either() {
    let body = "[{try: [delete: u], rescue: {Bill.payer.restrict: [delete: Bill + Loan]}}]";
    assert_eq!(
        atomic(body, "User0 Bill0.payer=User0 Loan0.debtor=User0"),
        ["Loan.debtor.restrict", "User0"]
    );
}

#[test]
fn a_raise_leaves_a_loop_after_any_of_its_iterations() {
    let body = "
- try: [{for: x in User, do: [{if: x == u, then: [raise: left]}, delete: x]}]
  rescue: {left: []}";
    let all = ["User0", "User0 User1", "User0 User1 User2", "User0 User2"];
    assert_eq!(atomic(body, "User0 User1 User2"), all);
}

#[test]
fn a_savepoint_undoes_only_its_own_writes() {
    let body = "
- transaction:
    - set: u.b = true
    - try: [transaction: [set: u.a = true, create: Bill, raise: x]]
      rescue: {x: []}";
    assert_eq!(atomic(body, "User0"), ["User0 User0.b=true"]);
    let both = "[{try: [transaction: [set: u.b = true, transaction: [create: Bill], raise: x]], rescue: {x: []}}]";
    assert_eq!(atomic(both, "User0"), ["User0"]);
}

#[test]
fn a_rollback_restores_only_the_variables_that_the_block_does_not_assign() {
    let body = "
- let: held = User
- let: given = u
- let: flag = false
- try:
    - transaction:
        - {create: User, as: made}
        - set: given = User
        - set: flag = true
        - delete: u
        - raise: x
  rescue: {x: []}
- set: held.b = flag
- set: given.a = true
- require: count(given) == 1 and some u";
    assert_eq!(
        atomic(body, "User0 User1"),
        ["User0 User0.b=true User1 User1.a=true User1.b=true"]
    );
}

#[test]
fn an_action_that_is_not_atomic_keeps_what_it_has_committed() {
    let writes = "set: u.a = true, transaction: [set: u.b = true]";
    for (last, ending) in [
        ("require: false", "refused"),
        ("pick: n in Note", "refused"),
        ("raise: x", "refused"),
        ("{assert: false, name: sure}", "sure"),
    ] {
        let body = format!("[{writes}, transaction: [transaction: [create: Bill], {last}]]");
        assert_eq!(
            piecewise(&body, "User0"),
            [format!("{ending}: User0 User0.a=true User0.b=true")]
        );
        assert_eq!(atomic(&body, "User0"), [ending]);
    }
}

#[test]
fn each_commit_checks_the_constraints() {
    let mended = "set: u.c = true, set: u.c = false";
    let kept = ["never_c: User0 User0.b=true"];
    assert_eq!(
        piecewise(&format!("[set: u.b = true, {mended}]"), "User0"),
        kept
    );
    assert_eq!(
        piecewise(
            "[set: u.b = true, transaction: [create: Bill, set: u.c = true]]",
            "User0"
        ),
        kept
    );
    let inner = "[transaction: [transaction: [set: u.c = true], set: u.c = false]]";
    assert_eq!(piecewise(inner, "User0"), ["User0"]);
    let rescued = "
- {create: User, as: made}
- try: [{create: User, with: {c: true}}]
  rescue: {never_c: [set: made.b = true]}";
    assert_eq!(piecewise(rescued, "User0"), ["User* User*.b=true User0"]);
}

#[test]
fn deferred_constraints_are_checked_wherever_the_action_ends() {
    let deferred = |body| endings("atomic: false\ndeferred: true", body, "User0");
    assert_eq!(deferred("[set: u.c = true, set: u.c = false]"), ["User0"]);
    assert_eq!(deferred("[set: u.b = true, set: u.c = true]"), ["never_c"]);
    assert_eq!(deferred("[set: u.c = true, require: false]"), ["never_c"]);
}

#[test]
fn a_commit_that_fails_cancels_a_return() {
    let body = "[{create: Box, as: box}, {call: box.shut(), as: done}, set: u.b = done]";
    assert_eq!(piecewise(body, "User0"), ["Box* Box*.was=true User0"]);
}

#[test]
fn a_run_that_stops_short_answers_for_all_but_its_ensures() {
    let body = "[set: u.a = true, delete: Loan, {assert: false, name: sure}]";
    let case = case("atomic: false\nensures: {impossible: 'false'}", body);
    let (model, action) = (&case.model, case.action());
    let start = case.start("User0 Loan0", &["User0"]);
    let (run, _) = run_once(model, action, &start, None, AMPLE).unwrap();
    let broken = violated(model, action, &run);
    let names: Vec<_> = broken
        .iter()
        .map(|each| model.property_name(action, each))
        .collect();
    assert_eq!(names, ["sure", "never_a_alone", "Loan.never_deleted"]);
    assert!(
        names
            .iter()
            .all(|name| case.violation(name, &start, AMPLE).is_found())
    );
    assert!(!case.violation("impossible", &start, AMPLE).is_found());
}

#[test]
fn a_procedure_assigns_its_callers_variables() {
    let body = "
- let: all = none(User)
- let: last = none(User)
- call: relay(all, last)
- set: all.friend = last";
    assert_eq!(
        atomic(body, "User0 User1"),
        [
            "User0 User0.friend=User0 User1 User1.friend=User0",
            "User0 User0.friend=User1 User1 User1.friend=User1"
        ]
    );
}

#[test]
fn coexecution_leaves_a_loop_in_the_same_stores() {
    let each = "{for: x in User, do: [{if: x.b, then: [raise: left]}, set: x.friend = u]}";
    let rescued = format!("[{{try: [{each}], rescue: {{left: [create: Bill]}}}}]");
    for (keys, body) in [("", rescued), ("atomic: false", format!("[{each}]"))] {
        let case = case(keys, &body);
        let start = case.start("User0 User1.b=true User2", &["User0"]);
        let [sequence, at_once] = [outcomes, coexecute]
            .map(|all| all(&case.model, case.action(), &start, AMPLE).unwrap());
        assert_eq!(sequence.committed.len() + sequence.kept.len(), 4);
        assert_eq!(sequence, at_once);
    }
}
