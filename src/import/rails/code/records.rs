//! The methods that Rails gives to a record.

use super::attributes::Attribute;
use super::branch::Test;
use super::saving::Checks;
use super::state::{Id, Instance};
use super::translator::Translator;
use super::value::{Arguments, Value};
use crate::import::rails::app::{ColumnKind, Model, ModelId};
use crate::import::ruby::{Kind, Node};
use crate::import::spec::{Expr, Op, StmtKind};

impl Translator<'_> {
    /// Calls a method on a record that is of one of several models.
    pub fn by_model(
        &mut self,
        id: Id,
        models: &[ModelId],
        name: &str,
        arguments: &Arguments,
    ) -> Value {
        let (instance, Some((&model, others))) = (self.state.instance(id), models.split_first())
        else {
            return Value::Nil;
        };
        if !instance.pending.is_empty() && self.shared.writers.is_writer(name) {
            return self.gap(format!("`{name}` on a changed record of an unknown class"));
        }
        let row = instance
            .row
            .clone()
            .op(Op::Intersection, self.table(&[model]));
        let row = self.freeze(&self.hint(&[model]), row);
        let send = |this: &mut Self| {
            let narrowed = this.allocate(Instance::new(vec![model], row.clone(), Expr::Bool(true)));
            let value = this.send(&Value::Record(narrowed), name, arguments);
            if name.ends_with('=') && !this.state.instance(narrowed).pending.is_empty() {
                this.gap(format!("`{name}` on a record of an unknown class"));
            }
            value
        };
        if others.is_empty() {
            return send(self);
        }
        let is_it = self.freeze("is_a", row.clone().some());
        self.branch(Test::Holds(is_it), send, |this| {
            this.by_model(id, others, name, arguments)
        })
    }

    pub fn record_method(&mut self, id: Id, name: &str, arguments: &Arguments) -> Option<Value> {
        let (record, instance, first) =
            (Value::Record(id), self.state.instance(id), arguments.at(0));
        let raises = name.ends_with('!');
        let pair = || {
            Value::Hash(vec![(
                first.text().unwrap_or_default().to_owned(),
                first.text().map_or(Value::Unknown, |_| arguments.at(1)),
            )])
        };
        Some(match name {
            "id" | "to_param" => self.key_of(&record),
            "class" => Value::Class(self.app.model(*instance.models.first()?).class.clone()),
            "clone" => record,
            "errors" => Value::Errors,
            "new_record?" => Value::Truth(instance.is_new.clone()),
            "persisted?" => Value::Truth(self.freeze("persisted", instance.row.clone().some())),
            "reload" | "lock!" => {
                let instance = self.state.edit(id);
                instance.pending.clear();
                instance.cached.clear();
                record
            }
            "transaction" | "with_lock" => self.transaction(arguments),
            "valid?" | "validate" => self.is_valid(id),
            "invalid?" => {
                let valid = self.is_valid(id);
                self.test(&valid).negated().value()
            }
            "save" | "save!" => {
                let skips = first == Value::bool(false)
                    || first.get("validate") == Some(&Value::bool(false));
                self.save(
                    id,
                    if skips {
                        Checks::Callbacks
                    } else {
                        Checks::All
                    },
                    raises,
                )
            }
            "attributes=" | "assign_attributes" => {
                self.assign_all(id, first, false);
                Value::Nil
            }
            "update" | "update!" | "update_attributes" | "update_attributes!" => {
                self.assign_all(id, first, false);
                self.save(id, Checks::All, raises)
            }
            "update_attribute" | "update_attribute!" => {
                self.assign_all(id, pair(), false);
                self.save(id, Checks::Callbacks, raises)
            }
            "update_column" => self.update_columns(id, pair()),
            "update_columns" => self.update_columns(id, first),
            "touch" | "increment!" | "decrement!" => {
                let columns = arguments.values.iter().filter_map(Value::text);
                self.update_columns(
                    id,
                    Value::Hash(
                        columns
                            .map(|name| (name.to_owned(), Value::Present))
                            .collect(),
                    ),
                )
            }
            "toggle" | "toggle!" => {
                let held = self.read_field(id, first.text()?);
                let opposite = self.test(&held).negated().value();
                self.assign_field(id, first.text()?, opposite);
                if raises {
                    self.save(id, Checks::Callbacks, false)
                } else {
                    record
                }
            }
            "destroy" | "destroy!" => self.destroy_record(id, raises),
            "delete" => {
                self.remember(id);
                if !instance.row.is_none() {
                    self.write(&instance.models, StmtKind::Delete(instance.row.clone()));
                }
                record
            }
            "dup" => {
                let all = self.all_rows(*instance.models.first()?, false);
                let fields = self.fields(all.models[0]).into_iter();
                let copied = fields
                    .map(|field| (field.to_owned(), self.read_field(id, field)))
                    .collect();
                self.build(&all, &Arguments::of([Value::Hash(copied)]))
            }
            "[]" | "read_attribute" => self.attribute_method(id, first.text()?, arguments)?,
            "[]=" | "write_attribute" => {
                self.assign_all(id, pair(), true);
                arguments.at(1)
            }
            _ => {
                let model = self.app.model(*instance.models.first()?);
                return (self.association_method(id, model, name, arguments))
                    .or_else(|| self.attribute_method(id, name, arguments))
                    .or_else(|| self.enum_method(id, model, name))
                    .or_else(|| self.state_event(id, model, name))
                    .or_else(|| self.history(model, name));
            }
        })
    }

    fn attribute_method(&mut self, id: Id, name: &str, arguments: &Arguments) -> Option<Value> {
        let stem = name.trim_end_matches(['=', '?']);
        let attribute = self.attribute(id, stem)?;
        if name.ends_with('=') {
            self.assign_field(id, stem, arguments.at(0));
            return Some(arguments.at(0));
        }
        let value = self.read_field(id, stem);
        Some(match attribute {
            _ if name.ends_with('?') => self.send(&value, "present?", &Arguments::default()),
            Attribute::Link(_) => self.key_of(&value),
            _ => value,
        })
    }

    /// `published?` and `published!`.
    fn enum_method(&mut self, id: Id, model: &Model, name: &str) -> Option<Value> {
        let (column, label) = enum_label(model, name.strip_suffix(['?', '!'])?)?;
        if name.ends_with('!') {
            self.assign_field(id, column, label);
            return Some(self.save(id, Checks::All, true));
        }
        let held = self.read_field(id, column);
        Some(self.send(&held, "==", &Arguments::of([label])))
    }

    /// An event of the `aasm` gem, which moves a column to another state, and with `!` saves.
    fn state_event(&mut self, id: Id, model: &Model, name: &str) -> Option<Value> {
        let mut macros = self.app.program.macros(&model.class);
        let machine = &macros.find(|each| each.call.name == "aasm")?.call;
        let states = machine.block.as_ref()?;
        if !declares_event(states, name.trim_end_matches('!')) {
            return None;
        }
        if self.shared.writers.may_write(states) || self.names_a_writer(states) {
            self.gap(format!("the callbacks of the event `{name}`"));
        }
        let column = machine
            .option("column")
            .and_then(Node::text)
            .unwrap_or("aasm_state");
        self.assign_field(id, column, Value::Present);
        Some(if name.ends_with('!') {
            self.save(id, Checks::All, false)
        } else {
            Value::Unknown
        })
    }

    /// The rows that the `paper_trail` gem keeps. No rule ties them to their record.
    fn history(&mut self, model: &Model, name: &str) -> Option<Value> {
        let mut macros = self.app.program.macros(&model.class);
        let is_kept = name == "versions" && macros.any(|each| each.call.name == "has_paper_trail");
        let version = self.app.model_of("Version").filter(|_| is_kept)?;
        Some(Value::Rows(self.all_rows(version, false).subset()))
    }

    /// Whether some keyword argument names a method that may write.
    fn names_a_writer(&self, node: &Node) -> bool {
        let named = matches!(&node.kind, Kind::Hash(pairs) if pairs.iter().flat_map(|(_, value)| value.texts()).any(|name| self.shared.writers.is_writer(name)));
        named
            || node
                .parts()
                .into_iter()
                .any(|part| self.names_a_writer(part))
    }

    /// A record keeps its attributes when its row goes.
    pub fn remember(&mut self, id: Id) {
        if let [model] = self.state.instance(id).models[..] {
            for field in self.fields(model) {
                let value = self.read_field(id, field);
                self.state.edit(id).cached.insert(field.to_owned(), value);
            }
        }
    }
}

/// The column and the value that one of an enum's methods is about.
pub fn enum_label<'m>(model: &'m Model, method: &str) -> Option<(&'m str, Value)> {
    model.columns.iter().find_map(|column| {
        let Some(ColumnKind::Enum(values)) = &column.kind else {
            return None;
        };
        let value = values.iter().find(|value| value.method == method)?;
        Some((column.name.as_str(), Value::Text(value.label.clone())))
    })
}

fn declares_event(node: &Node, event: &str) -> bool {
    matches!(&node.kind, Kind::Call(call) if call.name == "event" && call.names().contains(&event))
        || node
            .parts()
            .into_iter()
            .any(|part| declares_event(part, event))
}
