//! What expressions mean.

use super::*;

const SCHEMA: &str = "
entities:
  Node:
    abstract: true
    fields:
      parent: {type: Node, inverse: children}
      open: bool
  Dir: {extends: Node}
  File:
    extends: Node
    fields:
      name: value
      state: [draft, done]
  Tag:
    fields:
      name: value";

const STORE: &str = "Dir0.open=true Dir1.parent=Dir0 File0.parent=Dir1 File0.name=v0
    File0.state=draft File1.parent=Dir1 Tag0.name=v1 Dir2.parent=Dir2";

/// The members of a set, with `root` bound to `Dir0`.
fn members(set: &str) -> String {
    let case = Case::new(
        SCHEMA,
        &format!("params: {{root: Dir}}\ndo:\n- let: x = {set}"),
    );
    let start = case.start(STORE, &["Dir0"]);
    let run = find_commit(&case.model, case.action(), &start, AMPLE)
        .found()
        .unwrap();
    let EventKind::Assigned(_, members) = &run.events[0].kind else {
        panic!("{run:?}");
    };
    case.show_atoms(members)
}

#[test]
fn sets_have_the_members_that_the_language_gives_them() {
    for (set, expected) in [
        ("Node", "Dir0 Dir1 Dir2 File0 File1"),
        ("File.parent", "Dir1"),
        ("root.children.children", "File0 File1"),
        ("(File + Tag).name", "v0 v1"),
        ("Node.state", "draft"),
        ("Node - File - root", "Dir1 Dir2"),
        ("Dir & Node.children", "Dir1 Dir2"),
        ("root.^children", "Dir1 File0 File1"),
        ("File.^parent", "Dir0 Dir1"),
        ("filter(n in Node | n in n.^parent)", "Dir2"),
        ("none(Tag)", ""),
    ] {
        assert_eq!(members(set), expected, "{set}");
    }
}

#[test]
fn formulas_have_the_values_that_the_language_gives_them() {
    for (formula, expected) in [
        ("Node.open", true),
        ("File.open", false),
        ("root.parent in File", true),
        ("root.parent not in File", false),
        ("Node in Dir", false),
        ("File.parent == root.children", true),
        ("File.state != draft", false),
        ("one Tag and lone root.parent and no root.parent", true),
        ("lone File or one root.parent", false),
        ("count(Dir) == 3 and count(Dir) != 2", true),
        ("count(Dir) <= 3 and count(Dir) >= 3", true),
        ("count(Dir) < 3 or count(Dir) > 3", false),
        ("no Tag implies false", true),
        ("some Tag implies false", false),
        ("no Tag iff no File", true),
        ("forall n in root.parent | false", true),
        ("exists n in root.parent | true", false),
        ("forall a in File, b in File | a.parent == b.parent", true),
        (
            "forall a in File | exists b in File | a != b and some b.name",
            false,
        ),
    ] {
        assert_eq!(members(formula) == "true", expected, "{formula}");
    }
}

#[test]
fn a_parameter_loses_its_deleted_member_and_a_quantified_variable_does_not() {
    let action = "params: {tag: Tag}
do:
- delete: tag
ensures:
  emptied: no tag and one old(tag)
  remembered: forall t in old(Tag) | one t and no t.name and some old(t.name)
  kept: forall t in old(Tag) | t in Tag";
    let case = Case::new(SCHEMA, action);
    let start = case.start(STORE, &["Tag0"]);
    let violated = |name| case.violation(name, &start, AMPLE).is_found();
    assert_eq!(
        ["emptied", "remembered", "kept"].map(violated),
        [false, false, true]
    );
}
