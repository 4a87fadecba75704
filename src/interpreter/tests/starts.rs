//! Checking, sampling and shrinking starts.

use super::*;
use crate::interpreter::explore::seeded;

const SCHEMA: &str = "
entities:
  Party: {abstract: true}
  User:
    extends: Party
    fields:
      email: {type: value, required: true, unique: true}
      home: {type: Team, required: true}
  Team:
    fields:
      owner: {type: User, required: true}
      state: [open, closed]
  Door:
    fields:
      state: [open, ajar]
invariants:
  someone: some User";

const ACTION: &str = "params: {user: User, teams: set Team, emails: list value, force: bool}
do:
- delete: user";

const STORE: &str = "User0.email=v0 User0.home=Team0 Team0.owner=User0";

#[test]
fn a_start_must_fit_the_types_and_mention_only_live_rows() {
    let case = Case::new(SCHEMA, ACTION);
    let fits = |extra: &str, arguments: &[&str]| {
        let start = case.start(&format!("{STORE} {extra}"), arguments);
        well_formed(&case.model, case.action(), &start)
    };
    let good = ["User0", "Team0", "v1 v1", "true"];
    assert!(fits("Team0.state=open", &good));
    for extra in [
        "Party0",
        "User0.email=v1",
        "User1.home=Team9",
        "User1.home=User0",
        "Team0.state=ajar",
    ] {
        assert!(!fits(extra, &good), "{extra}");
    }
    for (index, bad) in [
        (0, ""),
        (0, "User9"),
        (0, "Team0"),
        (1, "Team0 Team0"),
        (3, "v0"),
    ] {
        let mut arguments = good;
        arguments[index] = bad;
        assert!(!fits("", &arguments), "{bad}");
    }
    assert!(!fits("", &good[..3]));
}

#[test]
fn broken_rules_lists_each_false_rule() {
    let case = Case::new(SCHEMA, ACTION);
    let names = |store: &str| {
        let broken = broken_rules(&case.model, &case.start(store, &[]).store);
        let names = broken
            .iter()
            .map(|&id| case.model.rules[id].claim.name.as_str());
        std::collections::BTreeSet::from_iter(names)
    };
    assert!(names(STORE).is_empty());
    assert_eq!(names("Team0"), ["Team.owner.required", "someone"].into());
    assert_eq!(
        names(&format!("{STORE} User1.email=v0")),
        ["User.email.unique", "User.home.required"].into()
    );
}

#[test]
fn samples_keep_the_rules_and_the_row_limit_and_vary() {
    let case = Case::new(SCHEMA, ACTION);
    let user = case.atom("User0").as_object().unwrap().entity;
    let mut rng = seeded();
    let mut sizes = std::collections::BTreeSet::new();
    for _ in 0..50 {
        let start = sample_start(&case.model, case.action(), 3, &mut rng).unwrap();
        assert!(well_formed(&case.model, case.action(), &start));
        assert_eq!(broken_rules(&case.model, &start.store), []);
        sizes.insert(start.store.objects_of(user).count());
    }
    assert_eq!(sizes, [1, 2, 3].into());
}

#[test]
fn contradictory_rules_have_no_sample() {
    let case = Case::new(&format!("{SCHEMA}\n  nobody: no Team"), ACTION);
    assert_eq!(
        sample_start(&case.model, case.action(), 2, &mut seeded()),
        None
    );
}

#[test]
fn shrinking_leaves_only_what_the_violation_needs_numbered_from_zero() {
    let case = Case::new(SCHEMA, ACTION);
    let store = "User3.email=v7 User3.home=Team4 Team4.owner=User5 Team4.state=open Door2
        User5.email=v8 User5.home=Team6 Team6.owner=User3 User9.email=v9 User9.home=Team9 Team9.owner=User9";
    let start = case.start(store, &["User5", "Team4 Team9", "v1 v1 v8", "true"]);
    let violates = |start: &Start| {
        case.violation("Team.owner.required", start, AMPLE)
            .is_found()
    };
    let small = shrink(&case.model, case.action(), start, violates);
    assert_eq!(small, case.start(STORE, &["User0", "", "", ""]));
}
