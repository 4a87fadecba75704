//! Declared types, and how the kinds of two sets relate.
//!
//! While checking, [`Kind::Objects`] lists abstract types too, so that one with no concrete
//! descendant still has its fields. [`Schema::model_type`] drops them.

use std::collections::BTreeSet;

use super::entities::Schema;
use super::report::Report;
use crate::model::{EntityId, EnumId, Id, Kind, Multiplicity, Type};
use crate::syntax::ast::{self, BaseType, Prefix};

/// The kind of `a + b`, if both hold the same sort of thing.
pub fn union(a: &Kind, b: &Kind) -> Option<Kind> {
    match (a, b) {
        (Kind::Nothing, other) | (other, Kind::Nothing) => Some(other.clone()),
        (Kind::Objects(a), Kind::Objects(b)) => Some(Kind::Objects(a | b)),
        (Kind::Enum(a), Kind::Enum(b)) => Some(Kind::Enum(a | b)),
        (Kind::Value, Kind::Value) | (Kind::Bool, Kind::Bool) => Some(a.clone()),
        _ => None,
    }
}

impl Schema<'_> {
    /// `plain` is the multiplicity of a type with no prefix.
    pub fn resolve(
        &self,
        ty: &ast::Type,
        plain: Multiplicity,
        report: &mut Report<'_>,
    ) -> Option<Type> {
        let kind = match &ty.base {
            BaseType::Value => Kind::Value,
            BaseType::Bool => Kind::Bool,
            BaseType::Enum(values) => Kind::Enum(
                values
                    .iter()
                    .filter_map(|value| self.enum_value(&value.text))
                    .collect(),
            ),
            BaseType::Entities(names) => {
                let entities: Vec<_> = names
                    .iter()
                    .map(|name| self.named_type(name, report))
                    .collect();
                let mut types = BTreeSet::new();
                for entity in entities {
                    types.extend(&self.entities[entity?].family);
                }
                Kind::Objects(types)
            }
        };
        let multiplicity = match ty.prefix {
            None if kind == Kind::Bool => Multiplicity::AtMostOne,
            None => plain,
            Some(Prefix::Optional) => Multiplicity::AtMostOne,
            Some(Prefix::Set) => Multiplicity::Set,
            Some(Prefix::List) => Multiplicity::List,
        };
        Some(Type { kind, multiplicity })
    }

    pub fn model_type(&self, ty: &Type) -> Type {
        let kind = match &ty.kind {
            Kind::Objects(types) => Kind::Objects(self.concrete(types).collect()),
            other => other.clone(),
        };
        Type { kind, ..*ty }
    }

    pub fn concrete(&self, types: &BTreeSet<EntityId>) -> impl Iterator<Item = EntityId> {
        let types = types.iter().copied();
        types.filter(|&entity| !self.entities[entity].syntax.is_abstract)
    }

    /// Whether every member of a `value` is something that a `place` can hold.
    pub fn fits(&self, value: &Kind, place: &Kind) -> bool {
        match (value, place) {
            (Kind::Nothing, _) => *place != Kind::Bool,
            (Kind::Objects(value), Kind::Objects(place)) => {
                !value.is_disjoint(place) && self.concrete(value).all(|ty| place.contains(&ty))
            }
            (Kind::Enum(value), Kind::Enum(place)) => value.is_subset(place),
            _ => value == place,
        }
    }

    /// The kind of `a & b`, unless it is a mistake to look for a member of both.
    pub fn intersection(&self, a: &Kind, b: &Kind) -> Option<Kind> {
        match (a, b) {
            (Kind::Nothing, other) | (other, Kind::Nothing) => Some(other.clone()),
            (Kind::Objects(a), Kind::Objects(b)) => {
                (!a.is_disjoint(b)).then(|| Kind::Objects(a & b))
            }
            (Kind::Enum(a), Kind::Enum(b)) => {
                (!a.is_disjoint(b) || self.in_one_enum(&(a | b))).then(|| Kind::Enum(a & b))
            }
            _ => (a == b).then(|| a.clone()),
        }
    }

    pub fn in_one_enum(&self, values: &BTreeSet<EnumId>) -> bool {
        self.enums.iter().any(|declared| values.is_subset(declared))
    }

    /// A kind as a spec would write it, in backticks.
    pub fn describe(&self, kind: &Kind) -> String {
        let text = match kind {
            Kind::Objects(types) => {
                let entities = types.iter().map(|&ty| &self.entities[ty]);
                let tops =
                    entities.filter(|entity| !entity.parent.is_some_and(|up| types.contains(&up)));
                let names: Vec<_> = tops
                    .map(|entity| entity.syntax.name.text.as_str())
                    .collect();
                names.join(" | ")
            }
            Kind::Enum(values) => {
                let names = values
                    .iter()
                    .filter_map(|id| self.enum_values.get_index(id.index()));
                let names: Vec<_> = names.map(|(&name, _)| name).collect();
                format!("[{}]", names.join(", "))
            }
            Kind::Value => "value".to_owned(),
            Kind::Bool => "bool".to_owned(),
            Kind::Nothing => "none".to_owned(),
        };
        format!("`{text}`")
    }
}
