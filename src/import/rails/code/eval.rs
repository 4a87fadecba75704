//! Ruby's own constructs.

use std::rc::Rc;

use super::branch::Test;
use super::state::{Id, Slot, WHOLE_ACTION};
use super::translator::Translator;
use super::value::{Arguments, Closure, REST, Value};
use crate::import::ruby::{Call, Kind, Node};
use crate::import::spec::{Expr, StmtKind};

const DEEPEST_CONSTANT: usize = 4;

impl Translator<'_> {
    pub fn eval(&mut self, node: &Node) -> Value {
        if self.state.is_dead {
            return Value::Nil;
        }
        self.place = node.place.clone();
        let Some(fuel) = self.fuel.checked_sub(1) else {
            return match self.shared.writers.may_write(node) {
                true => self.gap("code past the limit on an action's size"),
                false => Value::Unknown,
            };
        };
        self.fuel = fuel;
        match &node.kind {
            Kind::Nil => Value::Nil,
            Kind::Bool(truth) => Value::bool(*truth),
            Kind::SelfRef => self.frame.receiver.clone(),
            Kind::Int(number) => Value::Int(*number),
            Kind::Text(text) => Value::Text(text.clone()),
            Kind::Interpolated(parts) => {
                let parts = self.eval_all(parts);
                let texts: Option<String> = parts.iter().map(Value::text).collect();
                texts.map_or(Value::Present, Value::Text)
            }
            Kind::Array(items) => Value::Array(self.eval_all(items)),
            Kind::Hash(pairs) => self.hash(pairs),
            Kind::Splat(inner) => self.eval(inner),
            Kind::Constant(name) => self.constant(name),
            Kind::Local(name) => {
                let slot = Slot::Local(self.frame.home, name.clone());
                self.state
                    .slots
                    .get(&slot)
                    .cloned()
                    .unwrap_or(Value::Unknown)
            }
            Kind::Ivar(name) => self.ivar(&self.frame.receiver.clone(), name),
            Kind::Assign(target, value) => {
                self.note_sql(target, value);
                let value = self.eval(value);
                self.assign(target, value.clone());
                value
            }
            Kind::Call(call) => self.call(node, call),
            Kind::Lambda(routine) => Value::Block(Closure {
                routine: Rc::clone(routine),
                frame: Rc::clone(&self.frame),
            }),
            Kind::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let test = self.condition(condition);
                self.place = node.place.clone();
                self.unless_exited(|this| {
                    this.branch(test, |this| this.eval(then), |this| this.eval(otherwise))
                })
            }
            Kind::And(parts) => self.short_circuit(parts, true),
            Kind::Or(parts) => self.short_circuit(parts, false),
            Kind::Sequence(nodes) => self.sequence(nodes),
            Kind::Repeat(parts) => {
                self.breakable(|this| {
                    this.for_each(&Value::Unknown, &|this, _| drop(this.sequence(&**parts)))
                });
                Value::Nil
            }
            Kind::Return(value) => self.leave(self.frame.home, value),
            Kind::Next(value) => self.leave(self.frame.id, value),
            Kind::Break => self.exit(BREAK, Value::Nil),
            Kind::Yield(values) => {
                let values = self.eval_all(values);
                match self.frame.arguments.block.clone() {
                    Some(block) => self.call_block(&block, values),
                    None => Value::Unknown,
                }
            }
            Kind::Super(values) => {
                let mut arguments = self.frame.arguments.clone();
                if let Some(values) = values {
                    arguments.values = self.eval_all(values);
                }
                self.call_super(&arguments)
            }
            Kind::Original(name) => {
                let frame = Rc::clone(&self.frame);
                let mut methods = self.methods_of(&frame.receiver, name);
                methods.retain(|method| method.scope != frame.scope);
                self.invoke(&frame.receiver, name, &methods, &frame.arguments)
            }
            Kind::Rescue(body, handlers) => self.rescue(body, handlers),
            Kind::Other(parts) => {
                self.eval_all(parts);
                Value::Unknown
            }
            Kind::Def(..)
            | Kind::Class { .. }
            | Kind::Module(..)
            | Kind::Singleton(_)
            | Kind::Alias(..) => Value::Nil,
        }
    }

    fn eval_all(&mut self, nodes: &[Node]) -> Vec<Value> {
        let values = nodes
            .iter()
            .flat_map(|node| match (self.eval(node), &node.kind) {
                (Value::Array(items), Kind::Splat(_)) => items,
                (value, _) => vec![value],
            });
        values.collect()
    }

    fn sequence(&mut self, nodes: &[Node]) -> Value {
        let mut value = Value::Nil;
        for (index, node) in nodes.iter().enumerate() {
            if !self.exits().is_empty() {
                return self.unless_exited(|this| this.sequence(&nodes[index..]));
            }
            value = self.eval(node);
        }
        value
    }

    fn leave(&mut self, frame: Id, value: &Node) -> Value {
        let value = self.eval(value);
        self.unless_exited(|this| this.exit(frame, value))
    }

    /// Runs code that `break` can leave.
    pub fn breakable<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let result = run(self);
        self.state.slots.remove(&Slot::Exited(BREAK));
        result
    }

    fn hash(&mut self, pairs: &[(Node, Node)]) -> Value {
        let pairs = pairs
            .iter()
            .flat_map(|(key, value)| match (self.eval(key), &key.kind) {
                (merged, Kind::Splat(_)) => merged.into_pairs(),
                (Value::Text(key), _) => vec![(key, self.eval(value))],
                _ => {
                    self.eval(value);
                    vec![(REST.to_owned(), Value::Unknown)]
                }
            });
        Value::Hash(pairs.collect())
    }

    fn constant(&mut self, name: &str) -> Value {
        let (program, scope) = (&self.app.program, &self.frame.scope);
        if let Some(class) = program.resolve(name, scope) {
            return Value::Class(class.name.clone());
        }
        match program.constant(name, scope) {
            Some((node, _)) => literal(node, DEEPEST_CONSTANT),
            None => Value::Class(name.trim_start_matches("::").to_owned()),
        }
    }

    /// A controller's may have been set by a gem, so one that is not known need not be nil.
    pub fn ivar(&self, owner: &Value, name: &str) -> Value {
        match (self.known_ivar(owner, name), owner) {
            (Some(value), _) => value,
            (None, Value::Object(class, _)) if self.is_controller(class) => Value::Unknown,
            (None, Value::Record(_) | Value::Object(..)) if is_instance_variable(name) => {
                Value::Nil
            }
            (None, _) => Value::Unknown,
        }
    }

    fn known_ivar(&self, owner: &Value, name: &str) -> Option<Value> {
        let (Value::Record(id) | Value::Object(_, id)) = owner else {
            return None;
        };
        self.state.instance(*id).ivars.get(name).cloned()
    }

    pub fn set_ivar(&mut self, owner: &Value, name: &str, value: Value) {
        if let Value::Record(id) | Value::Object(_, id) = owner {
            self.state.edit(*id).ivars.insert(name.to_owned(), value);
        }
    }

    fn assign(&mut self, target: &Node, value: Value) {
        match &target.kind {
            Kind::Local(name) => {
                let slot = Slot::Local(self.frame.home, name.clone());
                self.state.slots.insert(slot, value);
            }
            Kind::Ivar(name) => self.set_ivar(&self.frame.receiver.clone(), name, value),
            Kind::Array(targets) => {
                for (index, target) in targets.iter().enumerate() {
                    let item = match &value {
                        Value::Array(items) if !matches!(target.kind, Kind::Splat(_)) => {
                            items.get(index).cloned()
                        }
                        _ => None,
                    };
                    self.assign(target, item.unwrap_or(Value::Unknown));
                }
            }
            Kind::Splat(target) => self.assign(target, value),
            _ => drop(self.eval(target)),
        }
    }

    /// `&&` if `goes_on_if` is true, else `||`.
    fn short_circuit(&mut self, [left, right]: &[Node; 2], goes_on_if: bool) -> Value {
        let receiver = self.frame.receiver.clone();
        let left = match (&left.kind, &right.kind) {
            (Kind::Ivar(name), Kind::Assign(..)) if is_instance_variable(name) => {
                self.known_ivar(&receiver, name).unwrap_or(Value::Nil)
            }
            _ => self.eval(left),
        };
        let test = self.test(&left);
        let (test, settled) = match goes_on_if {
            true => (test, Value::Nil),
            false if matches!(left, Value::Param(_)) => (test.negated(), Value::Present),
            false => (test.negated(), left),
        };
        self.unless_exited(|this| this.branch(test, |this| this.eval(right), |_| settled))
    }

    /// Evaluates a node of which only the truth matters.
    pub fn condition(&mut self, node: &Node) -> Test {
        match &node.kind {
            Kind::And(parts) => self.both(parts, false),
            Kind::Or(parts) => self.both(parts, true).negated(),
            Kind::Sequence(nodes) if nodes.len() == 1 => self.condition(&nodes[0]),
            Kind::Call(call) if call.name == "!" && call.receiver.is_some() => call
                .receiver
                .as_ref()
                .map_or(Test::UNKNOWN, |inner| self.condition(inner).negated()),
            _ => {
                let value = self.eval(node);
                self.test(&value)
            }
        }
    }

    /// Whether both hold, or with `negate` whether neither does.
    fn both(&mut self, [left, right]: &[Node; 2], negate: bool) -> Test {
        let test = |this: &mut Self, node| match negate {
            true => this.condition(node).negated(),
            false => this.condition(node),
        };
        let first = test(self, left);
        if !self.shared.writers.may_write(right) && !assigns(right) {
            // Reads can be done whether or not they are needed, which keeps it one formula.
            let (side, second) = self.aside(|this| test(this, right));
            let is_pure = side
                .out
                .iter()
                .all(|stmt| matches!(stmt.kind, StmtKind::Let(..) | StmtKind::Assume(_)));
            let is_same =
                side.state.slots == self.state.slots && side.state.writes == self.state.writes;
            if is_pure && is_same && !side.state.is_dead {
                let lets = side
                    .out
                    .into_iter()
                    .filter(|stmt| matches!(stmt.kind, StmtKind::Let(..)));
                self.out.extend(lets);
                return match (first, second) {
                    (Test::Either(why), Test::Either(other)) => Test::Either(why.or(other)),
                    (first, second) => Test::Holds(self.decide(first).and(self.decide(second))),
                };
            }
        }
        let value = self.unless_exited(|this| {
            this.when(first, |this| {
                let second = test(this, right);
                Value::Truth(this.decide(second))
            })
        });
        self.test(&value)
    }

    /// A handler runs after any exception in the body. Those that are not modelled come at its start.
    fn rescue(&mut self, body: &Node, handlers: &[Node]) -> Value {
        let handle = |this: &mut Self| {
            let (last, others) = handlers.split_last()?;
            let chosen = others
                .iter()
                .map(|_| this.decide(Test::UNKNOWN))
                .collect::<Vec<_>>();
            Some(this.one_of(others, &chosen, last))
        };
        let attempt = |this: &mut Self| {
            let value = this.within(|context| context.in_rescue = true, |this| this.eval(body));
            let slot = Slot::Exited(WHOLE_ACTION);
            let raised = this.state.flag(&slot);
            this.state.slots.remove(&slot);
            this.branch(
                Test::Holds(raised),
                |this| handle(this).unwrap_or(Value::Nil),
                |_| value,
            )
        };
        match handlers
            .iter()
            .any(|handler| self.shared.writers.may_write(handler))
        {
            true => self.branch(Test::UNKNOWN, attempt, |this| {
                handle(this).unwrap_or(Value::Nil)
            }),
            false => attempt(self),
        }
    }

    fn one_of(&mut self, nodes: &[Node], chosen: &[Expr], last: &Node) -> Value {
        let (Some((node, nodes)), Some((is_it, chosen))) =
            (nodes.split_first(), chosen.split_first())
        else {
            return self.eval(last);
        };
        self.branch(
            Test::Holds(is_it.clone()),
            |this| this.eval(node),
            |this| this.one_of(nodes, chosen, last),
        )
    }

    fn call(&mut self, node: &Node, call: &Call) -> Value {
        let receiver = match &call.receiver {
            Some(receiver) => self.eval(receiver),
            None => self.frame.receiver.clone(),
        };
        if self.is_harmless_sql(call) || sends_a_reader(call) {
            self.eval_all(&call.arguments);
            return Value::Unknown;
        }
        let send = |this: &mut Self| {
            let arguments = Arguments {
                values: this.eval_all(&call.arguments),
                block: call
                    .block
                    .as_ref()
                    .map(|block| this.eval(block))
                    .filter(|block| *block != Value::Nil),
            };
            this.place = node.place.clone();
            if let (Some(target), Some(changed)) =
                (&call.receiver, mutated(&receiver, &call.name, &arguments))
                && matches!(target.kind, Kind::Local(_) | Kind::Ivar(_))
            {
                this.assign(target, changed);
            }
            let on_association = call
                .receiver
                .as_ref()
                .is_some_and(|node| this.names_association(node));
            if receiver == Value::Unknown && on_association && changes_collection(&call.name) {
                return this.gap(format!(
                    "`{}` on an association of an unknown record",
                    call.name
                ));
            }
            this.unless_exited(|this| {
                this.breakable(|this| this.send(&receiver, &call.name, &arguments))
            })
        };
        if !call.is_safe || matches!(receiver, Value::Unknown | Value::Param(_)) {
            return send(self);
        }
        let test = self.test(&receiver);
        self.when(test, send)
    }

    fn names_association(&self, node: &Node) -> bool {
        let mut models = self.app.models.iter();
        matches!(&node.kind, Kind::Call(call) if models.any(|model| model.association(&call.name).is_some()))
    }
}

/// The frame that `break` leaves. Loops nest, so the innermost takes it.
const BREAK: Id = Id::MAX;

fn is_instance_variable(name: &str) -> bool {
    name.starts_with('@') && !name.starts_with("@@")
}

fn assigns(node: &Node) -> bool {
    matches!(node.kind, Kind::Assign(..)) || node.parts().into_iter().any(assigns)
}

/// As in `send("#{name}_path")`.
fn sends_a_reader(call: &Call) -> bool {
    let ending = match call.arguments.first().map(|name| &name.kind) {
        Some(Kind::Interpolated(parts)) if call.name.ends_with("send") => {
            parts.last().and_then(Node::text)
        }
        _ => None,
    };
    ending.is_some_and(|end| {
        ["_path", "_url", "?"]
            .iter()
            .any(|suffix| end.ends_with(suffix))
    })
}

fn changes_collection(method: &str) -> bool {
    matches!(
        method,
        "<<" | "push" | "append" | "concat" | "delete" | "clear" | "replace" | "build"
    )
}

/// A constant's value, as far as it is written out.
fn literal(node: &Node, depth: usize) -> Value {
    match &node.kind {
        Kind::Nil => Value::Nil,
        Kind::Bool(truth) => Value::bool(*truth),
        Kind::Int(number) => Value::Int(*number),
        Kind::Text(text) => Value::Text(text.clone()),
        Kind::Array(items) if depth > 0 => {
            Value::Array(items.iter().map(|item| literal(item, depth - 1)).collect())
        }
        Kind::Call(call) if call.name == "freeze" => call
            .receiver
            .as_ref()
            .map_or(Value::Unknown, |inner| literal(inner, depth)),
        _ => Value::Unknown,
    }
}

/// What an array or a hash is after a method that changes it in place.
fn mutated(receiver: &Value, method: &str, arguments: &Arguments) -> Option<Value> {
    let pairs = || receiver.clone().into_pairs().into_iter();
    Some(match (receiver, method) {
        (Value::Array(items), "<<" | "push" | "append") => {
            Value::Array([items.as_slice(), &arguments.values].concat())
        }
        (Value::Hash(_) | Value::Permitted(_), "[]=" | "store") => {
            let pair = match arguments.at(0) {
                Value::Text(key) => (key, arguments.at(1)),
                _ => (REST.to_owned(), Value::Unknown),
            };
            Value::Hash(pairs().chain([pair]).collect())
        }
        (Value::Hash(_) | Value::Permitted(_), "merge!" | "update") => {
            Value::Hash(pairs().chain(arguments.at(0).into_pairs()).collect())
        }
        (Value::Hash(_), "delete") => Value::Hash(
            pairs()
                .filter(|(key, _)| arguments.at(0).text() != Some(key))
                .collect(),
        ),
        (
            Value::Array(_),
            "concat" | "unshift" | "prepend" | "insert" | "delete" | "shift" | "pop" | "clear"
            | "[]=",
        ) => Value::Unknown,
        (Value::Array(_) | Value::Hash(_), _) if method.ends_with('!') => Value::Unknown,
        (Value::Text(_), _) if method == "<<" || method.ends_with('!') => Value::Present,
        _ => return None,
    })
}
