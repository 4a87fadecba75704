//! A store of the merged model, as each version sees it.

use crate::boundary::merge::Merged;
use crate::interpreter::{Atom, Fact, Object, Start, Store};
use crate::model::{FieldId, Id, Relation, Table};

/// The old and the new version's start, each in its own model's ids.
pub fn split(merged: &Merged, start: &Start) -> [Start; 2] {
    let [old, new] = [0, 1].map(|side| Start {
        store: seen_by(merged, side, &start.store),
        arguments: start.arguments.clone(),
    });
    let renaming = &merged.renaming;
    let object = |object: &Object| Object {
        entity: before(&renaming.entities, object.entity),
        id: object.id.clone(),
    };
    let atom = |atom: &Atom| match atom {
        Atom::Object(row) => Atom::Object(object(row)),
        Atom::Enum(value) => Atom::Enum(before(&renaming.enum_values, *value)),
        Atom::Value(_) | Atom::True => atom.clone(),
    };
    let arguments = new.arguments.iter();
    let new = Start {
        store: mapped(&new.store, &|id| before(&renaming.fields, id), &atom),
        arguments: (arguments.map(|members| members.iter().map(atom).collect())).collect(),
    };
    [old, new]
}

/// The facts that the old version (0) or the new one (1) has, without variables.
pub fn seen_by(merged: &Merged, side: usize, store: &Store) -> Store {
    let mut seen = store.clone();
    seen.retain(|fact| {
        let relation = match fact {
            Fact::Live(object) => Relation::Live(object.entity),
            Fact::Field(field, ..) | Fact::Stale(field, _) => Relation::Field(*field),
            Fact::Member(..) => return false,
        };
        !merged.private[1 - side].contains(&relation)
    });
    seen
}

/// The store with other names for its fields and members, and without variables.
pub fn mapped(
    store: &Store,
    field: &dyn Fn(FieldId) -> FieldId,
    atom: &dyn Fn(&Atom) -> Atom,
) -> Store {
    let object = |object: &Object| atom(&Atom::Object(object.clone())).as_object().cloned();
    let facts = store.iter().filter_map(|fact| match fact {
        Fact::Live(row) => Some(Fact::Live(object(row)?)),
        Fact::Field(id, row, held) => Some(Fact::Field(field(*id), object(row)?, atom(held))),
        Fact::Stale(id, row) => Some(Fact::Stale(field(*id), object(row)?)),
        Fact::Member(..) => None,
    });
    facts.collect()
}

/// The new version's id for something that it has.
fn before<I: Id + PartialEq>(renamed: &Table<I, I>, id: I) -> I {
    renamed.ids().find(|&own| renamed[own] == id).unwrap_or(id)
}
