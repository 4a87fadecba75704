//! The messages that a user sees. Each mistake has one, and nothing else does.

use insta::assert_snapshot;

use super::{check, with_schema};

fn errors(text: &str) -> String {
    with_schema(text).unwrap_err().to_string()
}

#[test]
fn places_inside_every_style_of_scalar() {
    let spec = r#"
invariants:
  plain: some Usr
  single: 'some User and no Usr'
  double: "some\tUser \x61nd\u0020no \
    Usr"   # comment
  wrapped: some User
    and no Usr
  folded: >- # comment
    forall é in User |

      some é.boss.nme
  # comment
  literal: |
    some Usr
    and no Pst

  flow: "some Usr"
"#;
    for text in [spec.to_owned(), spec.replace('\n', "\r\n")] {
        let text = format!("\u{feff}{}", text.trim_start());
        let errors = with_schema(&text).unwrap_err();
        let places = errors
            .iter()
            .map(|error| (error.location.line, error.location.column));
        let expected = [
            (2, 15),
            (3, 29),
            (5, 5),
            (7, 12),
            (11, 19),
            (14, 10),
            (15, 12),
            (17, 15),
        ];
        assert_eq!(places.collect::<Vec<_>>(), expected, "{errors}");
    }
}

#[test]
fn borrowed_spellings() {
    assert_snapshot!(errors(
        r#"
invariants:
  a: some User && no Post || no Note
  b: forall u in User | u.boss = nil
  c: forall u in User | !u.admin
  d: all u in User | u.admin
  e: some u in User | u.admin
  f: forall p in Post | p.state == "draft"
  g: count(User) > 9
  h: some User iff some Post iff some Note
  i: User == User == User
  j: some User implys some Post
  k: 2 <= count(User)
"#
    ));
}

#[test]
fn text_that_yaml_would_drop_or_split() {
    assert_snapshot!(errors(
        "
invariants:
  a: !true or some User
  b: ! some User
  c: some User and #Post > 1
  d: some User #or some Post
  e: #Post > 1
  fine: some User # a comment
procedures:
  p: {params: {a: User, b: User, c: User}, do: []}
actions:
  act:
    params: {u: User}
    do:
      - {call: p(u, u, u)}
      - {if: forall a in User, b in User | a == b, then: []}
      - maybe: [call: p(u, u, u), delete: u]
      - assert: some u
        name: ticket #12
"
    ));
}

#[test]
fn broken_yaml() {
    let specs = [
        "",
        "- a",
        "version: 2\nthings: []",
        "entities: {A: }\n---\nentities: {B: }",
        "entities:\n  A: {fields: {x: value}\nactions:",
        "entities:\n\tA:",
        "invariants:\n  a: !(true or false)",
        "invariants: &a {a: *a}",
        "entities: [A, B]\ninvariants: {a: some A}",
        "entites: {A: }\ninvariants: {a: some A, a: no A}",
    ];
    let all = specs.map(|spec| check(spec).unwrap_err().to_string());
    assert_snapshot!(all.join("\n\n"));
}

#[test]
fn entities_and_fields() {
    let errors = check(
        "entities:
  user:
  A: {extends: B}
  B: {extends: A}
  C:
    feilds:
      a: {type: Dd, inverse: stray}
      b: {type: bool, required: true}
      c: {type: value, inverse: back, unique: yes}
      d: list C
      e: {type: D, inverse: x, on_delete: casade}
      f: string
      g: {required: true}
      h: [none, D]
  D:
    fields: {x: value}
  E: {extends: D, fields: {x: bool}}
invariants:
  quiet: some C.a.anything and some D.stray and some A.hidden
",
    );
    assert_snapshot!(errors.unwrap_err());
}

#[test]
fn types_of_expressions() {
    assert_snapshot!(errors(
        "
invariants:
  a: User
  b: forall u in User | some u.admin
  c: forall p in Post | p.author == p
  d: some User + User.name
  e: some Post.auther and some User.colour
  f: forall draft in User | exists u in User, u in Post | some u.tag
  g: some User.^name
  h: some old(User) or some visited or some entry(User)
"
    ));
}

#[test]
fn statements() {
    assert_snapshot!(errors(
        "
actions:
  act:
    params: {u: User, n: Note}
    do:
      - create: Item
      - craete: Post
        as: p
        with: {author: u.staff, state: n.state}
      - set: u.items = p
      - set: u.boss += u
      - set: u = u.boss
      - let: x = none
      - set: x = u
      - delete: u.name
      - if: some u
      - for: i in u.itms
        do: [delete: i.author]
      - delete: i
      - let: broken = (u
      - delete: broken
      - notify: u
"
    ));
}

#[test]
fn procedures_and_properties() {
    assert_snapshot!(errors(
        "
invariants:
  taken: some User
constraints:
  unique_name: lone User
procedures:
  twice: {do: [delete: u]}
  uncalled: {do: [delete: Usr]}
  ping: {do: [call: pong()]}
  pong: {do: [call: ping()]}
actions:
  one:
    params: {u: User}
    do:
      - call: twice()
      - call: twice(u)
      - call: ping()
      - {assert: some u, name: taken}
      - for: x in User
        invariants: {a: some x}
        do:
          - for: y in User
            invariants: {b: some old(x)}
            do: []
    may_fail: [unique_nam]
  two:
    do: [call: twise()]
  three:
    do: []
    may_fail: [taken]
"
    ));
}

#[test]
fn habits_from_other_languages_get_a_way_out() {
    for (statement, help) in [
        ("continue", "under an `if`"),
        ("break:", "put the loop in a `try`"),
        ("update: User.boss = none", "write `set: S.field = E`"),
        ("let: seen = []", "`none(Post)`"),
    ] {
        let shown = errors(&format!("actions:\n  act:\n    do:\n      - {statement}"));
        assert!(shown.contains(help), "{shown}");
    }
}

#[test]
fn failures_and_stale_keys() {
    assert_snapshot!(errors(
        "
actions:
  a:
    params: {u: User}
    atomic: never
    reached: false
    unread:
      - {at: 'a.rb:1', what: x, writes: [Usr, User.staff, User.nme]}
      - {at: 'a.rb:2', what: y, writes: }
    do:
      - lock: u.name
      - set: u.boss = stale
      - let: x = stale()
      - raise:
      - try: []
        rescue: [x]
      - rescue: {x: []}
      - break
"
    ));
}

#[test]
fn variables_passed_by_reference() {
    assert_snapshot!(errors(
        "
procedures:
  find: {updates: {x: Item}, do: [pick: i in Item, set: x = i]}
  many: {updates: {xs: set Item}, do: [call: find(xs)]}
  grow: {updates: {x: Item}, do: [call: many(x), set: x += x]}
actions:
  a:
    params: {i: Item}
    do:
      - let: user = none(User)
      - let: post = none(Post)
      - call: find(i)
      - call: find(user)
      - call: find(post)
      - call: find()
"
    ));
}
