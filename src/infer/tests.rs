//! Whatever is guessed can be shown, and what is shown loads back as a hint.

use std::fs;
use std::path::Path;

use super::{candidates, show};
use crate::model::{ActionId, Model};
use crate::typecheck::from_text;

fn load(text: &str) -> Model {
    from_text(Path::new("spec.yaml"), text).unwrap_or_else(|errors| panic!("{errors}"))
}

/// Gives each loop all its guesses as hints, and returns how many there were.
fn assert_guesses_load_back(text: &str) -> usize {
    let model = load(text);
    let rules = model.rules.ids().collect();
    let mut total = 0;
    for (action_id, action) in model.actions.iter() {
        for (stmt, spec) in action.loops() {
            let guesses = candidates(&model, action, stmt.id, spec, &rules);
            let shown = show(&model, action, stmt.id, spec, &guesses);

            let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
            let at = model.sources.location(stmt.span).line;
            let indent = " ".repeat(lines[at - 1].find("for:").unwrap());
            let hints = shown.iter().enumerate();
            let hints = hints.map(|(index, hint)| format!("{indent}  hint_{index}: '{hint}'"));
            lines.splice(
                at..at,
                [format!("{indent}invariants:")].into_iter().chain(hints),
            );

            let hinted = load(&lines.join("\n"));
            let action = &hinted.actions[action_id];
            let hints = action.loop_at(stmt.id).unwrap().hints.iter();
            let read = hints.map(|hint| hinted.show_formula(Some(action), &hint.formula));
            assert_eq!(read.collect::<Vec<_>>(), shown);
            total += shown.len();
        }
    }
    total
}

#[test]
fn the_guesses_for_the_gallery_load_back_as_hints() {
    let gallery = Path::new(env!("CARGO_MANIFEST_DIR")).join("specs/gallery");
    for entry in gallery.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|ending| ending == "yaml") {
            assert!(assert_guesses_load_back(&fs::read_to_string(path).unwrap()) > 0);
        }
    }
}

#[test]
fn binders_avoid_variables_enum_values_and_reserved_words() {
    let text = "
entities:
  One:
    fields: {next: One, state: [other_one, one2]}
invariants:
  linked: forall a in One | some a.next
actions:
  act:
    params: {a: One}
    do:
      - for: each in One
        do:
          - set: each.next.next = a
";
    assert!(assert_guesses_load_back(text) > 0);
}

#[test]
fn converses_are_shown_as_one() {
    let model = load(
        "
entities:
  User:
    fields: {admin: bool}
actions:
  act:
    do:
      - for: user in User
        do: []
        invariants:
          a: User in entry(User)
          b: forall u in visited | u.admin implies entry(u.admin)
          c: entry(User) in User
          d: forall u in visited, v in u | (v.admin implies no User) and (no User implies v.admin)
",
    );
    let action = &model.actions[ActionId(0)];
    let (stmt, spec) = action.loops()[0];
    let hints: Vec<_> = spec.hints.iter().map(|hint| hint.formula.clone()).collect();
    assert_eq!(
        show(&model, action, stmt.id, spec, &hints),
        [
            "User == entry(User)",
            "forall u in visited | u.admin implies entry(u.admin)",
            "forall u in visited | u.admin iff no User",
        ]
    );
}
