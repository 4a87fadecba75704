//! Which types are affected. The two versions share nothing but names, so it goes by those.

use std::collections::BTreeSet;

use crate::model::{Action, EntityId, FieldId, Kind, Model, Type};
use crate::source::{Diagnostic, Diagnostics, FileId};
use crate::syntax::did_you_mean;

pub type TypeNames = BTreeSet<String>;

/// One version, with the boundary drawn through it.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub model: &'a Model,
    pub affected: &'a TypeNames,
}

impl<'a> Version<'a> {
    pub fn pair(models: [&'a Model; 2], affected: &'a TypeNames) -> [Self; 2] {
        models.map(|model| Self { model, affected })
    }

    pub fn name(self, entity: EntityId) -> &'a str {
        &self.model.entities[entity].name
    }

    pub fn is_affected(self, entity: EntityId) -> bool {
        self.affected.contains(self.name(entity))
    }
}

pub fn entity_named(model: &Model, name: &str) -> Option<EntityId> {
    (model.entities.ids()).find(|&id| model.entities[id].name == name)
}

pub fn field_named(model: &Model, entity: EntityId, name: &str) -> Option<FieldId> {
    let mut fields = model.entities[entity].fields.iter().copied();
    fields.find(|&id| model.fields[id].name == name)
}

/// The types that changed and those asked for, with their subtypes.
pub fn affected(models: [&Model; 2], asked: &[String]) -> Result<TypeNames, Diagnostics> {
    let entities = models.into_iter().flat_map(|model| model.entities.iter());
    let all: BTreeSet<&str> = entities.map(|(_, each)| each.name.as_str()).collect();
    if let Some(name) = asked.iter().find(|name| !all.contains(name.as_str())) {
        let message = format!("`{name}` is not a type in either version");
        let mut error = Diagnostic::in_file(models[1].sources.path(FileId(0)), message);
        error.help = did_you_mean(name, all);
        return Err(error.into());
    }
    let changed = all.into_iter().filter(|name| has_changed(models, name));
    let mut found: TypeNames = changed.map(str::to_owned).collect();
    found.extend(asked.iter().cloned());
    loop {
        let before = found.len();
        for model in models {
            for (_, entity) in model.entities.iter() {
                if found.contains(&entity.name) {
                    found.extend(names(model, &entity.concrete));
                }
            }
        }
        if found.len() == before {
            return Ok(found);
        }
    }
}

fn has_changed(models: [&Model; 2], name: &str) -> bool {
    let [Some(old), Some(new)] = models.map(|model| entity_named(model, name)) else {
        return true;
    };
    let keeps = |&field: &FieldId| {
        let other = field_named(models[1], new, &models[0].fields[field].name);
        other.is_some_and(|other| same_field(models, [field, other]))
    };
    outline(models[0], old) != outline(models[1], new)
        || !models[0].entities[old].fields.iter().all(keeps)
}

/// The types that its rows belong to, how many fields it has, and its methods.
fn outline(model: &Model, id: EntityId) -> (TypeNames, usize, Vec<(&String, &String)>) {
    let above = (model.entities.ids()).filter(|&each| model.entities[each].concrete.contains(&id));
    let entity = &model.entities[id];
    let methods = (entity.methods.iter()).map(|(name, method)| (name, &method.fingerprint));
    let above = names(model, &above.collect());
    (above, entity.fields.len(), methods.collect())
}

fn same_field(models: [&Model; 2], ids: [FieldId; 2]) -> bool {
    let options = |side: usize| {
        let (model, field) = (models[side], &models[side].fields[ids[side]]);
        // Options such as `required` have become rules, named after the field.
        let prefix = format!("{}.{}.", model.entities[field.owner].name, field.name);
        let rules: Vec<_> = (model.rules.iter())
            .filter_map(|(_, rule)| Some((rule.claim.name.strip_prefix(&prefix)?, rule.kind)))
            .collect();
        (&field.inverse, field.on_delete, field.may_dangle, rules)
    };
    options(0) == options(1) && same_type(models, [0, 1].map(|i| &models[i].fields[ids[i]].ty))
}

/// Whether the parameters have the same types, but for the first `skipped`.
pub fn same_parameters(models: [&Model; 2], [old, new]: [&Action; 2], skipped: usize) -> bool {
    let mut pairs = old.params.iter().zip(&new.params).skip(skipped);
    old.params.len() == new.params.len()
        && pairs.all(|(&a, &b)| same_type(models, [&old.variables[a].ty, &new.variables[b].ty]))
}

fn same_type([old, new]: [&Model; 2], [a, b]: [&Type; 2]) -> bool {
    let same_kind = match (&a.kind, &b.kind) {
        (Kind::Objects(a), Kind::Objects(b)) => {
            // A type stays the same when it gains or loses a subtype.
            let declared_alike = old.entities.iter().any(|(_, entity)| {
                let other = entity_named(new, &entity.name);
                entity.concrete == *a && other.is_some_and(|id| new.entities[id].concrete == *b)
            });
            declared_alike || names(old, a) == names(new, b)
        }
        (Kind::Enum(a), Kind::Enum(b)) => {
            let a: BTreeSet<_> = a.iter().map(|&id| &old.enum_values[id]).collect();
            a == b.iter().map(|&id| &new.enum_values[id]).collect()
        }
        (a, b) => a == b,
    };
    same_kind && a.multiplicity == b.multiplicity
}

fn names(model: &Model, types: &BTreeSet<EntityId>) -> TypeNames {
    let name = |&id: &EntityId| model.entities[id].name.clone();
    types.iter().map(name).collect()
}
