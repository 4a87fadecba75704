//! Where the two versions' stores can come to differ, so that an action which is the same in both,
//! and stays clear of that, is bounded with no query.
//!
//! Inside the boundary, data starts out the same unless its declaration has changed. It stays the
//! same unless code writes it that has changed, or that touches something else which can differ.

use std::collections::BTreeSet;

use super::BoundaryOptions;
use super::partition::{Column, Version, is_kept, keeps_its_place, routines, with_subtypes};
use crate::model::{Action, EntityId, FieldId, Kind, Model, Relation};

/// A relation, under a name that both versions share.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Data {
    Rows(String),
    Column(Column),
}

/// The relations of each version that can differ from the other's.
pub fn can_differ(versions: [Version; 2], options: &BoundaryOptions) -> [BTreeSet<Relation>; 2] {
    let inside = versions.map(relations_inside);
    // A coupling says how the affected parts are related, so nothing else may be assumed of them.
    if options.coupling.is_some() || inside.iter().all(BTreeSet::is_empty) {
        return inside;
    }
    let models = versions.map(|version| version.model);
    let mut differing = declared(versions, &inside, options);
    let (mut same, mut writers) = (Vec::new(), Vec::new());
    for (side, model) in models.into_iter().enumerate() {
        for routine in routines(model) {
            let own = model.behaviour(routine);
            let mut twins = routines(models[1 - side]).filter(|twin| twin.name == routine.name);
            match !routine.is_partial()
                && twins.any(|twin| models[1 - side].behaviour(twin).code == own.code)
            {
                true => same.push((side, routine, own.touches)),
                false => writers.push((side, routine)),
            }
        }
    }
    loop {
        for (side, routine) in writers.drain(..) {
            let written = writes(models[side], routine, &inside[side]);
            differing.extend(
                written
                    .into_iter()
                    .filter_map(|each| data(models[side], each)),
            );
        }
        let found = [0, 1].map(|side| relations(versions[side], &inside[side], &differing));
        let reached = same.extract_if(.., |(side, _, touches)| !touches.is_disjoint(&found[*side]));
        writers.extend(reached.map(|(side, routine, _)| (side, routine)));
        if writers.is_empty() {
            return found;
        }
    }
}

/// All that two stores may disagree on: the affected rows, their fields, and links to them.
fn relations_inside(version: Version) -> BTreeSet<Relation> {
    let model = version.model;
    let rows = model.entities.ids().filter(|&id| version.is_affected(id));
    let fields = model.fields.ids().filter(|&id| {
        let owners = &model.entities[model.fields[id].owner].concrete;
        (owners.iter().copied().chain(targets(model, id))).any(|each| version.is_affected(each))
    });
    let fields = fields.flat_map(|id| [Relation::Field(id), Relation::Stale(id)]);
    rows.map(Relation::Live).chain(fields).collect()
}

/// What can differ before any code has run: what is declared differently, and the types asked for.
fn declared(
    versions: [Version; 2],
    inside: &[BTreeSet<Relation>; 2],
    options: &BoundaryOptions,
) -> BTreeSet<Data> {
    let models = versions.map(|version| version.model);
    let asked = with_subtypes(models, options.affected.iter().cloned());
    let all = (0..2).flat_map(|side| {
        inside[side]
            .iter()
            .filter_map(move |&each| data(models[side], each))
    });
    let differs = |data: &Data| match data {
        Data::Rows(name) => asked.contains(name) || !keeps_its_place(models, name),
        Data::Column(column) => !is_kept(models, column),
    };
    all.filter(differs).collect()
}

fn writes(model: &Model, routine: &Action, inside: &BTreeSet<Relation>) -> BTreeSet<Relation> {
    let Some(mut writes) = model.unread_writes(routine) else {
        return inside.clone();
    };
    writes.extend(model.footprint(routine, &routine.body).writes);
    &writes & inside
}

fn relations(
    version: Version,
    inside: &BTreeSet<Relation>,
    differing: &BTreeSet<Data>,
) -> BTreeSet<Relation> {
    let model = version.model;
    let differs =
        |each: &Relation| data(model, *each).is_some_and(|data| differing.contains(&data));
    let mut found: BTreeSet<_> = inside.iter().copied().filter(differs).collect();
    // Deleting a row shows outside the boundary which links there led to it.
    for relation in found.clone() {
        if let Relation::Field(id) = relation
            && !version.is_untouched(id)
            && !(model.entities[model.fields[id].owner].concrete.iter())
                .all(|&owner| version.is_affected(owner))
        {
            found.extend(
                targets(model, id)
                    .filter(|&each| version.is_affected(each))
                    .map(Relation::Live),
            );
        }
    }
    found
}

fn data(model: &Model, relation: Relation) -> Option<Data> {
    match relation {
        Relation::Live(id) => Some(Data::Rows(model.entities[id].name.clone())),
        Relation::Field(id) | Relation::Stale(id) => Some(Data::Column(Column::of(model, id))),
        Relation::Var(_) => None,
    }
}

fn targets(model: &Model, field: FieldId) -> impl Iterator<Item = EntityId> {
    let types = match &model.fields[field].ty.kind {
        Kind::Objects(types) => Some(types),
        _ => None,
    };
    types.into_iter().flatten().copied()
}
