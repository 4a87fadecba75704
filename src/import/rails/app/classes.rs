//! Which classes are models, and which table each has.

use std::collections::BTreeSet;

use super::reader::{Reader, Source, fresh_name};
use super::{Model, ModelId, gems};
use crate::import::rails::inflect::underscore;
use crate::import::ruby::{Class, Macro, Node, Program, RECORD_BASE};

/// The superclass at which a class's lineage leaves the application.
pub fn foreign_base<'a>(program: &'a Program, class: &str) -> Option<&'a str> {
    let top = *program.lineage(class).last()?;
    top.superclass
        .as_deref()
        .or((top.name == RECORD_BASE).then_some(RECORD_BASE))
}

/// The value of `self.name = …`, or the body of `def self.name`.
fn setting<'a>(class: &'a Class, name: &str) -> Option<&'a Node> {
    let is_writer = |each: &&Macro| {
        each.call.receiver.is_none() && each.call.name.strip_suffix('=') == Some(name)
    };
    match class.macros.iter().rfind(is_writer) {
        Some(writer) => writer.call.arguments.first(),
        None => class
            .class_methods
            .get(name)
            .map(|method| &method.routine.body),
    }
}

fn is_abstract(class: &Class) -> bool {
    [RECORD_BASE, "ApplicationRecord"].contains(&&*class.name)
        || setting(class, "abstract_class").and_then(Node::literal_truth) == Some(true)
        || class
            .macros
            .iter()
            .any(|each| each.call.name == "primary_abstract_class")
}

impl Reader {
    pub fn find_models(&mut self) {
        let program = std::mem::take(&mut self.app.program);
        let mut classes: Vec<&Class> = program.classes.values().collect();
        classes.sort_by_cached_key(|class| program.lineage(&class.name).len());
        let mut entities = BTreeSet::new();
        for class in classes.into_iter().filter(|class| !is_abstract(class)) {
            let Some(base) = foreign_base(&program, &class.name) else {
                continue;
            };
            if [RECORD_BASE, "ApplicationRecord"].contains(&base) || gems::model(base).is_some() {
                let names = ["", "_"].map(|joint| class.name.replace("::", joint));
                self.add_model(&program, class, fresh_name(&mut entities, names));
            } else if class.place.file.starts_with("app/models/")
                && self
                    .schema
                    .tables
                    .contains_key(&self.table_name(&program, class))
            {
                self.app.unread_models += 1;
                let what = format!("the model `{}`, whose superclass is `{base}`", class.name);
                self.skip(&class.place, what);
            }
        }
        self.app.program = program;
        self.expand_gems();
    }

    fn add_model(&mut self, program: &Program, class: &Class, entity: String) {
        let lineage = program.lineage(&class.name);
        let inherits = lineage
            .iter()
            .find_map(|each| self.app.model_of(&each.name));
        let gem = foreign_base(program, &class.name).and_then(gems::model);
        let named = lineage.iter().find_map(|each| setting(each, "table_name"));
        if let Some(computed) = named.filter(|name| name.text().is_none()) {
            self.skip(&computed.place, "a computed table name");
        }
        let table = (named.and_then(Node::text))
            .or(inherits.map(|parent| self.sources[parent.0].table.as_str()))
            .or(gem.map(|gem| gem.table))
            .map_or_else(|| self.table_name(program, class), str::to_owned);
        let parent = inherits.filter(|parent| self.sources[parent.0].table == table);
        let parent_class = parent.map(|parent| &self.app.model(parent).class);
        let own = lineage
            .iter()
            .take_while(|each| Some(&each.name) != parent_class);
        let own: Vec<_> = own.collect();
        let from_gem = gem
            .filter(|_| parent.is_none())
            .map_or("", |gem| gem.declarations);
        let mut macros = gems::declared(from_gem, &class.place, &class.name);
        macros.extend(
            own.iter()
                .rev()
                .flat_map(|each| each.macros.iter().cloned()),
        );
        if let Some(doubt) = self.doubt(&table, parent) {
            self.skip(
                &class.place,
                format!("the table `{table}` of `{}`, {doubt}", class.name),
            );
        }
        let above = parent.map(|parent| &self.sources[parent.0]);
        self.sources.push(Source {
            table,
            macros,
            inherited: above.map_or(0, |above| above.inherited + above.macros.len()),
            is_history: gem.is_some_and(|gem| gem.is_history),
        });
        self.app.models.push(Model {
            class: class.name.clone(),
            entity,
            place: class.place.clone(),
            parent,
            ..Model::default()
        });
    }

    fn doubt(&self, table: &str, parent: Option<ModelId>) -> Option<&'static str> {
        match (self.schema.tables.get(table), parent) {
            (_, None) if self.sources.iter().any(|other| other.table == table) => {
                Some("which is read as if no other model shared it")
            }
            (None, None) if !self.schema.tables.is_empty() => Some("which is not in the schema"),
            _ => None,
        }
    }

    fn table_name(&self, program: &Program, class: &Class) -> String {
        let (outer, short) = class.name.rsplit_once("::").unwrap_or(("", &class.name));
        let mut name = underscore(short);
        if !self.config.has_singular_tables {
            name = self.config.pluralize(&name);
        }
        let around = std::iter::successors(Some(outer), |name| Some(name.rsplit_once("::")?.0));
        let mut givers: Vec<_> = around
            .filter_map(|name| program.classes.get(name))
            .collect();
        givers.extend(program.lineage(&class.name));
        let affix = |name| givers.iter().find_map(|giver| setting(giver, name)?.text());
        let prefix = affix("table_name_prefix").unwrap_or(&self.config.table_prefix);
        let suffix = affix("table_name_suffix").unwrap_or(&self.config.table_suffix);
        let usual = format!("{prefix}{name}{suffix}");
        // So is a class inside a model named, or one inside an isolated engine.
        let nested = format!("{}_{name}", underscore(outer).replace('/', "_"));
        let exists = |name| self.schema.tables.contains_key(name);
        let is_in_model = foreign_base(program, outer) == Some(RECORD_BASE);
        if is_in_model || !exists(&usual) && exists(&nested) {
            nested
        } else {
            usual
        }
    }

    fn expand_gems(&mut self) {
        for id in self.app.ids() {
            let expand = |each: Macro| match gems::associations(&each.call.name) {
                Some((model, source)) if self.app.model_of(model).is_some() => {
                    gems::declared(source, &each.place, &each.scope)
                }
                _ => vec![each],
            };
            let macros = std::mem::take(&mut self.sources[id.0].macros);
            self.sources[id.0].macros = macros.into_iter().flat_map(expand).collect();
            if let Some(parent) = self.app.model(id).parent {
                let above = &self.sources[parent.0];
                self.sources[id.0].inherited = above.inherited + above.macros.len();
            }
        }
    }

    /// The model that a class name means to another model, whatever its acronyms.
    pub fn find_model(&self, name: &str, from: ModelId) -> Option<ModelId> {
        let named = |full: &str| {
            let alike = |&id: &ModelId| self.app.model(id).class.eq_ignore_ascii_case(full);
            self.app
                .model_of(full)
                .or_else(|| self.app.ids().find(alike))
        };
        if let Some(absolute) = name.strip_prefix("::") {
            return named(absolute);
        }
        let class = self.app.model(from).class.as_str();
        let mut scopes = std::iter::successors(Some(class), |it| Some(it.rsplit_once("::")?.0));
        scopes
            .find_map(|scope| named(&format!("{scope}::{name}")))
            .or_else(|| named(name))
    }
}
