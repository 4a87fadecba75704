//! Documents in, specs that load out.

mod agreement;
mod examples;
mod generate;
mod reference;
mod scale;

use std::path::Path;

use super::outline::Thresholds;
use super::{Action, Document, Entity, Field, Kind, Members, Statement, Type};
use crate::import::place::Place;
use crate::model::{EntityId, EnumId, FieldId, Model, OnDelete, SetExpr, Step, Table};
use crate::typecheck;

const USER: EntityId = EntityId(0);
const POST: EntityId = EntityId(1);
const REPLY: EntityId = EntityId(2);
const NOTE: EntityId = EntityId(3);

const NAME: FieldId = FieldId(0);
const ADMIN: FieldId = FieldId(1);
const BOSS: FieldId = FieldId(2);
const FRIENDS: FieldId = FieldId(3);
const AUTHOR: FieldId = FieldId(4);
const STATE: FieldId = FieldId(5);
const PARENT: FieldId = FieldId(6);
const NOTE_AUTHOR: FieldId = FieldId(7);
const SUBJECT: FieldId = FieldId(8);

const DRAFT: EnumId = EnumId(0);
const PUBLISHED: EnumId = EnumId(1);
/// No field has it.
const ROW: EnumId = EnumId(2);

const INLINE: Thresholds = Thresholds {
    least_spec: usize::MAX,
    least_saving: 0,
};
const EAGER: Thresholds = Thresholds {
    least_spec: 0,
    least_saving: 0,
};

fn one(members: Members) -> Type {
    let is_set = false;
    Type { members, is_set }
}

fn row(entities: &[EntityId]) -> Type {
    one(Members::Rows(entities.to_vec()))
}

fn rows(entities: &[EntityId]) -> Type {
    let is_set = true;
    Type {
        is_set,
        ..row(entities)
    }
}

/// A model that is loaded from it has the same ids.
fn schema() -> Document {
    let mut document = Document::default();
    for (name, extends) in [
        ("User", None),
        ("Post", None),
        ("Reply", Some(POST)),
        ("Note", None),
    ] {
        let name = name.to_owned();
        document.entities.push(Entity { name, extends });
    }
    for value in ["draft", "published", "row"] {
        document.enum_values.push(value.to_owned());
    }
    let states = one(Members::Enum(vec![DRAFT, PUBLISHED]));
    for (owner, name, ty, inverse, on_delete) in [
        (USER, "name", one(Members::Value), None, OnDelete::Nullify),
        (USER, "no", one(Members::Bool), None, OnDelete::Nullify),
        (USER, "boss", row(&[USER]), None, OnDelete::Nullify),
        (USER, "friends", rows(&[USER]), None, OnDelete::Nullify),
        (
            POST,
            "author",
            row(&[USER]),
            Some("posts"),
            OnDelete::Dangle,
        ),
        (POST, "state", states, None, OnDelete::Nullify),
        (REPLY, "parent", row(&[POST]), None, OnDelete::Cascade),
        (NOTE, "author", row(&[POST]), None, OnDelete::Nullify),
        (
            NOTE,
            "subject",
            row(&[USER, POST, NOTE]),
            None,
            OnDelete::Nullify,
        ),
    ] {
        document.fields.push(Field {
            owner,
            name: name.to_owned(),
            ty,
            inverse: inverse.map(str::to_owned),
            on_delete,
            place: None,
        });
    }
    document
}

fn place(line: u32) -> Place {
    let file = "app/models/user.rb".into();
    Place { file, line }
}

fn at(line: u32, kind: Kind) -> Statement {
    Statement {
        kind,
        place: place(line),
        method: Some("User#save!".into()),
        approximates: None,
    }
}

fn follow(from: SetExpr, field: FieldId) -> SetExpr {
    SetExpr::Follow(from.into(), vec![Step::Forward(field)])
}

fn action(name: &str) -> Action {
    Action {
        name: name.to_owned(),
        place: place(1),
        variables: Table::default(),
        params: Vec::new(),
        body: Vec::new(),
        is_atomic: true,
        on_demand: false,
        routes: Vec::new(),
        destroys: None,
        is_reached: true,
        is_abridged: false,
        may_fail: Vec::new(),
        unread: Vec::new(),
    }
}

fn text(document: &Document, thresholds: Thresholds) -> String {
    document.write_with("coexec import rails", "", thresholds)
}

fn load(text: &str) -> Model {
    let model = typecheck::from_text(Path::new("spec.yaml"), text);
    model.unwrap_or_else(|errors| panic!("{text}\n{errors}"))
}
