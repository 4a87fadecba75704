//! Properties of traces and stores on generated programs, and the edges of each verdict.

use std::path::Path;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::BoundaryOptions;
use super::pair::{Pair, Tracing};
use super::partition::{Partition, Version, partition};
use super::privacy::breaches;
use super::trace::{Crossing, Element, common_length, equivalence};
use crate::findings::{BoundaryReport, BoundaryVerdict, ClientVerdict, ShownBy};
use crate::interpreter::{Atom, Object, Search, Start};
use crate::model::{ActionId, EntityId, Model};

fn model(text: &str) -> Model {
    crate::typecheck::from_text(Path::new("spec.yaml"), text).unwrap_or_else(|e| panic!("{e}"))
}

fn compare(old: &Model, new: &Model, options: &BoundaryOptions) -> BoundaryReport {
    super::compare(old, new, options, &mut |_| {}).unwrap()
}

fn only(name: &str) -> Partition {
    Partition {
        types: [name.to_owned()].into(),
        ..Partition::default()
    }
}

/// Calls with two arguments, each `none` or a numbered object.
fn calls(numbers: &[u32], names: &[u32]) -> Vec<Element> {
    let object = |&n: &u32| Atom::Object(Object::initial(EntityId(0), n));
    let value = |&n: &u32| Vec::from_iter(names.get(n as usize).map(object));
    let call = |pair: &[u32]| Element {
        kind: Crossing::Call("m".to_owned()),
        values: pair.iter().map(value).collect(),
        outward: false,
    };
    numbers.chunks(2).map(call).collect()
}

#[test]
fn trace_equivalence_is_an_equivalence_that_ignores_renaming() {
    let (model, inside) = (model("entities: {A: {}}"), only("A"));
    let versions = Version::pair([&model; 2], &inside);
    let same = |a: &[Element], b: &[Element]| equivalence(versions, [a, b]).is_found();
    let (mut rng, mut names) = (Pcg64Mcg::seed_from_u64(1), [0, 1, 2]);
    let mut traces = Vec::new();
    for _ in 0..40 {
        let numbers = Vec::from_iter((0..4).map(|_| rng.random_range(0..4)));
        let trace = calls(&numbers, &[7, 8, 9]);
        names.shuffle(&mut rng);
        assert!(same(&trace, &trace) && same(&trace, &calls(&numbers, &names)));
        traces.push(trace);
    }
    let rows = traces
        .iter()
        .map(|a| traces.iter().map(|b| same(a, b)).collect());
    let related: Vec<Vec<bool>> = rows.collect();
    for (a, row) in related.iter().enumerate() {
        for (b, &holds) in row.iter().enumerate() {
            // Symmetric and transitive: related traces have the same class, and others don't.
            assert_eq!(holds, related[a] == related[b]);
        }
    }
    assert!((41..800).contains(&related.iter().flatten().filter(|&&r| r).count()));
    let [a, b] = [[0, 1, 0, 1], [0, 1, 1, 0]].map(|numbers| calls(&numbers, &names));
    assert_eq!(common_length(versions, [&a, &b]), 1);
}

/// A client that is drawn from `client`, of a `Box` whose methods are drawn from `inside`.
fn program(client: u64, inside: u64) -> String {
    let draw = |seed: u64, count: usize, from: &[&str]| {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let lines = (0..count).map(|n| from.choose(&mut rng).unwrap().replace('N', &n.to_string()));
        Vec::from_iter(lines).join(", ")
    };
    let put = [
        "{set: self.a = item}",
        "{set: self.b = item}",
        "{set: self.b = self.a}",
        "{if: no self.a, then: [{set: self.a = item}]}",
        "{maybe: [{set: self.a = item}]}",
        "{if: some self.b, then: [{call: self.b.mark(item)}]}",
    ];
    let test = [
        "{call: box.put(x)}",
        "{call: box.put(y)}",
        "{call: box.get(), as: gotN}, {set: x.link = gotN}",
        "{call: box.get(), as: gotN}, {set: gotN.link = y}",
    ];
    let (put, test) = (draw(inside, 2, &put), draw(client, 4, &test));
    format!(
        "entities:
  Item:
    fields: {{link: Item}}
    methods:
      mark: {{params: {{other: Item}}, do: [{{set: self.link = other}}]}}
  Box:
    fields: {{a: Item, b: Item}}
    methods:
      put: {{params: {{item: Item}}, do: [{put}]}}
      get: {{returns: Item, do: [{{return: self.a}}]}}
actions:
  test:
    do: [{{create: Item, as: x}}, {{create: Item, as: y}}, {{create: Box, as: box}}, {test}]"
    )
}

#[test]
fn equivalent_traces_give_isomorphic_unaffected_stores() {
    let inside = only("Box");
    let (mut equivalent, mut spreading) = (0, 0);
    for seed in 0..80 {
        let [old, new] = [100, 1000].map(|offset| model(&program(seed, seed + offset)));
        let versions = Version::pair([&old, &new], &inside);
        let actions = [&old, &new].map(|model| &model.actions[ActionId(0)]);
        assert!((0..2).all(|i| breaches(versions[i], [actions[i]]).is_empty()));
        let (pair, starts) = (Pair { versions, actions }, <[Start; 2]>::default());
        let stores = pair.compare_stores(&starts);
        spreading += usize::from(stores.is_found());
        if let Tracing::Equivalent(_) = pair.compare_traces(&starts) {
            equivalent += 1;
            assert!(matches!(stores, Search::Absent), "seed {seed}");
        }
    }
    assert!(equivalent > 5 && spreading > 5, "{equivalent} {spreading}");
}

#[test]
fn a_spec_against_itself_never_spreads() {
    for seed in 0..12 {
        let spec = model(&program(seed, seed + 100));
        let options = BoundaryOptions::default().depth(3);
        for options in [options.clone(), options.affected("Box")] {
            let report = compare(&spec, &spec, &options);
            let verdict = &report.actions[0].verdict;
            assert!(matches!(verdict, BoundaryVerdict::Bounded { .. }), "{seed}");
            assert!(
                report
                    .clients
                    .is_none_or(|c| c.verdict != ClientVerdict::Spreads)
            );
        }
    }
}

#[test]
fn what_changed_is_affected_with_its_subtypes() {
    let text = "entities: {A: {fields: {x: B}}, B: {}, C: {extends: A}, D: {}}
actions: {act: {do: [{require: some A.x}, {delete: B}]}}";
    let options = BoundaryOptions::default();
    let changed = |from: &str, to: &str| {
        let found = partition([&model(text), &model(&text.replace(from, to))], &options).unwrap();
        Vec::from_iter(found.types).join(" ")
    };
    assert_eq!(changed("", ""), "");
    assert_eq!(changed("x: B", "x: {type: B, required: true}"), "A C");
    assert_eq!(changed("x: B", "x: D"), "A C");
    assert_eq!(changed("D: {}", "D: {extends: B}"), "D");
    assert_eq!(changed("D: {}", "D: {fields: {b: B}}"), "");
    let cascades = "D: {fields: {b: {type: B, on_delete: cascade}}}";
    assert_eq!(changed("D: {}", cascades), "D");
    let error = partition([&model(text); 2], &options.clone().affected("Nope"))
        .err()
        .unwrap();
    assert!(error.to_string().contains("`Nope` is not a type"));
}

#[test]
fn an_action_that_can_see_old_rows_is_not_closed() {
    let closed = |body: &str, rules: &str| {
        let model = model(&format!(
            "entities: {{A: {{fields: {{up: {{type: A, inverse: down}}}}}}}}\n{rules}
actions: {{act: {{do: [{{create: A, as: a}}, {body}]}}}}"
        ));
        model.is_closed(&model.actions[ActionId(0)])
    };
    assert!(closed("{delete: a.down}", ""));
    assert!(!closed("{delete: A - a}", ""));
    assert!(!closed("{require: one A}", ""));
    assert!(!closed("{set: a.up = a}", "constraints: {few: lone A}"));
}

#[test]
fn a_row_that_only_the_new_action_creates_inside_the_boundary_does_not_spread() {
    let old = model("entities: {A: {}}\nactions: {act: {do: [{create: A}]}}");
    let new =
        model("entities: {A: {}, Log: {}}\nactions: {act: {do: [{create: A}, {create: Log}]}}");
    let report = compare(&old, &new, &BoundaryOptions::default());
    assert!(matches!(
        report.actions[0].verdict,
        BoundaryVerdict::Bounded { .. }
    ));
}

#[test]
fn a_client_finds_what_only_some_arguments_show() {
    let spec = |body: &str| {
        model(&format!(
            "entities:
  Item: {{}}
  Box:
    methods:
      put: {{params: {{a: Item, b: Item}}, do: [{body}]}}"
        ))
    };
    let calls = |body: &str| {
        let options = BoundaryOptions::default().depth(2);
        let report = compare(&spec("{let: x = a}"), &spec(body), &options);
        report.clients.unwrap().calls.join("; ")
    };
    assert_eq!(calls("{require: some a}"), "Box(); Box#1.put(none, Item#1)");
    assert_eq!(
        calls("{require: a != b}"),
        "Box(); Box#1.put(Item#1, Item#1)"
    );
    assert_eq!(
        calls("{maybe: [{delete: a}]}"),
        "Box(); Box#1.put(Item#1, Item#2)"
    );
    assert_eq!(calls("{maybe: [{create: Box}]}"), "");
}

#[test]
fn a_client_does_not_blame_the_order_of_a_set() {
    let spec = |first: &str, second: &str| {
        model(&format!(
            "entities:
  Box:
    fields: {{twin: Box}}
    methods:
      peek: {{returns: Box, do: [{{return: self.twin}}]}}
      split:
        returns: set Box
        do: [{{create: Box, as: {first}}}, {{create: Box, as: {second}}}, {{set: a.twin = self}}, {{return: a + b}}]"
        ))
    };
    let options = BoundaryOptions::default().depth(3);
    let report = compare(&spec("a", "b"), &spec("b", "a"), &options);
    let clients = report.clients.unwrap();
    assert_eq!(clients.verdict, ClientVerdict::NoDifferenceFound);
    assert_eq!(clients.depth, 1);
}

/// How each action of both versions is judged, as a word.
fn judged(old: &str, new: &str, options: &BoundaryOptions) -> Vec<&'static str> {
    let report = compare(&model(old), &model(new), options);
    let word = |verdict: &BoundaryVerdict| match verdict {
        BoundaryVerdict::Bounded {
            shown_by: ShownBy::Unchanged,
        } => "unchanged",
        BoundaryVerdict::Bounded { .. } => "bounded",
        BoundaryVerdict::Spreads { .. } => "spreads",
        BoundaryVerdict::Unknown(_) => "unknown",
    };
    Vec::from_iter(report.actions.iter().map(|each| word(&each.verdict)))
}

const PINS: &str = "
entities:
  Post: {fields: {hidden: bool}}
  Pin: {fields: {post: Post, old: bool, note: value}}
actions:
  age: {do: [{set: Pin.old = true}, {set: Pin.note = none}]}
  copy: {do: [{set: 'filter(p in Pin | p.old).post = none'}]}
  hide: {do: [{set: Pin.post.hidden = true}]}
";

#[test]
fn an_unchanged_action_is_bounded_only_where_the_change_cannot_reach_it() {
    let options = BoundaryOptions::default();
    let retyped = PINS.replace("note: value", "note: set value");
    let run = |new: &str| judged(PINS, new, &options);
    assert_eq!(run(PINS), ["unchanged"; 3]);
    // `age` has changed with its field, `copy` reads what it writes, and `hide` what `copy` does.
    assert_eq!(run(&retyped), ["bounded", "bounded", "spreads"]);
    let apart = |text: &str| text.replace("{set: Pin.old = true}, ", "");
    let found = judged(&apart(PINS), &apart(&retyped), &options);
    assert_eq!(found, ["bounded", "unchanged", "unchanged"]);
    let added = apart(&retyped) + "  unpin: {do: [{delete: Pin}]}";
    assert_eq!(judged(&apart(PINS), &added, &options)[2], "spreads");
    assert_eq!(
        judged(PINS, PINS, &options.clone().affected("Pin"))[2],
        "spreads"
    );
}

#[test]
fn an_action_has_changed_with_whatever_decides_its_runs() {
    let text = "
entities:
  User: {fields: {admin: bool}}
  Post:
    fields: {author: {type: User, on_delete: nullify}}
procedures:
  drop: {params: {u: User}, do: [{delete: u}]}
constraints: {kept: 'true or some User'}
actions:
  act: {params: {a: User, b: User}, do: [{call: drop(a)}]}";
    let options = BoundaryOptions::default();
    for (from, to) in [
        ("drop(a)", "drop(b)"),
        ("{delete: u}", "{set: u.admin = true}"),
        ("nullify", "restrict"),
        ("true or some User", "some User"),
    ] {
        assert_eq!(
            judged(text, &text.replace(from, to), &options),
            ["spreads"],
            "{to}"
        );
    }
    let renamed = text.replace(
        "{u: User}, do: [{delete: u}]",
        "{x: User}, do: [{delete: x}]",
    );
    assert_eq!(judged(text, &renamed, &options), ["unchanged"]);
    let other_name = text.replace("b: User", "c: User");
    assert_eq!(judged(text, &other_name, &options), ["unknown"]);
    let partial = text.replace("act: {", "act: {unread: [{at: 'a.rb:1', what: x}], ");
    assert_eq!(judged(&partial, &partial, &options), ["unknown"]);
}

#[test]
fn a_recursion_has_changed_with_its_arguments() {
    let text = "
entities:
  Node:
    fields: {next: Node, seen: bool}
    methods:
      walk: {do: [{set: self.seen = true}, {if: some self.next, then: [{call: self.next.walk()}]}]}
actions:
  act: {params: {n: Node}, do: [{call: n.walk()}]}";
    let options = BoundaryOptions::default().depth(1);
    assert_eq!(judged(text, text, &options), ["unchanged"]);
    assert_eq!(
        judged(text, &text.replace("self.next.walk", "self.walk"), &options),
        ["unknown"]
    );
}

#[test]
fn an_untouched_column_leaves_its_type_outside_the_boundary() {
    let spec = |column: &str, more: &str, body: &str| {
        format!(
            "entities: {{User: {{fields: {{admin: bool{column}}}}}}}\n{more}
actions: {{act: {{params: {{u: User}}, do: [{body}]}}}}"
        )
    };
    let (promote, options) = ("{set: u.admin = true}", BoundaryOptions::default());
    let guarded = "{if: not u.admin, then: [{set: u.admin = true}]}";
    let columns = [
        "",
        ", nick: value",
        ", nick: {type: User, required: true}",
        ", nick: [a, b]",
    ];
    for (old, new) in columns.iter().flat_map(|old| columns.map(|new| (old, new))) {
        let run = |body| judged(&spec(old, "", promote), &spec(new, "", body), &options);
        let found = [promote, guarded, "{set: u.admin = false}"]
            .map(run)
            .concat();
        assert_eq!(found, ["unchanged", "bounded", "spreads"], "{old} to {new}");
    }
    let filled = "constraints: {filled: forall u in User | some u.nick}";
    let new = spec(", nick: value", filled, "{create: User}");
    assert_eq!(
        judged(&spec("", "", "{create: User}"), &new, &options),
        ["spreads"]
    );
}

#[test]
fn a_client_fills_its_rows_as_the_rules_need() {
    let spec = |rules: &str, body: &str| {
        model(&format!(
            "entities:
  Shop: {{}}
  Item:
    fields:
      name: {{type: value, required: true, unique: true}}
      shop: {{type: Shop, required: true}}
      twin: {{type: Item, required: true}}
  Plan: {{}}
  Box:
    methods:
      put: {{params: {{a: Item, b: Item}}, do: [{body}]}}
{rules}"
        ))
    };
    let clients = |rules: &str| {
        let new = spec(rules, "{require: 'a == b or no a or no b'}");
        let report = compare(&spec(rules, ""), &new, &BoundaryOptions::default().depth(2));
        report.clients.unwrap()
    };
    for rules in ["", "invariants: {seeded: count(Plan) == 3}"] {
        assert_eq!(clients(rules).calls, ["Box()", "Box#1.put(Item#1, Item#2)"]);
    }
    for kind in ["invariants", "constraints"] {
        let found = clients(&format!("{kind}: {{few: lone Item}}"));
        assert_eq!(
            (found.verdict, found.depth),
            (ClientVerdict::NoDifferenceFound, 2)
        );
        assert_eq!(found.notes, ["clients that break `few` are left out"]);
    }
}
