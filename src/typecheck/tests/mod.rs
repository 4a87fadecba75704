//! Specs in, models or errors out.

mod errors;
mod files;
mod limits;
mod lowering;
mod methods;
mod printing;

use std::path::Path;

use super::from_text;
use crate::model::{Action, ActionId, Model};
use crate::source::Diagnostics;

const SCHEMA: &str = "
entities:
  User:
    fields: {name: value, admin: bool, boss: {type: User, inverse: staff}, friends: set User}
  Item:
    abstract: true
    fields: {author: {type: User, inverse: items}}
  Post:
    extends: Item
    fields: {state: [draft, published], tag: value, about: User}
  Note:
    extends: Item
    fields: {state: [draft, published, hidden], tag: set value, about: Post}
";

fn check(text: &str) -> Result<Model, Diagnostics> {
    from_text(Path::new("spec.yaml"), text)
}

/// Checks a spec that has the common entities after it.
fn with_schema(text: &str) -> Result<Model, Diagnostics> {
    check(&format!("{}{SCHEMA}", text.trim_start()))
}

fn model(text: &str) -> Model {
    with_schema(text).unwrap_or_else(|errors| panic!("{errors}"))
}

fn first_action(model: &Model) -> &Action {
    &model.actions[ActionId(0)]
}

fn messages(result: Result<Model, Diagnostics>) -> Vec<String> {
    let errors = result.err().into_iter().flatten();
    errors.map(|error| error.message).collect()
}
