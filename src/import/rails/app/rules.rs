//! Validations, and the rules that the database enforces.

use std::collections::BTreeSet;

use super::associations::is_belongs_to;
use super::columns::TIMESTAMPS;
use super::reader::{Reader, fresh_name};
use super::schema::Table;
use super::{ColumnKind, Constraint, ModelId, Route, Rule, Validation};
use crate::import::ruby::{Kind, Macro, Node, Place};

impl Rule {
    /// Such as `User.email.unique`, given the last word for presence and for uniqueness.
    pub fn name(&self, entity: &str, [present, unique]: [&str; 2]) -> String {
        match self {
            Self::Present(field) => format!("{entity}.{field}.{present}"),
            Self::Unique { fields, .. } => format!("{entity}.{}.{unique}", fields.join("+")),
        }
    }
}

impl Reader {
    pub fn read_rules(&mut self) {
        let mut requires: Vec<bool> = Vec::new();
        for id in self.app.ids() {
            let parent = self.app.model(id).parent;
            let mut is_required =
                parent.map_or(self.config.requires_belongs_to, |it| requires[it.0]);
            for (_, each) in self.macros(id) {
                let call = &each.call;
                match call.name.as_str() {
                    "belongs_to_required_by_default=" => {
                        is_required = call
                            .arguments
                            .iter()
                            .any(|it| it.literal_truth() == Some(true));
                    }
                    "validates" | "validates!" => {
                        for kind in ["presence", "uniqueness"] {
                            if call.option(kind).is_some() && call.flag(kind) != Some(false) {
                                self.validate(id, kind, &each);
                            }
                        }
                    }
                    "validates_presence_of" => self.validate(id, "presence", &each),
                    "validates_uniqueness_of" => self.validate(id, "uniqueness", &each),
                    _ if is_belongs_to(call) => self.require_key(id, is_required, &each),
                    _ => {}
                }
            }
            requires.push(is_required);
            if let (None, Some(table)) = (parent, self.table(id).cloned()) {
                self.constrain(id, &table);
            }
        }
    }

    fn require_key(&mut self, id: ModelId, by_default: bool, source: &Macro) {
        let call = &source.call;
        let is_required = match (call.option("required"), call.option("optional")) {
            (Some(required), _) => required.literal_truth() == Some(true),
            (None, Some(optional)) => optional.literal_truth() == Some(false),
            (None, None) => by_default,
        };
        if is_required && let Some(field) = call.text_at(0).and_then(|name| self.field(id, name)) {
            self.add_validation(id, Rule::Present(field), &source.place);
        }
    }

    fn validate(&mut self, id: ModelId, kind: &str, source: &Macro) {
        let call = &source.call;
        let option = |key: &str| {
            call.option(kind)
                .and_then(|own| own.get(key))
                .or(call.option(key))
        };
        let is_on = |key: &str| option(key).is_some_and(|it| it.literal_truth() != Some(false));
        let allows_empty = is_on("allow_nil") || is_on("allow_blank");
        let is_partial = is_on("if")
            || is_on("unless")
            || is_on("conditions")
            || is_on("on") && option("on").and_then(Node::text) != Some("save");
        let scope = option("scope").map(|scope| self.app.program.literal(scope, &source.scope));
        let own = call
            .option(kind)
            .filter(|own| own.literal_truth().is_none());
        let is_computed = own.is_some()
            || scope
                .iter()
                .flat_map(Node::descendants)
                .any(|part| part.literal_truth().is_none())
            || call
                .arguments
                .iter()
                .flat_map(Node::parts)
                .any(|it| matches!(it.kind, Kind::Splat(_)));
        if call.names().is_empty() {
            self.skip(&source.place, format!("the {kind} of computed attributes"));
        }
        for name in call.names() {
            let rule = match kind {
                "presence" if allows_empty => continue,
                _ if is_partial || is_computed => None,
                "presence" => self.present(id, name),
                _ => {
                    let mut names = vec![name];
                    names.extend(scope.iter().flat_map(Node::texts));
                    self.unique(id, &names, usize::from(allows_empty))
                }
            };
            match rule {
                Some(rule) => self.add_validation(id, rule, &source.place),
                None => {
                    let when = if is_partial {
                        ", which has a condition"
                    } else {
                        ""
                    };
                    self.skip(&source.place, format!("the {kind} of `{name}`{when}"));
                }
            }
        }
    }

    fn add_validation(&mut self, id: ModelId, rule: Rule, place: &Place) {
        let is_new = self
            .app
            .model(id)
            .validations
            .iter()
            .all(|each| each.rule != rule);
        if is_new && !self.sources[id.0].is_history {
            let validation = Validation {
                place: place.clone(),
                declared_by: id,
                rule,
            };
            self.update(id, |model| model.validations.push(validation.clone()));
        }
    }

    fn constrain(&mut self, id: ModelId, table: &Table) {
        let mut rules = Vec::new();
        for column in &table.columns {
            let name = column.name.as_str();
            let is_filled_in =
                column.default.is_some() || TIMESTAMPS.contains(&name) || name == "type";
            let is_type = self
                .link_in(id, name)
                .is_some_and(|link| link.column != name);
            if column.is_not_null && !is_filled_in && !is_type && !self.sources[id.0].is_history {
                rules.extend(self.present(id, name).map(|rule| (rule, &column.place)));
            }
        }
        for index in &table.unique_indexes {
            if table
                .key
                .as_ref()
                .is_some_and(|key| index.columns.contains(key))
            {
                continue;
            }
            let names: Vec<&str> = index.columns.iter().map(String::as_str).collect();
            let exempt = if index.counts_nulls { 0 } else { names.len() };
            // The spec takes NULL for false, and the index doesn't.
            let has_third_value = |name: &&str| {
                table
                    .column(name)
                    .is_some_and(|it| it.is_boolean && !it.is_not_null)
            };
            let is_plain = !index.is_partial && !names.iter().any(has_third_value);
            match is_plain.then(|| self.unique(id, &names, exempt)).flatten() {
                Some(rule) => rules.push((rule, &index.place)),
                None => self.skip(&index.place, format!("the unique index `{}`", index.name)),
            }
        }
        let (mut names, mut constraints) = (BTreeSet::new(), Vec::<Constraint>::new());
        for (rule, place) in rules {
            if constraints.iter().all(|each| each.rule != rule) {
                let name = rule.name(&self.app.model(id).entity, ["not_null", "unique_index"]);
                let name = fresh_name(&mut names, [name]);
                constraints.push(Constraint {
                    name,
                    place: place.clone(),
                    rule,
                });
            }
        }
        self.update(id, |model| model.constraints.clone_from(&constraints));
    }

    fn present(&mut self, id: ModelId, name: &str) -> Option<Rule> {
        let field = self.field(id, name)?;
        (!self.is_boolean(id, &field)).then_some(Rule::Present(field))
    }

    /// An empty value in one of the first `exempt` names lifts the rule.
    fn unique(&mut self, id: ModelId, names: &[&str], exempt: usize) -> Option<Rule> {
        // A link stands for its key and its type together, and so says less than its type alone.
        for &name in names {
            let is_sti = name == "type" && self.family(self.app.root(id)).len() > 1;
            let lacks_key = self.link_in(id, name).is_some_and(|link| {
                !names.contains(&&*link.column) && !names.contains(&&*link.field)
            });
            if is_sti || lacks_key {
                return None;
            }
        }
        let (mut fields, mut exempt_if_empty) = (Vec::new(), Vec::new());
        for (position, name) in names.iter().enumerate() {
            let field = self.field(id, name)?;
            if !fields.contains(&field) {
                if position < exempt && !self.is_boolean(id, &field) {
                    exempt_if_empty.push(field.clone());
                }
                fields.push(field);
            }
        }
        Some(Rule::Unique {
            fields,
            exempt_if_empty,
        })
    }

    fn is_boolean(&self, id: ModelId, field: &str) -> bool {
        let column = self.app.model(id).column(field);
        column.is_some_and(|column| column.kind == Some(ColumnKind::Bool))
    }

    /// The field for a `belongs_to` or a column, which the spec has from now on.
    fn field(&mut self, id: ModelId, name: &str) -> Option<String> {
        if let Some(association) = self.app.model(id).association(name) {
            return match association.route {
                Route::Forward(link) if !association.is_collection => {
                    Some(self.app.link(link).field.clone())
                }
                _ => None,
            };
        }
        if let Some(link) = self.link_in(id, name) {
            return Some(link.field.clone());
        }
        let mut column = self.column(id, name)?;
        column.kind.get_or_insert(ColumnKind::Value);
        self.set_column(id, &column);
        Some(column.name)
    }
}
