//! `--cache` and `--budget`.

use std::fs;
use std::thread;

use serde_json::Value;

use crate::support::{FORUM, HINTS, Output, Project, coexec, column, files_under, items, package};

const SHOP: &str = "
entities:
  User: {fields: {admin: bool}}
  Post: {fields: {author: {type: User, inverse: posts}}}
invariants:
  has_author: forall p in Post | some p.author
  admins_are_silent: forall u in User | u.admin implies no u.posts
actions:
  remove_admin:
    params: {user: User}
    do: [require: user.admin, delete: user]
  remove:
    params: {user: User}
    do: [delete: user]
";

fn queries(output: &Output) -> u32 {
    let line = (output.stderr.lines()).find_map(|line| line.strip_prefix("queries: "));
    line.unwrap().parse().unwrap()
}

fn check(project: &Project, flags: &str) -> Output {
    project.coexec(&format!("check a.yaml --format json --stats {flags}"))
}

fn cached(project: &Project) -> Output {
    check(project, "--cache cache --timeout 120")
}

fn verdicts(output: &Output) -> String {
    column(&output.json()["specs"][0]["checks"], "verdict").join(" ")
}

#[test]
fn a_second_run_asks_nothing_about_an_action_and_says_the_same() {
    for name in [
        "interfering",
        "transactions",
        "gallery/rename_tag",
        "pitfalls",
    ] {
        let text = fs::read_to_string(package().join(format!("specs/{name}.yaml"))).unwrap();
        let project = Project::with(&[("a.yaml", &text)]);
        let run = || check(&project, "--cache cache --timeout 120 -vv");
        let queries = |output: &Output| {
            let about_actions =
                |line: &&str| line.contains("tactic=") && !line.contains("\"rules\"");
            output.stderr.lines().filter(about_actions).count()
        };
        let (first, second) = (run(), run());
        assert!(queries(&first) > 0);
        assert_eq!(
            (queries(&second), &second.stdout),
            (0, &first.stdout),
            "{name}"
        );
    }
}

#[test]
fn moved_lines_and_new_rules_leave_the_proofs_but_not_the_places() {
    let project = Project::with(&[("a.yaml", SHOP)]);
    cached(&project);
    let moved = SHOP
        .replace(
            "entities:\n",
            "# The shop.\n\nentities:\n  Tag: {fields: {name: value}}\n",
        )
        .replace(
            "invariants:\n",
            "invariants:\n  named: forall t in Tag | some t.name\n",
        );
    project.write("a.yaml", &moved);
    let output = cached(&project);
    assert_eq!(queries(&output), 0);
    assert_eq!(output.stdout, check(&project, "--timeout 120").stdout);
}

#[test]
fn a_proof_goes_with_whatever_it_rests_on() {
    for (old, new) in [
        ("u.admin implies no u.posts", "u.admin implies lone u.posts"),
        ("require: user.admin", "require: not user.admin"),
        ("some p.author", "some p.author and count(User) >= 2"),
    ] {
        let project = Project::with(&[("a.yaml", SHOP)]);
        assert!(verdicts(&cached(&project)).starts_with("proved"));
        project.write("a.yaml", &SHOP.replace(old, new));
        assert!(verdicts(&cached(&project)).starts_with("violated"), "{new}");
    }
}

#[test]
fn a_violation_is_replayed_under_the_rules_as_they_are() {
    let project = Project::with(&[("a.yaml", SHOP)]);
    assert_eq!(cached(&project).code, 1);
    let all_admins = "invariants:\n  all_admins: forall u in User | u.admin\n";
    project.write("a.yaml", &SHOP.replace("invariants:\n", all_admins));
    assert_eq!(cached(&project).code, 0);
}

#[test]
fn an_unknown_is_reused_only_under_the_same_limits_and_says_so() {
    let project = Project::with(&[("a.yaml", HINTS)]);
    let is_reused = |flags: &str| {
        let output = check(&project, &format!("--cache cache --action unaided {flags}"));
        assert_eq!(output.code, 3);
        output.stdout.contains("(from the cache; not tried again)")
    };
    let runs = [
        "--timeout 1",
        "--timeout 1",
        "--timeout 1.1",
        "--timeout 1.1 --seed 1",
    ];
    assert_eq!(runs.map(is_reused), [false, true, false, false]);
}

#[test]
fn runs_that_share_a_damaged_cache_agree_with_one_that_has_none() {
    let project = Project::with(&[("a.yaml", FORUM)]);
    let expected = check(&project, "--timeout 120").stdout;
    cached(&project);
    for entry in files_under(&project.path().join("cache"), "coexec-cache") {
        let text = fs::read_to_string(&entry).unwrap();
        fs::write(entry, text.replace("Violated", "Proved").replace('1', "2")).unwrap();
    }
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(cached(&project).stdout, expected));
        }
    });
    assert_eq!(queries(&cached(&project)), 0);
}

#[test]
fn a_cross_check_takes_nothing_from_the_cache() {
    let project = Project::with(&[("a.yaml", SHOP)]);
    cached(&project);
    assert!(queries(&check(&project, "--cache cache --no-shortcuts")) > 0);
}

#[test]
fn a_file_is_no_cache() {
    let output = check(&Project::with(&[("a.yaml", SHOP)]), "--cache a.yaml");
    assert_eq!(output.code, 2);
    assert!(output.stderr.contains("can't keep a cache in `a.yaml`"));
}

#[test]
fn what_the_budget_leaves_is_unknown_and_is_neither_kept_nor_accepted() {
    let project = Project::with(&[("a.yaml", SHOP)]);
    let output = check(&project, "--budget 0.001ms --cache cache");
    assert_eq!(output.code, 3);
    let reason = |check: &Value| check["reason"] == "the run's budget ended first";
    assert!(
        items(&output.json()["specs"][0]["checks"])
            .iter()
            .all(reason)
    );
    let loops = coexec("loops specs/forum.yaml --budget 0.001ms --format json").json();
    assert_eq!(
        column(&loops["specs"][0]["loops"], "verdict"),
        ["unknown"; 2]
    );
    let text = project.coexec("check a.yaml --budget 0.001ms").stdout;
    assert_eq!(text.matches("raise `--budget`").count(), 1, "{text}");

    project.coexec("check a.yaml --budget 0.001ms --write-baseline b.yaml");
    assert_eq!(
        check(&project, "--budget 0.001ms --baseline b.yaml").code,
        3
    );
    let with_time = check(&project, "--budget 1h --cache cache");
    assert_eq!(verdicts(&with_time), "proved proved violated proved");
}
