//! Which types are affected. The two versions share nothing but names, so it goes by those.

use std::collections::BTreeSet;
use std::fmt;

use super::BoundaryOptions;
use crate::model::{
    Action, EntityId, FieldId, Kind, Model, Relation, RuleKind, Type, entity_named, field_named,
};
use crate::source::{Diagnostic, Diagnostics};
use crate::syntax::did_you_mean;

pub type TypeNames = BTreeSet<String>;

/// A field, by the type that declares it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Column {
    owner: String,
    name: String,
}

impl Column {
    pub fn of(model: &Model, field: FieldId) -> Self {
        let field = &model.fields[field];
        Self {
            owner: model.entities[field.owner].name.clone(),
            name: field.name.clone(),
        }
    }

    pub fn find_in(&self, model: &Model) -> Option<FieldId> {
        let owner = entity_named(model, &self.owner)?;
        field_named(model, owner, &self.name).filter(|&id| model.fields[id].owner == owner)
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.owner, self.name)
    }
}

/// What the versions need not agree on.
#[derive(Clone, Default)]
pub struct Partition {
    pub types: TypeNames,
    /// The columns of the other types that differ, and that nothing touches.
    pub untouched: BTreeSet<Column>,
}

/// One version, with the boundary drawn through it.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub model: &'a Model,
    pub affected: &'a Partition,
}

impl<'a> Version<'a> {
    pub fn pair(models: [&'a Model; 2], affected: &'a Partition) -> [Self; 2] {
        models.map(|model| Self { model, affected })
    }

    pub fn name(self, entity: EntityId) -> &'a str {
        &self.model.entities[entity].name
    }

    pub fn is_affected(self, entity: EntityId) -> bool {
        self.affected.types.contains(self.name(entity))
    }

    pub fn is_untouched(self, field: FieldId) -> bool {
        let untouched = &self.affected.untouched;
        !untouched.is_empty() && untouched.contains(&Column::of(self.model, field))
    }
}

/// The types that changed and those asked for, with their subtypes.
pub fn partition(models: [&Model; 2], options: &BoundaryOptions) -> Result<Partition, Diagnostics> {
    let asked = &options.affected;
    let entities = models.into_iter().flat_map(|model| model.entities.iter());
    let all: BTreeSet<&str> = entities.map(|(_, each)| each.name.as_str()).collect();
    if let Some(name) = asked.iter().find(|name| !all.contains(name.as_str())) {
        let message = format!("`{name}` is not a type in either version");
        let mut error = Diagnostic::in_file(models[1].path(), message);
        error.help = did_you_mean(name, all);
        return Err(error.into());
    }
    // A coupling has its own names for each type that differs at all.
    let mut untouched = match options.coupling {
        Some(_) => BTreeSet::new(),
        None => untouched_columns(models),
    };
    let changed = all
        .into_iter()
        .filter(|name| has_changed(models, name, &untouched));
    let types = with_subtypes(
        models,
        changed.map(str::to_owned).chain(asked.iter().cloned()),
    );
    untouched.retain(|column| !types.contains(&column.owner));
    Ok(Partition { types, untouched })
}

pub fn with_subtypes(models: [&Model; 2], types: impl IntoIterator<Item = String>) -> TypeNames {
    let mut found = TypeNames::from_iter(types);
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
            return found;
        }
    }
}

/// A spec's actions, and a call of each of its methods.
pub fn routines(model: &Model) -> impl Iterator<Item = &Action> {
    let methods = model
        .entities
        .iter()
        .flat_map(|(_, each)| each.methods.values());
    (model.actions.iter().map(|(_, action)| action)).chain(methods.map(|method| &method.entry))
}

fn untouched_columns(models: [&Model; 2]) -> BTreeSet<Column> {
    let all = models
        .into_iter()
        .flat_map(|model| model.fields.ids().map(|id| Column::of(model, id)));
    let mut columns: BTreeSet<_> = all.filter(|column| !is_kept(models, column)).collect();
    if columns.is_empty() {
        return columns;
    }
    for (side, model) in models.into_iter().enumerate() {
        let column = |relation: Relation| match relation {
            Relation::Field(id) | Relation::Stale(id) => Some(Column::of(model, id)),
            Relation::Live(_) | Relation::Var(_) => None,
        };
        for routine in routines(model) {
            let footprint = model.footprint(routine, &routine.body);
            for touched in (&footprint.reads | &footprint.writes)
                .into_iter()
                .filter_map(column)
            {
                columns.remove(&touched);
            }
        }
        // Two copies of an untouched column are unrelated, and a constraint would tell them apart.
        let constraints = model
            .rules
            .iter()
            .filter(|(_, rule)| rule.kind == RuleKind::Constraint);
        let read = constraints.flat_map(|(_, rule)| model.reads(None, &rule.claim.formula));
        for read in read.filter_map(column) {
            if read.find_in(models[1 - side]).is_some() {
                columns.remove(&read);
            }
        }
    }
    columns
}

/// Whether both versions declare the column, and alike.
pub fn is_kept(models: [&Model; 2], column: &Column) -> bool {
    let [Some(old), Some(new)] = models.map(|model| column.find_in(model)) else {
        return false;
    };
    same_field(models, [old, new])
}

fn has_changed(models: [&Model; 2], name: &str, untouched: &BTreeSet<Column>) -> bool {
    let [Some(old), Some(new)] = models.map(|model| entity_named(model, name)) else {
        return true;
    };
    let ids = [old, new];
    let keeps_fields = |side: usize| {
        let (model, other) = (models[side], 1 - side);
        model.entities[ids[side]].fields.iter().all(|&field| {
            let twin = field_named(models[other], ids[other], &model.fields[field].name);
            twin.is_some_and(|twin| same_field([model, models[other]], [field, twin]))
                || untouched.contains(&Column::of(model, field))
        })
    };
    let methods = |side: usize| {
        let methods = models[side].entities[ids[side]].methods.iter();
        methods.map(|(name, method)| (name, &method.fingerprint))
    };
    !(keeps_its_place(models, name)
        && methods(0).eq(methods(1))
        && keeps_fields(0)
        && keeps_fields(1))
}

/// Whether both versions have the type, and its rows belong to the same types.
pub fn keeps_its_place(models: [&Model; 2], name: &str) -> bool {
    let [old, new] = models.map(|model| {
        let id = entity_named(model, name)?;
        let above =
            (model.entities.ids()).filter(|&each| model.entities[each].concrete.contains(&id));
        Some(names(model, &above.collect()))
    });
    old.is_some() && old == new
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
