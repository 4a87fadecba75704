//! What one iteration of a loop can touch, by name.

use std::collections::BTreeSet;

use crate::findings::Effects;
use crate::model::{Action, EntityId, Loop, Model, Relation, StmtKind, statements};

pub fn effects(model: &Model, action: &Action, each: &Loop) -> Effects {
    let footprint = model.footprint(action, &each.body);
    let entities = |ids: &BTreeSet<EntityId>| {
        let names = ids.iter().map(|&id| model.entities[id].name.clone());
        names.collect()
    };
    // The fields of a new row are part of creating it, and marks are part of deleting.
    let assigned: BTreeSet<_> = statements(&each.body)
        .into_iter()
        .flat_map(|stmt| match &stmt.kind {
            StmtKind::SetField { fields, .. } => fields.as_slice(),
            _ => &[],
        })
        .collect();
    let writes = footprint.writes.iter().filter(|written| match written {
        Relation::Field(field) => assigned.contains(field),
        Relation::Var(_) => true,
        Relation::Live(_) | Relation::Stale(_) => false,
    });
    // Of variables, only those that iterations share and change can carry news between them.
    let reads = footprint.reads.iter().filter(|read| match read {
        Relation::Live(_) | Relation::Field(_) => true,
        Relation::Var(_) => footprint.writes.contains(read),
        Relation::Stale(_) => false,
    });
    let name = |relation: &Relation| match *relation {
        Relation::Live(entity) => model.entities[entity].name.clone(),
        Relation::Field(field) | Relation::Stale(field) => {
            let field = &model.fields[field];
            format!("{}.{}", model.entities[field.owner].name, field.name)
        }
        Relation::Var(var) => action.variables[var].name.clone(),
    };
    Effects {
        creates: entities(&footprint.creates),
        deletes: entities(&footprint.deletes),
        writes: writes.map(name).collect(),
        reads: reads.map(name).collect(),
    }
}
