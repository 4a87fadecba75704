//! Holds written rows and arguments against the schema, and makes a start of them.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::store_file::{Cell, WrittenRow, WrittenStart};
use crate::explain::Labels;
use crate::interpreter::{Atom, Fact, Object, Start};
use crate::model::{Action, EntityId, FieldId, Kind, Model, Multiplicity, OnDelete, Type};
use crate::source::{Problem, Span};
use crate::syntax::ast::Name;
use crate::syntax::{did_you_mean, listed};

/// It means nothing unless `problems` is empty.
pub struct Resolved {
    pub start: Start,
    pub labels: Labels,
    pub problems: Vec<Problem>,
    /// The fields and parameters that the spec lacks, which were left out.
    pub surplus: Vec<Problem>,
}

struct Resolver<'a> {
    model: &'a Model,
    /// A row whose type is wrong has no object, and mentioning it is no further error.
    rows: IndexMap<&'a str, Option<Object>>,
    values: IndexSet<String>,
    problems: Vec<Problem>,
    surplus: Vec<Problem>,
}

pub fn resolve(model: &Model, action: &Action, written: &WrittenStart) -> Resolved {
    let mut resolver = Resolver {
        model,
        rows: IndexMap::new(),
        values: IndexSet::new(),
        problems: Vec::new(),
        surplus: Vec::new(),
    };
    for heading in &written.headings {
        resolver.entity(heading);
    }
    let objects: Vec<_> = (written.rows.iter().zip(0..))
        .map(|(row, number)| resolver.declare(row, number))
        .collect();
    let (mut facts, mut ids) = (Vec::new(), BTreeMap::new());
    for (row, object) in written.rows.iter().zip(objects) {
        if let Some(object) = object {
            resolver.row(row, &object, &mut facts);
            ids.insert(object, row.id.text.clone());
        }
    }
    let arguments = resolver.arguments(action, written);
    Resolved {
        start: Start {
            store: facts.into_iter().collect(),
            arguments,
        },
        labels: Labels::new(ids, resolver.values.into_iter().collect()),
        problems: resolver.problems,
        surplus: resolver.surplus,
    }
}

/// That a name is none of those `known`, with the nearest or else all of them.
pub fn unknown<'n>(
    name: &Name,
    message: String,
    known: impl IntoIterator<Item = &'n str>,
) -> Problem {
    let known: Vec<_> = known.into_iter().collect();
    let all = || (!known.is_empty()).then(|| format!("choose from {}", listed(known.clone())));
    let help = did_you_mean(&name.text, known.iter().copied()).or_else(all);
    Problem::new(name.span, message).maybe_help(help)
}

impl<'a> Resolver<'a> {
    fn report(&mut self, span: Span, message: String, help: &str) {
        self.problems.push(Problem::new(span, message).help(help));
    }

    fn entity(&mut self, name: &Name) -> Option<EntityId> {
        let entities = &self.model.entities;
        let found = entities.iter().find(|(_, each)| each.name == name.text);
        if found.is_none() {
            let known = entities.iter().map(|(_, each)| each.name.as_str());
            let message = format!("unknown type `{}`", name.text);
            self.problems.push(unknown(name, message, known));
        }
        found.map(|(id, _)| id)
    }

    fn declare(&mut self, row: &'a WrittenRow, number: u32) -> Option<Object> {
        let mut entity = self.entity(&row.entity);
        if entity.is_some_and(|id| !self.model.entities[id].concrete.contains(&id)) {
            let message = format!("`{}` is abstract, and has no rows", row.entity.text);
            self.report(row.entity.span, message, "use a type that extends it");
            entity = None;
        }
        let object = entity.map(|entity| Object::initial(entity, number));
        if self.rows.contains_key(row.id.text.as_str()) {
            let message = format!("two rows have the id `{}`", row.id.text);
            self.report(row.id.span, message, "ids are distinct across all types");
        } else {
            self.rows.insert(&row.id.text, object.clone());
        }
        object
    }

    fn row(&mut self, row: &WrittenRow, object: &Object, facts: &mut Vec<Fact>) {
        let model = self.model;
        facts.push(Fact::Live(object.clone()));
        for cell in &row.fields {
            if let Some(field) = self.field(object.entity, &cell.name) {
                let members = self.members(cell, &model.fields[field].ty).into_iter();
                facts.extend(members.map(|held| Fact::Field(field, object.clone(), held)));
            }
        }
        for name in &row.stale {
            match self.field(object.entity, name) {
                Some(field) if model.fields[field].on_delete == OnDelete::Dangle => {
                    let is_link = |fact: &&Fact| matches!(fact, Fact::Field(f, owner, _) if (*f, owner) == (field, object));
                    if !model.fields[field].has_room_for_mark(facts.iter().filter(is_link).count())
                    {
                        let message = format!("`{}` holds both a row and a stale key", name.text);
                        self.report(name.span, message, "only a `set` field has room for both");
                    }
                    facts.push(Fact::Stale(field, object.clone()));
                }
                Some(_) => {
                    let message = format!("`{}` can't hold a stale key", name.text);
                    self.report(name.span, message, "that takes `on_delete: dangle`");
                }
                None => {}
            }
        }
    }

    fn field(&mut self, entity: EntityId, name: &Name) -> Option<FieldId> {
        let model = self.model;
        let entity = &model.entities[entity];
        let named = |id: &FieldId| model.fields[*id].name.as_str();
        if let Some(&id) = entity.fields.iter().find(|id| named(id) == name.text) {
            return Some(id);
        }
        let message = format!("`{}` has no stored field `{}`", entity.name, name.text);
        let mut problem = unknown(name, message, entity.fields.iter().map(named));
        let mut incoming = entity.incoming.iter().map(|&id| &model.fields[id]);
        if let Some(field) = incoming.find(|field| field.inverse.as_ref() == Some(&name.text)) {
            let owner = &model.entities[field.owner].name;
            problem = problem.help(format!("it is an inverse: give `{owner}.{}`", field.name));
        }
        self.surplus.push(problem);
        None
    }

    /// Of two cells for one parameter, the later counts.
    fn arguments(&mut self, action: &Action, written: &WrittenStart) -> Vec<Vec<Atom>> {
        let params = || action.params.iter().map(|&id| &action.variables[id]);
        for Cell { name, .. } in &written.arguments {
            if params().all(|param| param.name != name.text) {
                let message = format!("`{}` has no parameter `{}`", action.name, name.text);
                let known = params().map(|param| param.name.as_str());
                self.surplus.push(unknown(name, message, known));
            }
        }
        let mut arguments = Vec::new();
        for param in params() {
            let name = &param.name;
            let cell = (written.arguments.iter()).rfind(|cell| cell.name.text == *name);
            if cell.is_none() && param.ty.multiplicity == Multiplicity::One {
                let message = format!("`{}` needs the argument `{name}`", action.name);
                let help = format!("give it with `--arg {name}=…`, or under `arguments`");
                self.report(written.span, message, &help);
            }
            arguments.push(cell.map_or_else(Vec::new, |cell| self.members(cell, &param.ty)));
        }
        arguments
    }

    fn members(&mut self, cell: &Cell, ty: &Type) -> Vec<Atom> {
        let many = matches!(ty.multiplicity, Multiplicity::Set | Multiplicity::List);
        let written = match cell.members.as_slice() {
            [whole] if cell.unsplit && many => split(whole),
            members => members.to_vec(),
        };
        let name = &cell.name.text;
        if let (false, Some(second)) = (many, written.get(1)) {
            let message = format!("`{name}` holds one value, but is given {}", written.len());
            self.problems.push(Problem::new(second.span, message));
        } else if written.is_empty() && ty.multiplicity == Multiplicity::One {
            let message = format!("`{name}` needs a value");
            self.problems.push(Problem::new(cell.name.span, message));
        }
        let atoms = written.iter().filter_map(|each| self.atom(name, each, ty));
        let mut atoms: Vec<_> = atoms.collect();
        if ty.multiplicity == Multiplicity::Set {
            atoms.sort();
            atoms.dedup();
        }
        atoms
    }

    /// `None` is an error, or a `bool` that is false.
    fn atom(&mut self, holder: &str, member: &Name, ty: &Type) -> Option<Atom> {
        let (model, text) = (self.model, member.text.as_str());
        let problem = match &ty.kind {
            Kind::Value => {
                let (index, _) = self.values.insert_full(text.to_owned());
                return Some(Atom::Value(index as u32));
            }
            Kind::Bool if text == "true" => return Some(Atom::True),
            Kind::Bool if text == "false" => return None,
            Kind::Nothing => return None,
            Kind::Bool => {
                let message = format!("`{holder}` is `true` or `false`, not `{text}`");
                Problem::new(member.span, message)
            }
            Kind::Enum(values) => {
                if let Some(&id) = values.iter().find(|&&id| model.enum_values[id] == text) {
                    return Some(Atom::Enum(id));
                }
                let known = values.iter().map(|&id| model.enum_values[id].as_str());
                unknown(member, format!("`{holder}` can't be `{text}`"), known)
            }
            Kind::Objects(types) => match self.rows.get(text) {
                Some(None) => return None,
                Some(Some(object)) if types.contains(&object.entity) => {
                    return Some(Atom::Object(object.clone()));
                }
                Some(Some(object)) => {
                    let wanted = listed(types.iter().map(|&id| model.entities[id].name.as_str()));
                    let found = &model.entities[object.entity].name;
                    let message =
                        format!("`{holder}` takes rows of {wanted}, but `{text}` is of `{found}`");
                    Problem::new(member.span, message)
                }
                None => {
                    let fitting = self.rows.iter().filter_map(|(id, row)| {
                        types.contains(&row.as_ref()?.entity).then_some(*id)
                    });
                    unknown(member, format!("no row has the id `{text}`"), fitting)
                }
            },
        };
        self.problems.push(problem);
        None
    }
}

/// The members of `a,b` or `[a, b]`.
fn split(whole: &Name) -> Vec<Name> {
    let bracketed = (whole.text.strip_prefix('[')).and_then(|rest| rest.strip_suffix(']'));
    let mut at = whole.span.start + u32::from(bracketed.is_some());
    let mut members = Vec::new();
    for piece in bracketed.unwrap_or(&whole.text).split(',') {
        let (start, end) = (at, at + piece.len() as u32);
        let (text, file) = (piece.trim().to_owned(), whole.span.file);
        if !text.is_empty() {
            let span = Span { file, start, end };
            members.push(Name { text, span });
        }
        at = end + 1;
    }
    members
}
