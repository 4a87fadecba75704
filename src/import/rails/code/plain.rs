//! Methods of Ruby's own values, as far as they can lead to a record.

use super::branch::Test;
use super::translator::Translator;
use super::value::{Arguments, REST, Value};
use crate::import::rails::inflect;
use crate::import::spec::{Expr, Op};

/// Methods that pass each member to their block.
pub const ITERATORS: [&str; 22] = [
    "each",
    "find_each",
    "each_with_index",
    "each_with_object",
    "reverse_each",
    "each_pair",
    "each_value",
    "each_key",
    "map",
    "collect",
    "flat_map",
    "filter_map",
    "select",
    "filter",
    "reject",
    "sort_by",
    "group_by",
    "sum",
    "any?",
    "all?",
    "none?",
    "detect",
];

impl Translator<'_> {
    /// What every object has, nil included.
    pub fn universal(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let first = arguments.at(0);
        Some(match name {
            "!" => self.test(receiver).negated().value(),
            "nil?" if !matches!(receiver, Value::Truth(_)) => self.test(receiver).negated().value(),
            "present?" => self.is_present(receiver),
            "blank?" => {
                let present = self.is_present(receiver);
                self.send(&present, "!", &Arguments::default())
            }
            "presence" if matches!(receiver, Value::Record(_) | Value::Nil | Value::Param(_)) => {
                receiver.clone()
            }
            "==" | "eql?" | "equal?" => self.equal(receiver, &first).value(),
            "!=" => self.equal(receiver, &first).negated().value(),
            "===" if matches!(receiver, Value::Class(_)) => self.is_a(&first, receiver).value(),
            "===" => self.equal(receiver, &first).value(),
            "is_a?" | "kind_of?" => self.is_a(receiver, &first).value(),
            "send" | "public_send" | "__send__" => match first.text() {
                Some(method) => self.send(receiver, method, &arguments.rest()),
                None if matches!(
                    receiver,
                    Value::Text(_) | Value::Int(_) | Value::Present | Value::Param(_)
                ) =>
                {
                    Value::Unknown
                }
                // A scope, as a rule.
                None if let (Value::Rows(rows), [_]) = (receiver, &*arguments.values) => {
                    Value::Rows(rows.clone().subset())
                }
                None => self.gap("a call of a method whose name is not known"),
            },
            "try" | "try!" if first.text().is_some() => {
                let test = self.test(receiver);
                self.when(test, |this| this.send(receiver, "send", arguments))
            }
            "tap" | "then" | "yield_self" => {
                let result = self.call_block(arguments.block.as_ref()?, vec![receiver.clone()]);
                if name == "tap" {
                    receiver.clone()
                } else {
                    result
                }
            }
            "freeze" | "itself" => receiver.clone(),
            "raise" | "fail" | "throw" if *receiver == self.frame.receiver => self.raise(),
            "block_given?" => Value::bool(self.frame.arguments.block.is_some()),
            "instance_variable_get" => first
                .text()
                .map_or(Value::Unknown, |ivar| self.ivar(receiver, ivar)),
            "instance_variable_set" => {
                self.set_ivar(receiver, first.text()?, arguments.at(1));
                arguments.at(1)
            }
            _ => return None,
        })
    }

    fn is_present(&mut self, value: &Value) -> Value {
        match value {
            Value::Rows(rows) | Value::Keys(rows) => self.has_rows(rows),
            Value::Text(text) => Value::bool(!text.trim().is_empty()),
            Value::Array(items) => Value::bool(!items.is_empty()),
            Value::Param(path) => Value::Param(format!("{path}?")),
            Value::Present | Value::Hash(_) | Value::Permitted(_) => Value::Unknown,
            other => self.test(other).value(),
        }
    }

    fn equal(&mut self, a: &Value, b: &Value) -> Test {
        let condition = match (a, b) {
            (Value::Truth(_), Value::Nil) | (Value::Nil, Value::Truth(_)) => return Test::UNKNOWN,
            (other, Value::Nil) | (Value::Nil, other) => return self.test(other).negated(),
            (Value::Text(_), Value::Text(_))
            | (Value::Int(_), Value::Int(_))
            | (Value::Class(_), Value::Class(_)) => Expr::Bool(a == b),
            (Value::Truth(truth), Value::Truth(Expr::Bool(is))) => {
                if *is {
                    truth.clone()
                } else {
                    truth.clone().negated()
                }
            }
            (Value::Count(any), Value::Int(0)) => any.clone().negated(),
            (Value::Param(_), _) | (_, Value::Param(_)) => return Test::Either(None),
            (Value::Record(_), Value::Record(_)) => {
                let [a, b] = [a, b].map(|record| self.key_of(record));
                return self.equal(&a, &b);
            }
            (Value::Key(of_a, a), Value::Key(of_b, b))
                if self.narrow(a.clone(), of_a, of_b).is_some() =>
            {
                a.clone().op(Op::Equal, b.clone())
            }
            (Value::Scalar(kind, a), Value::Scalar(other, b)) if kind == other => {
                a.clone().op(Op::Equal, b.clone())
            }
            (Value::Scalar(kind, held), text @ Value::Text(_))
            | (text @ Value::Text(_), Value::Scalar(kind, held)) => {
                held.clone().op(Op::Equal, self.scalar("text", kind, text))
            }
            _ => return Test::UNKNOWN,
        };
        Test::Holds(self.freeze("same", condition))
    }

    fn is_a(&mut self, value: &Value, class: &Value) -> Test {
        let Value::Class(class) = class else {
            return Test::UNKNOWN;
        };
        Test::Holds(match (value, self.app.model_of(class)) {
            (Value::Record(id), Some(model)) => {
                let instance = self.state.instance(*id);
                match self.narrow(instance.row.clone(), &instance.models, &[model]) {
                    Some((_, models)) if models == instance.models => instance.exists.clone(),
                    Some((row, _)) => self.freeze("is_a", row.some()),
                    None => Expr::Bool(false),
                }
            }
            (Value::Unknown, _) | (_, None) => return Test::UNKNOWN,
            _ => Expr::Bool(false),
        })
    }

    pub fn plain(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        let is_iteration = ITERATORS.contains(&name)
            && matches!(
                receiver,
                Value::Array(_) | Value::Keys(_) | Value::Param(_) | Value::Nil
            );
        if let Some(block) = arguments.block.as_ref().filter(|_| is_iteration) {
            self.for_each(receiver, &|this, item| {
                drop(this.call_block(block, vec![item]))
            });
            return Some(Value::Unknown);
        }
        Some(match (receiver, name) {
            (Value::Object(class, _), "class") => Value::Class(class.clone()),
            (Value::Object(..) | Value::Record(_), "initialize") => Value::Nil,
            (Value::Count(any), "zero?") => Value::Truth(any.clone().negated()),
            (Value::Count(any), _)
                if name == "positive?" || name == ">" && first == Value::Int(0) =>
            {
                Value::Truth(any.clone())
            }
            (Value::Class(class), "name" | "to_s") => Value::Text(class.clone()),
            (Value::Block(_), "call" | "[]" | "yield") => {
                self.call_block(receiver, arguments.values.clone())
            }
            (Value::Format, _) => {
                let block = arguments.block.as_ref()?;
                self.when(Test::Either(None), |this| {
                    this.call_block(block, Vec::new())
                })
            }
            (Value::Errors, "add") => {
                self.state.is_dead |= self.context.is_validating;
                Value::Present
            }
            (Value::Errors, _) if !name.ends_with('?') => Value::Present,
            (Value::Text(text), "constantize" | "safe_constantize") => {
                Value::Class(self.app.program.resolve(text, "")?.name.clone())
            }
            (Value::Text(text), "+") => first
                .text()
                .map_or(Value::Present, |more| Value::Text(format!("{text}{more}"))),
            (Value::Text(text), _) => Value::Text(reword(text, name)?),
            (Value::Param(_) | Value::Permitted(_), "permit" | "expect") => {
                permitted(name, &arguments.values)
            }
            (Value::Param(path), "[]" | "require" | "fetch" | "dig" | "delete") => {
                let keys: Option<Vec<_>> =
                    arguments.values.iter().take(1).map(Value::text).collect();
                keys.map_or(Value::Unknown, |keys| {
                    Value::Param(format!("{path}/{}", keys.concat()))
                })
            }
            (Value::Permitted(_), "[]" | "fetch" | "delete") => {
                Value::Param(format!("/{}", first.text()?))
            }
            (Value::Param(_), "to_s" | "to_i") => Value::Present,
            (Value::Param(path), _) if arguments.block.is_none() && name != "constantize" => {
                Value::Param(format!("{path}.{name}"))
            }
            (Value::Hash(_) | Value::Permitted(_), "merge") => {
                Value::Hash([receiver.clone().into_pairs(), first.into_pairs()].concat())
            }
            (
                Value::Hash(_) | Value::Permitted(_),
                "to_h"
                | "dup"
                | "clone"
                | "symbolize_keys"
                | "stringify_keys"
                | "with_indifferent_access",
            ) => receiver.clone(),
            (Value::Permitted(keys), "except" | "slice") => {
                let is_named =
                    |key: &&String| arguments.values.contains(&Value::Text((*key).clone()));
                Value::Permitted(
                    keys.iter()
                        .filter(|key| is_named(key) == (name == "slice"))
                        .cloned()
                        .collect(),
                )
            }
            (Value::Hash(_), "[]" | "fetch" | "delete") => {
                match (receiver.get(first.text()?), receiver.get(REST)) {
                    (Some(value), _) => value.clone(),
                    (None, None) if name != "fetch" => Value::Nil,
                    (None, _) => Value::Unknown,
                }
            }
            (Value::Array(items), "first" | "last") if arguments.values.is_empty() => {
                let end = if name == "first" {
                    items.first()
                } else {
                    items.last()
                };
                end.cloned().unwrap_or(Value::Nil)
            }
            (Value::Array(_) | Value::Keys(_), "to_a" | "uniq" | "sort" | "reverse" | "dup") => {
                receiver.clone()
            }
            (Value::Key(..), "to_i" | "to_s") | (Value::Scalar(..), "dup") => receiver.clone(),
            (_, "to_s" | "to_i" | "to_f" | "inspect" | "to_json") => Value::Present,
            _ => return None,
        })
    }
}

/// `expect(user: [:name])` lists its keys one level down.
fn permitted(method: &str, filters: &[Value]) -> Value {
    let mut keys = Vec::new();
    let mut pending: Vec<(&Value, bool)> = filters
        .iter()
        .map(|filter| (filter, method == "expect"))
        .collect();
    while let Some((filter, is_outer)) = pending.pop() {
        match filter {
            Value::Text(key) if is_outer => return Value::Param(format!("/{key}")),
            Value::Text(key) => keys.push(key.clone()),
            Value::Array(items) => pending.extend(items.iter().map(|item| (item, is_outer))),
            Value::Hash(pairs) if is_outer => {
                pending.extend(pairs.iter().map(|(_, inner)| (inner, false)))
            }
            Value::Hash(pairs) => keys.extend(pairs.iter().map(|(key, _)| key.clone())),
            _ => return Value::Param(String::new()),
        }
    }
    keys.reverse();
    Value::Permitted(keys)
}

fn reword(text: &str, method: &str) -> Option<String> {
    Some(match method {
        "to_s" | "to_sym" | "dup" => text.to_owned(),
        "downcase" => text.to_lowercase(),
        "singularize" => inflect::singularize(text),
        "pluralize" => inflect::pluralize(text),
        "underscore" => inflect::underscore(text),
        "camelize" => inflect::camelize(text),
        "classify" => inflect::camelize(&inflect::singularize(text)),
        "tableize" => inflect::pluralize(&inflect::underscore(text)),
        _ => return None,
    })
}
