use std::collections::BTreeSet;
use std::path::Path;

use super::{Agreement, Pairing, Proofs};
use crate::boundary::pair::Pair;
use crate::boundary::partition::{Partition, Version};
use crate::interpreter::{self, Atom, Budget, Fact, Object, ObjectId, Start};
use crate::model::{Action, Model};
use crate::source::Diagnostics;
use crate::typecheck;
use crate::verify::Options;

fn named<'m>(model: &'m Model, name: &str) -> Option<&'m Action> {
    let mut actions = model.actions.iter().map(|(_, action)| action);
    actions.find(|action| action.name == name)
}

/// An [`Agreement`], without its evidence.
#[derive(Debug, PartialEq)]
pub enum Answer {
    Proved,
    Differs,
    CouplingBroken(String),
    Open(String),
}

/// Whether an action can fail, and the unaffected facts of each store that it can commit, with
/// new rows left nameless. Versions that agree have the same.
pub fn sketch(
    model: &Model,
    action: &str,
    start: &Start,
    affected: &BTreeSet<String>,
) -> Option<(bool, BTreeSet<Vec<String>>)> {
    let action = named(model, action)?;
    let ends = interpreter::outcomes(model, action, start, Budget::steps(20_000))?;
    let row = |row: &Object| {
        let name = &model.entities[row.entity].name;
        (!affected.contains(name)).then(|| match row.id {
            ObjectId::Initial(number) => format!("{name}{number}"),
            ObjectId::Created(_) => format!("new {name}"),
        })
    };
    let fact = |fact: &Fact| match fact {
        Fact::Live(object) => row(object),
        Fact::Stale(id, owner) => Some(format!("{}.{}", row(owner)?, model.fields[*id].name)),
        Fact::Field(id, owner, held) => {
            let held = match held {
                Atom::Object(object) => row(object).unwrap_or_default(),
                Atom::Enum(value) => model.enum_values[*value].clone(),
                other => format!("{other:?}"),
            };
            let shown = format!("{}.{}={held}", row(owner)?, model.fields[*id].name);
            Some(shown)
        }
        Fact::Member(..) => None,
    };
    let stores = ends.committed.iter();
    let stores =
        stores.map(|store| Vec::from_iter(BTreeSet::from_iter(store.iter().filter_map(fact))));
    Some((ends.refused || !ends.failures.is_empty(), stores.collect()))
}

pub fn agreement(
    models: [&Model; 2],
    affected: &BTreeSet<String>,
    coupling: Option<&Path>,
    action: &str,
    options: &Options,
) -> Result<Answer, Diagnostics> {
    let replay = |starts: &[Start; 2]| {
        let [old, new] = [0, 1].map(|side| {
            let (model, start) = (models[side], &starts[side]);
            assert_eq!(interpreter::broken_rules(model, &start.store), []);
            assert!(interpreter::well_formed(
                model,
                named(model, action)?,
                start
            ));
            sketch(model, action, start, affected)
        });
        (old? != new?).then_some(())
    };
    let affected = Partition {
        types: affected.clone(),
        ..Partition::default()
    };
    let versions = Version::pair(models, &affected);
    let pairing = Pairing::new(versions, coupling)?;
    let actions = models.map(|model| named(model, action).unwrap());
    let pair = Pair { versions, actions };
    Ok(
        match Proofs::new(&pairing, options)?.decide(pair, &replay)? {
            Agreement::Proved(..) => Answer::Proved,
            Agreement::Differs(()) => Answer::Differs,
            Agreement::CouplingBroken(_, run) => Answer::CouplingBroken(run.claim),
            Agreement::Open(why) => Answer::Open(why.reason),
        },
    )
}

fn decide(specs: [&str; 2], affected: &[&str], coupling: Option<&str>, action: &str) -> String {
    let [old, new] = specs.map(|text| typecheck::from_text(Path::new("spec.yaml"), text).unwrap());
    let affected = affected.iter().map(|&name| name.to_owned()).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("coupling.yaml");
    std::fs::write(&path, coupling.unwrap_or_default()).unwrap();
    let coupling = coupling.map(|_| path.as_path());
    match agreement(
        [&old, &new],
        &affected,
        coupling,
        action,
        &Options::default(),
    ) {
        Ok(Answer::Proved) => "proved".to_owned(),
        Ok(Answer::Differs) => "differs".to_owned(),
        Ok(Answer::CouplingBroken(claim)) => format!("broken: {claim}"),
        Ok(Answer::Open(reason)) => format!("open: {reason}"),
        Err(errors) => {
            let error = errors.iter().next().unwrap();
            assert!(error.location.path.ends_with("coupling.yaml"), "{error:?}");
            format!("line {}: {}", error.location.line, error.message)
        }
    }
}

const POSTS: &str = "
entities:
  User: {fields: {follows: {type: set User, inverse: followers}, admin: bool}}
  Post: {fields: {author: {type: User, required: true, inverse: posts}, state: [draft, live]}}
";
const FEED: &str = "
  FeedEntry:
    fields:
      reader: {type: User, required: true, inverse: feed, on_delete: cascade}
      post: {type: Post, required: true, on_delete: cascade}
";
const PUBLISH: &str = "{create: Post, as: post, with: {author: user}}";
const FAN_OUT: &str =
    "{for: r in user.followers, do: [{create: FeedEntry, with: {reader: r, post: post}}]}";
const ONE_BY_ONE: &str = "{for: p in user.posts, do: [{delete: p}]}";

fn spec(more: &str, body: &str) -> String {
    format!("{POSTS}{more}\nactions:\n  act: {{params: {{user: User}}, do: [{body}]}}")
}

fn with_feed(old: &str, new: &str, coupling: Option<&str>) -> String {
    decide(
        [&spec("", old), &spec(FEED, new)],
        &["FeedEntry"],
        coupling,
        "act",
    )
}

#[test]
fn a_bulk_delete_and_a_feed_stay_inside() {
    let old = format!("{ONE_BY_ONE}, {{delete: user}}");
    let bulk = "{delete: user.posts}, {delete: user}";
    assert_eq!(with_feed(&old, bulk, None), "proved");
    let new = format!("{PUBLISH}, {FAN_OUT}");
    assert_eq!(with_feed(PUBLISH, &new, None), "proved");
    let leaky = "{delete: user.posts + user.feed.post}, {delete: user}";
    assert_eq!(with_feed(&old, leaky, None), "differs");
}

#[test]
fn failing_in_one_version_only_is_a_difference() {
    assert_eq!(with_feed("", "{require: user.admin}", None), "differs");
    assert_eq!(with_feed("{require: user.admin}", "", None), "differs");
    let restricts = FEED.replace("cascade", "restrict");
    let [old, new] = ["", &restricts].map(|more| spec(more, "{delete: user.posts}"));
    assert_eq!(decide([&old, &new], &["FeedEntry"], None, "act"), "differs");
    let limit = "constraints: {few: 'forall u in User | lone u.posts'}";
    let [old, new] = ["", limit].map(|more| spec(more, PUBLISH));
    assert_eq!(decide([&old, &new], &[], None, "act"), "differs");
}

#[test]
fn choices_are_paired_but_a_stray_pick_matches_no_refusal() {
    let picks = "{pick: p in user.posts}, {maybe: [{delete: p}]}";
    assert_eq!(with_feed(picks, picks, None), "proved");
    let checked = "{pick: p in Post}, {require: p in user.posts}, {maybe: [{delete: p}]}";
    assert_eq!(with_feed(picks, checked, None), "differs");
}

#[test]
fn a_cache_needs_a_coupling() {
    let cache = "  Cached:
    fields:
      owner: {type: User, inverse: cache}
      post: {type: Post, on_delete: cascade}";
    let run = |old: &str, new: &str, coupling| {
        decide(
            [&spec("", old), &spec(cache, new)],
            &["Cached"],
            coupling,
            "act",
        )
    };
    let coupling = Some("coupling: {exact: 'forall u in User | u.cache.post == u.posts'}");
    let cached = "{delete: user.cache.post}";
    assert_eq!(run(ONE_BY_ONE, cached, None), "differs");
    assert_eq!(run(ONE_BY_ONE, cached, coupling), "proved");
    let fills = format!("{PUBLISH}, {{create: Cached, with: {{owner: user, post: post}}}}");
    assert_eq!(run(PUBLISH, &fills, coupling), "proved");
    assert_eq!(
        run(PUBLISH, PUBLISH, coupling),
        "broken: forall u in User | u.cache.post == u.posts"
    );
}

#[test]
fn a_type_of_both_versions_has_two_names() {
    let coupling = "coupling:
  same: 'forall u in User | u.old_feed.post == u.new_feed.post'
  typed: no OldFeedEntry iff no NewFeedEntry";
    let both = spec(FEED, "{delete: user.feed.post}");
    let run = |coupling| decide([&both, &both], &["FeedEntry"], coupling, "act");
    assert_eq!(run(None), "differs");
    assert_eq!(run(Some(coupling)), "proved");
}

#[test]
fn a_link_into_the_affected_part_is_present_or_absent() {
    let spec = |body: &str| {
        format!(
            "entities: {{User: {{fields: {{note: Note}}}}, Note: {{}}}}
actions: {{act: {{params: {{user: User}}, do: [{body}]}}}}"
        )
    };
    let renew = "{create: Note, as: n}, {set: user.note = n}";
    let run = |old: &str, new: &str| decide([&spec(old), &spec(new)], &["Note"], None, "act");
    assert_eq!(
        run("", &format!("{{if: some user.note, then: [{renew}]}}")),
        "proved"
    );
    assert_eq!(run("", renew), "differs");
}

#[test]
fn the_rules_of_one_version_do_not_see_the_subtypes_of_the_other() {
    let spec = |body: &str| {
        format!(
            "entities: {{Item: {{abstract: true}}, Log: {{}}, Node: {{extends: Item}}}}
invariants: {{single: lone Item}}
actions: {{act: {{do: [{body}]}}}}"
        )
    };
    let [old, new] = ["{if: some Node, then: [{delete: Log}]}", ""].map(spec);
    let new = format!("{new}\nconstraints: {{filled: some Item}}");
    assert_eq!(decide([&old, &new], &["Node"], None, "act"), "differs");
}

#[test]
fn a_bad_coupling_is_an_error_in_its_file() {
    let error = |text| with_feed("", "", Some(text));
    assert!(error("coupling:\n  a: some Usr").starts_with("line 2: "));
    assert!(error("coupling:\n  a: some User and no User").starts_with("line 2: "));
    assert_eq!(error(""), "line 1: this file states no coupling");
}

#[test]
fn an_interfering_loop_is_searched_and_never_proved() {
    let first_only = "{for: p in user.posts, do: [{if: not user.admin, then: [{delete: p}, {set: user.admin = true}]}]}";
    assert_eq!(
        with_feed(first_only, first_only, None),
        "open: the loop `p` of the old version can't be coexecuted"
    );
    assert_eq!(with_feed(first_only, "", None), "differs");
}
