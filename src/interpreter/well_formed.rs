//! Whether a start fits the schema and the action's parameters.

use super::eval::sorted;
use super::{Atom, Fact, Object, ObjectId, Start, Store};
use crate::model::{Action, FieldId, Kind, Model, Multiplicity, OnDelete, Type};

/// Whether types and multiplicities are kept, and all that is mentioned is live. The rules are
/// for [`broken_rules`](super::broken_rules).
pub fn well_formed(model: &Model, action: &Action, start: &Start) -> bool {
    let store = &start.store;
    let mut arguments = action.params.iter().zip(&start.arguments);
    // Live objects come first in a store, so the other facts meet only types that exist.
    store.iter().all(|fact| is_possible(model, store, fact))
        && action.params.len() == start.arguments.len()
        && arguments.all(|(&param, members)| fits(store, &action.variables[param].ty, members))
}

fn is_possible(model: &Model, store: &Store, fact: &Fact) -> bool {
    let has = |owner: &Object, field: &FieldId| {
        store.is_live(owner) && model.entities[owner.entity].fields.contains(field)
    };
    match fact {
        Fact::Live(Object { entity, id }) => {
            matches!(id, ObjectId::Initial(_))
                && (entity.0 as usize) < model.entities.len()
                && model.entities[*entity].concrete.contains(entity)
        }
        Fact::Field(field, owner, _) => {
            let held: Vec<Atom> = store.held(*field, owner).cloned().collect();
            has(owner, field) && fits(store, &model.fields[*field].ty, &held)
        }
        Fact::Stale(field, owner) => {
            let declared = &model.fields[*field];
            let has_room = declared.has_room_for_mark(store.held(*field, owner).count());
            has(owner, field) && declared.on_delete == OnDelete::Dangle && has_room
        }
        Fact::Member(..) => false,
    }
}

fn fits(store: &Store, ty: &Type, members: &[Atom]) -> bool {
    let is_of_kind = |member: &Atom| match (&ty.kind, member) {
        (Kind::Objects(types), Atom::Object(object)) => {
            types.contains(&object.entity) && store.is_live(object)
        }
        (Kind::Enum(values), Atom::Enum(value)) => values.contains(value),
        (Kind::Value, Atom::Value(_)) | (Kind::Bool, Atom::True) => true,
        _ => false,
    };
    let count_fits = match ty.multiplicity {
        Multiplicity::One => members.len() == 1,
        Multiplicity::AtMostOne => members.len() <= 1,
        Multiplicity::Set => sorted(members.to_vec()).len() == members.len(),
        Multiplicity::List => true,
    };
    count_fits && members.iter().all(is_of_kind)
}
