//! Legal names, made from any text.

use std::collections::BTreeSet;

use heck::ToSnakeCase;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Document;
use crate::model::{BoundId, FieldId, Id, NamedField, Step, Table};
use crate::syntax::{is_reserved, normalized};

/// Before `in`, the parser takes these for misspelt quantifiers.
const AWKWARD: [&str; 2] = ["all", "any"];
const BOUND: [&str; 3] = ["row", "other", "third"];
const LONGEST: usize = 48;

/// The hint in `snake_case`, with a number after it if that is taken.
pub fn fresh(hint: &str, fallback: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let words: String = hint.to_snake_case().chars().take(LONGEST).collect();
    let stem = match normalized(words.trim_end_matches('_')) {
        stem if stem.starts_with(char::is_alphabetic) => stem,
        stem if stem.is_empty() => fallback.to_owned(),
        stem => format!("{fallback}_{stem}"),
    };
    let (mut name, mut number) = (stem.clone(), 1);
    while is_reserved(&name) || AWKWARD.contains(&name.as_str()) || is_taken(&name) {
        number += 1;
        name = format!("{stem}_{number}");
    }
    name
}

/// The names that are the same throughout a document.
pub struct Vocabulary<'d> {
    pub document: &'d Document,
    /// Those of the document, and one for each other field that is followed backwards.
    inverses: Table<FieldId, Option<String>>,
    /// The fields and inverses of each name.
    members: FxHashMap<String, Vec<Step>>,
    /// Entities and enum values.
    constants: FxHashSet<String>,
}

impl<'d> Vocabulary<'d> {
    pub fn new(document: &'d Document, followed_back: &BTreeSet<FieldId>) -> Self {
        let mut members: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, field) in document.fields.iter() {
            let inverse = (field.inverse.iter()).map(|name| (name, Step::Backward(id)));
            for (name, step) in inverse.chain([(&field.name, Step::Forward(id))]) {
                members.entry(name.clone()).or_default().push(step);
            }
        }
        let mut inverses = Table::default();
        for (id, field) in document.fields.iter() {
            inverses.push(field.inverse.clone().or_else(|| {
                followed_back.get(&id)?;
                let hint = format!("{} by {}", document.entities[field.owner].name, field.name);
                let name = fresh(&hint, "by", |name| members.contains_key(name));
                members.insert(name.clone(), vec![Step::Backward(id)]);
                Some(name)
            }));
        }
        let entities = document.entities.iter().map(|(_, entity)| &entity.name);
        let values = document.enum_values.iter().map(|(_, value)| value);
        Self {
            document,
            inverses,
            members,
            constants: entities
                .chain(values)
                .map(|name| normalized(name))
                .collect(),
        }
    }

    pub fn field(&self, id: FieldId) -> NamedField<'_> {
        let field = &self.document.fields[id];
        NamedField {
            name: &field.name,
            inverse: self.inverses[id].as_deref(),
            owner: field.owner,
            target: match &field.ty.members {
                super::Members::Rows(targets) => targets.first().copied(),
                _ => None,
            },
            is_bool: field.ty.members == super::Members::Bool,
        }
    }

    /// The steps that are written as this one is, itself included.
    pub fn namesakes(&self, step: Step) -> &[Step] {
        let name = match step {
            Step::Forward(field) => Some(self.field(field).name),
            Step::Backward(field) => self.field(field).inverse,
        };
        (name.and_then(|name| self.members.get(name))).map_or(&[], Vec::as_slice)
    }

    pub fn is_constant(&self, name: &str) -> bool {
        self.constants.contains(name)
    }

    /// For a variable that is bound inside so many others.
    pub fn bound(&self, depth: BoundId, is_variable: impl Fn(&str) -> bool) -> String {
        let hint = match BOUND.get(depth.index()) {
            Some(&word) => word.to_owned(),
            None => format!("row{}", depth.index() + 1),
        };
        fresh(&hint, "row", |name| {
            self.is_constant(name) || is_variable(name)
        })
    }
}
