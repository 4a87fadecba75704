//! Reads the top level of a file, and its entities, actions and procedures.

use rustc_hash::FxHashSet;

use super::ast::{BaseType, Entity, Field, Method, Name, OnDelete, Routine, Spec, Type};
use super::canonical;
use super::cursor::Parser;
use super::names::{self, Role};
use super::reader::{Dialect, Entry, Reader, Record, holds_entries};
use super::yaml::{Node, Value};
use crate::source::{Problem, Span};

pub const SECTIONS: [&str; 9] = [
    "version",
    "include",
    "entities",
    "invariants",
    "constraints",
    "procedures",
    "actions",
    "never_deleted",
    "may_dangle",
];
const SETTINGS: [&str; 3] = ["exclude", "adopt", "dismiss"];
const ACTION_KEYS: [&str; 12] = [
    "params",
    "do",
    "ensures",
    "may_fail",
    "atomic",
    "deferred",
    "at",
    "unread",
    "destroys",
    "routes",
    "reached",
    "on_demand",
];
const FIELD_OPTIONS: [&str; 6] = ["type", "inverse", "required", "unique", "on_delete", "at"];
const ON_DELETE: [(&str, OnDelete); 4] = [
    ("nullify", OnDelete::Nullify),
    ("cascade", OnDelete::Cascade),
    ("restrict", OnDelete::Restrict),
    ("dangle", OnDelete::Dangle),
];

/// What one file says.
pub struct Document {
    pub includes: Vec<Name>,
    pub spec: Spec,
    /// Whether an error may have hidden whole definitions.
    pub incomplete: bool,
}

impl Reader<'_> {
    /// `Err` if the file is in another version of the language.
    pub fn document(&mut self, root: &Node) -> Result<Document, Problem> {
        let version = match &root.value {
            Value::Map(pairs) => pairs
                .iter()
                .find(|(key, _)| key.scalar().is_some_and(|key| key.text == "version")),
            _ => None,
        };
        if let Some((_, version)) = version
            && version.scalar().is_none_or(|version| version.text != "1")
        {
            let problem = Problem::new(version.span, "unknown version of the spec language");
            return Err(problem.help("this release reads `version: 1`"));
        }

        let top = match self.dialect {
            Dialect::Spec => self.record(root, "a spec", &SECTIONS),
            Dialect::Application => {
                self.record(root, "this file", &[&SETTINGS[..], &SECTIONS].concat())
            }
        };
        let errors = self.problems.len();
        let includes = self.list(top.get("include"), "paths").iter();
        let includes = includes
            .filter_map(|path| self.verbatim(path, "a path"))
            .collect();
        let incomplete = self.problems.len() > errors
            || !holds_entries(top.get("entities"))
            || !holds_entries(top.get("procedures"))
            || top.incomplete && top.get("entities").is_none();

        let mut spec = Spec {
            invariants: self.claims(top.get("invariants")),
            constraints: self.claims(top.get("constraints")),
            ..Spec::default()
        };
        for item in self.list(top.get("never_deleted"), "entities") {
            spec.never_deleted
                .extend(self.text(item, "an entity's name"));
        }
        for item in self.list(top.get("exclude"), "paths") {
            spec.settings.exclude.extend(self.verbatim(item, "a path"));
        }
        for item in self.list(top.get("adopt"), "rules") {
            spec.settings.adopt.extend(self.label(item));
        }
        for item in self.list(top.get("dismiss"), "rules") {
            spec.settings.dismiss.extend(self.label(item));
        }
        for item in self.list(top.get("may_dangle"), "fields") {
            spec.may_dangle
                .extend(self.parsed(item, "`Type.field`", Parser::member));
        }
        for entry in self.entries(top.get("entities"), "names to entities") {
            spec.entities.push(self.entity(entry));
        }
        for entry in self.entries(top.get("procedures"), "names to procedures") {
            let record = self.record(
                entry.value,
                "a procedure",
                &["params", "updates", "do", "at", "unread"],
            );
            self.origin(&record, entry.span());
            let name = self.declared(entry.key, Role::Procedure);
            spec.procedures.push(Routine {
                canonical: canonical::text(entry.value, self.source),
                ..self.routine(name, &record)
            });
        }
        for entry in self.entries(top.get("actions"), "names to actions") {
            let record = self.record(entry.value, "an action", &ACTION_KEYS);
            self.origin(&record, entry.span());
            spec.actions.push(self.routine(entry.key, &record));
        }
        Ok(Document {
            includes,
            spec,
            incomplete,
        })
    }

    fn entity(&mut self, entry: Entry<'_>) -> Entity {
        let keys = ["fields", "extends", "abstract", "methods"];
        let record = self.record(entry.value, "an entity", &keys);
        let methods = self.entries(record.get("methods"), "names to methods");
        let fields = self.entries(record.get("fields"), "names to fields");
        let parent = record.get("extends");
        let extends = parent.and_then(|parent| self.text(parent, "one entity's name"));
        Entity {
            name: self.declared(entry.key, Role::Entity),
            is_abstract: self.flag(&record, "abstract").is_some(),
            fields: fields.into_iter().map(|field| self.field(field)).collect(),
            methods: methods.into_iter().map(|each| self.method(each)).collect(),
            incomplete: record.incomplete
                || !holds_entries(record.get("methods"))
                || !holds_entries(record.get("fields"))
                || parent.is_some() && extends.is_none(),
            extends,
        }
    }

    fn method(&mut self, entry: Entry<'_>) -> Method {
        let keys = ["params", "returns", "do", "at", "unread"];
        let record = self.record(entry.value, "a method", &keys);
        self.origin(&record, entry.span());
        let name = self.declared(entry.key, Role::Method);
        let mut routine = self.routine(name, &record);
        routine.canonical = canonical::text(entry.value, self.source);
        routine.incomplete |= record.incomplete;
        Method {
            receiver: Name::new("self", routine.name.span),
            returns: record.get("returns").map(|ty| self.declared_type(ty)),
            routine,
        }
    }

    fn field(&mut self, entry: Entry<'_>) -> Field {
        let (options, ty) = self.typed(&entry, "a field", &FIELD_OPTIONS);
        self.origin(&options, entry.span());
        let inverse = options.get("inverse");
        let on_delete = options.entry("on_delete");
        Field {
            name: self.declared(entry.key, Role::Field),
            ty,
            inverse: inverse.and_then(|name| self.new_name(name, Role::Field)),
            required: self.flag(&options, "required"),
            unique: self.flag(&options, "unique"),
            on_delete: on_delete.and_then(|option| self.on_delete(option)),
        }
    }

    fn on_delete(&mut self, option: &Entry<'_>) -> Option<(OnDelete, Span)> {
        let words = ON_DELETE.map(|(word, _)| word);
        let choices = format!("one of {}", names::listed(words));
        let word = self.text(option.value, &choices)?;
        let known = ON_DELETE.iter().find(|(known, _)| *known == word.text);
        if known.is_none() {
            let help = names::did_you_mean(&word.text, words).unwrap_or(format!("write {choices}"));
            let message = format!("unknown `on_delete` rule `{}`", word.text);
            self.report(Problem::new(word.span, message).help(help));
        }
        known.map(|&(_, rule)| (rule, option.span()))
    }

    /// `name: T`, or `name: {type: T}` with other options.
    fn typed<'n>(
        &mut self,
        entry: &Entry<'n>,
        what: &str,
        keys: &[&str],
    ) -> (Record<'n>, Option<Type>) {
        if !matches!(entry.value.value, Value::Map(_)) {
            return (Record::default(), self.declared_type(entry.value));
        }
        let options = self.record(entry.value, what, keys);
        let ty = self.needed(&options, "type", &entry.key);
        (options, ty.and_then(|ty| self.declared_type(ty)))
    }

    fn declared_type(&mut self, node: &Node) -> Option<Type> {
        let Value::List(items) = &node.value else {
            return self.parsed(node, "a type", Parser::declared_type);
        };
        if items.is_empty() {
            self.report(Problem::new(node.span, "an enum needs at least one value"));
            return None;
        }
        let values = items.iter();
        let values: Vec<_> = values
            .filter_map(|value| self.new_name(value, Role::EnumValue))
            .collect();
        let mut seen = FxHashSet::default();
        for value in values.iter().filter(|value| !seen.insert(&value.text)) {
            let message = format!("`{}` is given twice", value.text);
            self.report(Problem::new(value.span, message));
        }
        Some(Type {
            prefix: None,
            base: BaseType::Enum(values),
            span: node.span,
        })
    }

    fn params(&mut self, node: Option<&Node>) -> Vec<(Name, Option<Type>)> {
        let mut params = Vec::new();
        for entry in self.entries(node, "names to types") {
            let (_, ty) = self.typed(&entry, "a parameter", &["type"]);
            params.push((self.declared(entry.key, Role::Variable), ty));
        }
        params
    }

    fn routine(&mut self, name: Name, record: &Record<'_>) -> Routine {
        let params = self.params(record.get("params"));
        let body = self.needed(record, "do", &name);
        let may_fail = self.list(record.get("may_fail"), "names").iter();
        Routine {
            name,
            params,
            updates: self.params(record.get("updates")),
            body: self.block(body),
            ensures: self.claims(record.get("ensures")),
            may_fail: may_fail.filter_map(|name| self.label(name)).collect(),
            destroys: (record.get("destroys"))
                .and_then(|name| self.text(name, "one entity's name")),
            atomic: self.truth(record, "atomic").unwrap_or(true),
            deferred: self.truth(record, "deferred").unwrap_or(false),
            routes: self.routes(record.get("routes")),
            reached: self.reached(record),
            on_demand: self.truth(record, "on_demand").unwrap_or(false),
            unread: self.unread(record.get("unread")),
            canonical: String::new(),
            incomplete: !holds_entries(record.get("params"))
                || !holds_entries(record.get("updates"))
                || record.incomplete && record.get("params").is_none(),
        }
    }
}
