//! The inputs that the benchmark writes for itself.

/// Three types for each three in `types`, and a user. Just the actions named `buggy_…` are wrong.
pub fn application(types: usize) -> String {
    let mut entities = "  User: {fields: {name: {type: value, unique: true}}}\n".to_owned();
    let (mut invariants, mut actions) = (String::new(), String::new());
    for n in 0..types / 3 {
        entities += &format!(
            "  Shelf{n}:
    fields:
      keeper: {{type: User, required: true, inverse: shelves{n}}}
      code: {{type: value, unique: true}}
      sealed: bool
  Box{n}:
    fields:
      shelf: {{type: Shelf{n}, required: true, inverse: boxes}}
      holder: {{type: User, inverse: boxes{n}}}
      packed: bool
  Pass{n}:
    fields:
      user: {{type: User, required: true, inverse: passes{n}, on_delete: cascade}}
      shelf: {{type: Shelf{n}, required: true, inverse: passes}}\n"
        );
        invariants += &format!(
            "  keeper_has_pass{n}: forall s in Shelf{n} | s.keeper in s.passes.user
  holder_has_pass{n}: forall b in Box{n} | b.holder in b.shelf.passes.user
  sealed_is_packed{n}: forall b in Box{n} | b.shelf.sealed implies b.packed\n"
        );
        for (rank, (name, params, guard, rest)) in shelf_actions(n).into_iter().enumerate() {
            let (prefix, guard) = match (n + rank) % 11 {
                0 => ("buggy_", String::new()),
                _ => ("", format!("{{require: '{guard}'}}, ")),
            };
            actions +=
                &format!("  {prefix}{name}{n}: {{params: {{{params}}}, do: [{guard}{rest}]}}\n");
        }
    }
    format!("entities:\n{entities}invariants:\n{invariants}actions:\n{actions}")
}

/// Each one's name, its parameters, the guard without which it is wrong, and its other statements.
fn shelf_actions(n: usize) -> [(&'static str, String, String, String); 6] {
    let on_shelf = |others: &str| format!("s: Shelf{n}{others}");
    [
        (
            "build",
            "u: User, code: value".to_owned(),
            format!("code not in Shelf{n}.code"),
            format!(
                "{{create: Shelf{n}, as: s, with: {{keeper: u, code: code}}}}, {{create: Pass{n}, with: {{user: u, shelf: s}}}}"
            ),
        ),
        (
            "hand_over",
            on_shelf(", u: User"),
            "u in s.passes.user".to_owned(),
            "set: s.keeper = u, {for: b in s.boxes, do: [set: b.holder = u]}".to_owned(),
        ),
        (
            "copy",
            on_shelf(&format!(", to: Shelf{n}")),
            "not to.sealed".to_owned(),
            format!("{{for: b in s.boxes, do: [{{create: Box{n}, with: {{shelf: to}}}}]}}"),
        ),
        (
            "seal",
            on_shelf(""),
            "forall b in s.boxes | b.packed".to_owned(),
            "set: s.sealed = true".to_owned(),
        ),
        (
            "revoke",
            format!("p: Pass{n}"),
            "p.user != p.shelf.keeper".to_owned(),
            format!(
                "{{for: b in p.shelf.boxes & p.user.boxes{n}, do: [set: b.holder = none]}}, delete: p"
            ),
        ),
        (
            "dismantle",
            on_shelf(""),
            "no s.boxes".to_owned(),
            "{for: p in s.passes, do: [delete: p]}, delete: s".to_owned(),
        ),
    ]
}

pub fn ten_loops() -> String {
    let loops = "      - {for: p in u.posts, do: [set: p.author = v]}\n".repeat(10);
    format!(
        "entities: {{User: {{}}, Post: {{fields: {{author: {{type: User, inverse: posts}}}}}}}}
invariants: {{has_author: forall p in Post | some p.author}}
actions:\n  go:\n    params: {{u: User, v: User}}\n    do:\n{loops}"
    )
}

pub fn large_enum() -> String {
    let values = Vec::from_iter((0..500).map(|n| format!("v{n}"))).join(", ");
    format!(
        "entities: {{T: {{fields: {{s: [{values}]}}}}}}
invariants: {{never_first: forall t in T | t.s != v0}}
actions:
  copy: {{params: {{t: T, w: T}}, do: [set: t.s = w.s]}}
  reset: {{params: {{t: T}}, do: [set: t.s = v0]}}\n"
    )
}
