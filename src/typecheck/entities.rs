//! The entities of a spec, their inheritance, and the enum values.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::fields::FieldInfo;
use super::report::Report;
use super::table;
use crate::model::{Entity, EntityId, EnumId, FieldId, Id, Kind, Step, Table};
use crate::source::{Problem, Span};
use crate::syntax::ast::{self, BaseType, Name};

const MAX_ANCESTORS: usize = 100;

#[derive(Default)]
pub struct Schema<'a> {
    pub entities: Table<EntityId, EntityInfo<'a>>,
    pub entity_ids: FxHashMap<&'a str, EntityId>,
    pub fields: Table<FieldId, FieldInfo<'a>>,
    /// In the order of their ids, each with its first mention.
    pub enum_values: IndexMap<&'a str, Span>,
    pub enums: BTreeSet<BTreeSet<EnumId>>,
    /// Inverses that an error in their field's type has left with no entity to be on.
    pub stray_inverses: BTreeSet<&'a str>,
    pub shorthands: &'a [ast::Shorthand],
}

pub struct EntityInfo<'a> {
    pub syntax: &'a ast::Entity,
    pub parent: Option<EntityId>,
    /// Itself and its descendants.
    pub family: BTreeSet<EntityId>,
    /// Its fields and inverses, inherited ones included.
    pub members: BTreeMap<&'a str, Step>,
    /// Whether an error may have hidden some of those.
    pub incomplete: bool,
}

impl<'a> Schema<'a> {
    pub fn declare(spec: &'a ast::Spec, report: &mut Report<'_>) -> Self {
        let mut schema = Self::default();
        for entity in &spec.entities {
            schema.declare_entity(entity, report);
        }
        for (alias, name) in &spec.aliases {
            if let Some(&entity) = schema.entity_ids.get(name.as_str()) {
                schema.entity_ids.entry(alias).or_insert(entity);
            }
        }
        schema.shorthands = &spec.shorthands;
        for entity in schema.entities.ids() {
            schema.link_parent(entity, report);
        }
        for entity in schema.entities.ids() {
            schema.join_families(entity, report);
        }
        let fields = spec.entities.iter().flat_map(|entity| &entity.fields);
        let methods = spec.entities.iter().flat_map(|entity| &entity.methods);
        let results = methods.clone().flat_map(|method| &method.returns);
        let routines = spec.procedures.iter().chain(&spec.actions);
        let routines = routines.chain(methods.map(|method| &method.routine));
        let params = routines.flat_map(|routine| &routine.params);
        let types = fields
            .map(|field| &field.ty)
            .chain(params.map(|(_, ty)| ty))
            .chain(results);
        for ty in types.flatten() {
            if let BaseType::Enum(values) = &ty.base {
                schema.declare_enum(values, report);
            }
        }
        schema.declare_fields(report);
        schema.allow_dangling(&spec.may_dangle, report);
        schema
    }

    fn declare_entity(&mut self, syntax: &'a ast::Entity, report: &mut Report<'_>) {
        if let Some(&first) = self.entity_ids.get(syntax.name.text.as_str()) {
            self.entities[first].incomplete = true;
            return report.defined_twice(&syntax.name, self.entities[first].syntax.name.span);
        }
        let id = self.entities.push(EntityInfo {
            syntax,
            parent: None,
            family: BTreeSet::new(),
            members: BTreeMap::new(),
            incomplete: syntax.incomplete,
        });
        self.entity_ids.insert(&syntax.name.text, id);
    }

    /// Leaves out a link that would close a cycle.
    fn link_parent(&mut self, entity: EntityId, report: &mut Report<'_>) {
        let syntax = self.entities[entity].syntax;
        let Some(name) = &syntax.extends else { return };
        let mut parent = self.entity(name, report);
        if parent.is_some_and(|parent| self.lineage(parent).any(|up| up == entity)) {
            let message = format!("`{}` inherits from itself", syntax.name.text);
            parent = report.fail(Problem::new(name.span, message));
        }
        self.entities[entity].parent = parent;
        self.entities[entity].incomplete |= parent.is_none();
    }

    fn join_families(&mut self, entity: EntityId, report: &mut Report<'_>) {
        let lineage: Vec<_> = self.lineage(entity).collect();
        if lineage.len() > MAX_ANCESTORS + 1 && !self.entities[entity].incomplete {
            let name = &self.entities[entity].syntax.name;
            let message = format!("`{}` has more than {MAX_ANCESTORS} ancestors", name.text);
            report.add(Problem::new(name.span, message));
            self.entities[entity].incomplete = true;
        }
        for ancestor in lineage {
            self.entities[ancestor].family.insert(entity);
            self.entities[entity].incomplete |= self.entities[ancestor].incomplete;
        }
    }

    /// An entity and its ancestors, nearest first, to one past the limit.
    pub fn lineage(&self, entity: EntityId) -> impl Iterator<Item = EntityId> {
        std::iter::successors(Some(entity), |&entity| self.entities[entity].parent)
            .take(MAX_ANCESTORS + 2)
    }

    fn declare_enum(&mut self, values: &'a [Name], report: &mut Report<'_>) {
        let mut ids = BTreeSet::new();
        for value in values {
            if let Some(&entity) = self.entity_ids.get(value.text.as_str()) {
                let message = format!("the enum value `{}` is named like an entity", value.text);
                let name = &self.entities[entity].syntax.name.text;
                let help = format!("a list is an enum; for several objects, write `set {name}`");
                report.add(Problem::new(value.span, message).help(help));
            }
            let entry = self.enum_values.entry(&value.text);
            ids.insert(EnumId::from_index(entry.index()));
            entry.or_insert(value.span);
        }
        self.enums.insert(ids);
    }

    pub fn enum_value(&self, name: &str) -> Option<EnumId> {
        self.enum_values.get_index_of(name).map(EnumId::from_index)
    }

    pub fn entity(&self, name: &Name, report: &mut Report<'_>) -> Option<EntityId> {
        let found = self.entity_ids.get(name.text.as_str()).copied();
        found.or_else(|| {
            let help = report.suggest(&name.text, self.entity_ids.keys().copied());
            let message = format!("unknown entity `{}`", name.text);
            report.fail(Problem::new(name.span, message).maybe_help(help))
        })
    }

    /// An entity's name where any type could stand.
    pub fn named_type(&self, name: &Name, report: &mut Report<'_>) -> Option<EntityId> {
        let word = name.text.as_str();
        self.entity_ids.get(word).copied().or_else(|| {
            let known = self.entity_ids.keys().copied().chain(["value", "bool"]);
            let help = match word.to_lowercase().as_str() {
                _ if matches!(word, "value" | "bool") => {
                    let message = format!("`|` joins entity types, and `{word}` is not one");
                    return report.fail(Problem::new(name.span, message));
                }
                "boolean" => Some("write `bool`".to_owned()),
                "string" | "str" | "text" | "int" | "integer" | "number" | "float" | "decimal"
                | "date" | "datetime" | "time" | "timestamp" | "uuid" => {
                    Some("strings, numbers and dates have the type `value`".to_owned())
                }
                _ => report.suggest(word, known),
            };
            report.fail(Problem::new(name.span, format!("unknown type `{word}`")).maybe_help(help))
        })
    }

    pub fn model_entities(&self) -> Table<EntityId, Entity> {
        let mut entities: Table<EntityId, Entity> = table(self.entities.iter().map(|(_, info)| {
            let stored = info.members.values().filter_map(|&step| match step {
                Step::Forward(field) => Some(field),
                Step::Backward(_) => None,
            });
            let mut fields: Vec<_> = stored.collect();
            fields.sort_by_cached_key(|&id| (self.lineage(self.fields[id].owner).count(), id));
            Entity {
                name: info.syntax.name.text.clone(),
                concrete: self.concrete(&info.family).collect(),
                fields,
                incoming: Vec::new(),
                methods: BTreeMap::new(),
            }
        }));
        for (id, field) in self.fields.iter() {
            if let Some(Kind::Objects(targets)) = field.ty.as_ref().map(|ty| &ty.kind) {
                for target in self.concrete(targets) {
                    entities[target].incoming.push(id);
                }
            }
        }
        entities
    }
}
