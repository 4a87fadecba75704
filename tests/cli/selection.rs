//! `--action`, `--property` and `--all`.

use crate::support::{Project, coexec, column};

const SHOP: &str = "\
entities:
  Shop:
    fields:
      name: {type: value, required: true}
  Item:
    fields:
      shop: {type: Shop, required: true}
actions:
  close:
    params: {shop: Shop}
    do:
      - delete: shop
  stock:
    params: {shop: Shop}
    do:
      - create: Item
        with: {shop: shop}
";

#[test]
fn filters_select_and_may_be_repeated() {
    let arguments = "--action destroy_user --action destroy_user_only --format json";
    let report = coexec(&format!("check specs/forum.yaml {arguments}")).json();
    let actions = column(&report["specs"][0]["checks"], "action");
    assert_eq!(actions, ["destroy_user", "destroy_user_only"]);

    let project = Project::with(&[("shop.yaml", SHOP)]);
    let report = project
        .coexec("check shop.yaml --property Item.shop.required --format json")
        .json();
    assert_eq!(
        column(&report["specs"][0]["checks"], "property"),
        ["Item.shop.required"; 2]
    );
}

#[test]
fn a_name_need_only_be_in_one_spec() {
    let output = coexec("check specs/forum.yaml specs/teams.yaml --action destroy_user_only");
    assert_eq!(output.code, 1);
    assert!(!output.stdout.contains("teams.yaml"), "{}", output.stdout);
}

#[test]
fn unaffected_checks_are_counted_and_listed_only_on_request() {
    let project = Project::with(&[("shop.yaml", SHOP)]);
    let brief = project
        .coexec("check shop.yaml --action stock --format json")
        .json();
    let all = project
        .coexec("check shop.yaml --action stock --format json --all")
        .json();
    assert_eq!(column(&brief["specs"][0]["checks"], "model"), ["no_loops"]);
    assert_eq!(
        column(&all["specs"][0]["checks"], "model"),
        ["unaffected", "no_loops"]
    );
    assert_eq!(brief["summary"]["unaffected"], 1);
    assert_eq!(brief["summary"], all["summary"]);
}

#[test]
fn a_filter_that_selects_nothing_is_an_error() {
    let mut messages = String::new();
    for filter in [
        "--action destroy_usr",
        "--action zzz",
        "--property post_has_autor",
    ] {
        let output = coexec(&format!("check specs/forum.yaml {filter}"));
        assert_eq!((output.code, output.stdout.as_str()), (2, ""));
        messages += &output.stderr;
    }
    let apart = "--action destroy_user_only --property team_has_owner";
    let output = coexec(&format!("check specs/forum.yaml specs/teams.yaml {apart}"));
    assert_eq!(output.code, 2);
    insta::assert_snapshot!(messages + &output.stderr);
}
