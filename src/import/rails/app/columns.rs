//! Plain columns, booleans and enums.

use std::collections::BTreeSet;

use super::reader::{Reader, fresh_name, word};
use super::{Column, ColumnKind, EnumValue, Initial, Link, ModelId};
use crate::import::ruby::{Kind, Macro, Node};
use crate::syntax::is_reserved;

pub const TIMESTAMPS: [&str; 4] = ["created_at", "updated_at", "created_on", "updated_on"];

/// An enum's label, and what the database holds for it.
type Member = (String, Kind);

impl Reader {
    pub fn read_columns(&mut self) {
        for id in self.app.ids() {
            if let Some(table) = self
                .table(id)
                .filter(|_| self.app.model(id).parent.is_none())
            {
                let plain = table.columns.iter().filter(|column| {
                    table.key.as_ref() != Some(&column.name)
                        && self.link_in(id, &column.name).is_none()
                });
                let columns = plain.map(|column| {
                    let default = column.default.as_ref();
                    let is_filled = match column.is_boolean {
                        true => default.and_then(Node::literal_truth) == Some(true),
                        false => default.is_some() || TIMESTAMPS.contains(&&*column.name),
                    };
                    Column {
                        name: column.name.clone(),
                        kind: (column.is_boolean && word(&column.name) == column.name)
                            .then_some(ColumnKind::Bool),
                        initial: if is_filled {
                            Initial::Filled
                        } else {
                            Initial::Empty
                        },
                    }
                });
                let columns: Vec<_> = columns.collect();
                self.update(id, |model| model.columns.clone_from(&columns));
            }
            for (_, each) in self.macros(id) {
                match each.call.name.as_str() {
                    "enum" => self.read_enums(id, &each),
                    "attribute" => self.read_default(id, &each),
                    _ => {}
                }
            }
        }
    }

    /// The link that a column is the key or the type of.
    pub fn link_in(&self, id: ModelId, column: &str) -> Option<&Link> {
        let mut links = self
            .app
            .model(id)
            .links
            .iter()
            .map(|&link| self.app.link(link));
        links.find(|link| link.column == column || link.type_column.as_deref() == Some(column))
    }

    /// A column that the spec can name. Where the schema doesn't tell, a mention makes one.
    pub fn column(&self, id: ModelId, name: &str) -> Option<Column> {
        let model = self.app.model(id);
        let is_field = model
            .links
            .iter()
            .any(|&link| self.app.link(link).field == name);
        if word(name) != name || name == "id" || is_field || self.link_in(id, name).is_some() {
            return None;
        }
        let program = &self.app.program;
        let is_accessor = |each: &Macro| {
            each.call.name.starts_with("attr_accessor") && each.call.names().contains(&name)
        };
        let may_exist = self.table(id).is_none()
            && model.association(name).is_none()
            && program.methods(&model.class, name).is_empty()
            && !program.macros(&model.class).any(is_accessor);
        let new = || Column {
            name: name.to_owned(),
            kind: None,
            initial: Initial::Empty,
        };
        model.column(name).cloned().or_else(|| may_exist.then(new))
    }

    /// Adds or replaces a column, for all who share the table.
    pub fn set_column(&mut self, id: ModelId, column: &Column) {
        self.update(self.app.root(id), |model| {
            match model
                .columns
                .iter_mut()
                .find(|each| each.name == column.name)
            {
                Some(known) => known.clone_from(column),
                None => model.columns.push(column.clone()),
            }
        });
    }

    /// `attribute :name, default: …`
    fn read_default(&mut self, id: ModelId, source: &Macro) {
        let column = source
            .call
            .text_at(0)
            .and_then(|name| self.app.model(id).column(name));
        let (Some(mut column), Some(default)) = (column.cloned(), source.call.option("default"))
        else {
            return;
        };
        column.initial = match (&column.kind, &default.kind) {
            (_, Kind::Nil | Kind::Bool(false)) => Initial::Empty,
            (Some(ColumnKind::Enum(values)), _) => {
                let value = values
                    .iter()
                    .find(|value| default.text() == Some(&value.label));
                value.map_or(column.initial, |value| Initial::Enum(value.name.clone()))
            }
            _ => Initial::Filled,
        };
        self.set_column(id, &column);
    }

    fn read_enums(&mut self, id: ModelId, source: &Macro) {
        let call = &source.call;
        let enums: Vec<(&Node, &Node)> = match &call.arguments[..] {
            [
                Node {
                    kind: Kind::Hash(pairs),
                    ..
                },
            ] => (pairs.iter())
                .filter(|(name, _)| !name.text().is_some_and(|name| name.starts_with('_')))
                .map(|(name, values)| (name, values))
                .collect(),
            [name, values, ..] => vec![(name, values)],
            _ => return self.skip(&source.place, "an enum with no values"),
        };
        for (name, values) in enums {
            match name
                .text()
                .and_then(|name| self.enum_column(id, name, values, source))
            {
                Some(column) => self.set_column(id, &column),
                None => self.skip(
                    &source.place,
                    format!("the enum `{}`", name.text().unwrap_or("?")),
                ),
            }
        }
    }

    fn enum_column(&self, id: ModelId, name: &str, values: &Node, by: &Macro) -> Option<Column> {
        let mut column = self.column(id, name)?;
        let option = |key: &str| {
            by.call
                .option(key)
                .or_else(|| by.call.option(&format!("_{key}")))
        };
        let mut members = self.members(values, &by.scope)?;
        if by.call.arguments.len() == 2 && matches!(values.kind, Kind::Hash(_)) {
            let options = [
                "prefix",
                "suffix",
                "default",
                "scopes",
                "validate",
                "instance_methods",
            ];
            members.retain(|(label, _)| !options.contains(&label.as_str()));
        }
        let affix = |key| match &option(key)?.kind {
            Kind::Bool(true) => Some(name),
            Kind::Text(text) => Some(text.as_str()),
            _ => None,
        };
        // Subclasses that share a column share its values.
        let mut all = match column.kind {
            Some(ColumnKind::Enum(known)) => known,
            _ => Vec::new(),
        };
        let mut taken: BTreeSet<_> = all.iter().map(|value| value.name.clone()).collect();
        taken.extend(self.app.models.iter().map(|model| model.entity.clone()));
        let stored = self
            .table(id)
            .and_then(|table| table.column(name)?.default.as_ref());
        column.initial = Initial::Empty;
        for (label, held) in members {
            let plain = word(&label);
            let longer = format!("{name}_{}", plain.trim_start_matches('_'));
            let is_usable = !is_reserved(&plain) && !plain.starts_with('_');
            let known = all.iter().find(|value| value.label == label).cloned();
            let value = known.unwrap_or_else(|| {
                let stem = label.replace(|c: char| !c.is_alphanumeric(), "_");
                let parts = [affix("prefix"), Some(&stem), affix("suffix")];
                let value = EnumValue {
                    label: label.clone(),
                    method: parts.into_iter().flatten().collect::<Vec<_>>().join("_"),
                    name: fresh_name(
                        &mut taken,
                        is_usable.then_some(plain).into_iter().chain([longer]),
                    ),
                };
                all.push(value.clone());
                value
            });
            let is_initial = match option("default") {
                Some(default) => default.text() == Some(&label),
                None => stored.is_some_and(|stored| is_same(&stored.kind, &held)),
            };
            if is_initial {
                column.initial = Initial::Enum(value.name);
            }
        }
        column.kind = Some(ColumnKind::Enum(Some(all).filter(|all| !all.is_empty())?));
        Some(column)
    }

    fn members(&self, values: &Node, scope: &str) -> Option<Vec<Member>> {
        let labels = |list: &Node| -> Option<Vec<String>> {
            let Kind::Array(items) = self.app.program.literal(list, scope).kind else {
                return None;
            };
            items
                .iter()
                .map(|item| Some(item.text()?.to_owned()))
                .collect()
        };
        match &self.app.program.literal(values, scope).kind {
            Kind::Hash(pairs) => (pairs.iter())
                .map(|(label, held)| {
                    Some((
                        label.text()?.to_owned(),
                        self.app.program.literal(held, scope).kind,
                    ))
                })
                .collect(),
            Kind::Call(call) if matches!(&*call.name, "index_by" | "index_with") => {
                let labels = labels(call.receiver.as_ref()?)?.into_iter();
                Some(
                    labels
                        .map(|label| (label.clone(), Kind::Text(label)))
                        .collect(),
                )
            }
            _ => Some(
                labels(values)?
                    .into_iter()
                    .zip((0..).map(Kind::Int))
                    .collect(),
            ),
        }
    }
}

fn is_same(left: &Kind, right: &Kind) -> bool {
    match (left, right) {
        (Kind::Int(left), Kind::Int(right)) => left == right,
        (Kind::Text(left), Kind::Text(right)) => left == right,
        (Kind::Bool(left), Kind::Bool(right)) => left == right,
        _ => false,
    }
}
