//! What the model says of each method.

use std::path::Path;

use crate::model::{EntityId, Kind, Method, statements};
use crate::typecheck::from_text;

fn inherited(method: &str, procedure: &str) -> Method {
    let text = format!(
        "entities:\n  A:\n    fields: {{at: A}}\n    methods:\n      f: {method}\n  B: {{extends: A}}\n\
         procedures:\n  p: {{do: [call: q()]}}\n  q: {{do: [{procedure}]}}\n"
    );
    let model = from_text(Path::new("a.yaml"), &text).unwrap();
    model.entities[EntityId(1)].methods["f"].clone()
}

#[test]
fn a_fingerprint_ignores_layout_and_nothing_else() {
    let method = "{params: {x: A, y: A}, do: [call: p(), {create: A, with: {at: x}}]}";
    let own = inherited(method, "").fingerprint;
    let same =
        "{do: [call: 'p( )', {with: {at: x}, create: A}], at: 'a.rb:1', params: {x: A, y: A}}";
    assert_eq!(inherited(same, "").fingerprint, own);
    assert_ne!(inherited(method, "delete: A").fingerprint, own);
    for (from, to) in [
        ("at: x", "at: y"),
        ("x: A, y: A", "y: A, x: A"),
        ("y: A", "y: B"),
    ] {
        assert_ne!(inherited(&method.replace(from, to), "").fingerprint, own);
    }
}

#[test]
fn an_entry_calls_the_method_on_exactly_its_type() {
    let entry = inherited("{params: {x: A}, returns: A, do: [return: x]}", "").entry;
    let receiver = &entry.variables[entry.params[0]];
    assert_eq!(receiver.ty.kind, Kind::Objects([EntityId(1)].into()));
    assert_eq!(entry.params.len(), 2);
    let invocation = &entry.invocations[&entry.body.last().unwrap().id];
    assert_eq!(invocation.name, "f");
    assert!(invocation.result.is_some() && !entry.recurses);
    assert!(statements(&entry.body).is_sorted_by(|a, b| a.id < b.id));
}
