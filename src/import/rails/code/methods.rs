//! Calls of the application's own methods and blocks, which are translated in place.

use std::mem;
use std::rc::Rc;

use super::branch::Test;
use super::state::{Frame, Instance, Slot};
use super::translator::Translator;
use super::value::{Arguments, Closure, Value};
use crate::import::ruby::{Call, Method, ParamKind, Routine};
use crate::import::spec::Expr;

const DEEPEST_CALL: usize = 40;

impl Translator<'_> {
    pub fn send(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Value {
        if let Some(value) = self.universal(receiver, name, arguments) {
            return value;
        }
        if let Value::Record(id) = receiver {
            let instance = self.state.instance(*id);
            // A call on nil is a crash, and the run is left out.
            self.assume(instance.exists.clone());
            if instance.models.len() > 1
                && !matches!(name, "id" | "destroy" | "destroy!" | "delete")
            {
                return self.by_model(*id, &instance.models, name, arguments);
            }
        }
        let methods = self.methods_of(receiver, name);
        self.invoke(receiver, name, &methods, arguments)
    }

    /// The definitions in the application, the one that is called first.
    pub fn methods_of(&self, receiver: &Value, name: &str) -> Vec<Method> {
        let program = &self.app.program;
        let class = |models: &[_]| models.first().map_or("", |&id| &*self.app.model(id).class);
        let found = match receiver {
            // However an application finds it, it is some user or nobody.
            Value::Object(class, _)
                if name == "current_user"
                    && self.is_controller(class)
                    && self.app.model_of("User").is_some() =>
            {
                Vec::new()
            }
            Value::Object(class, _) => program.methods(class, name),
            Value::Record(id) => program.methods(class(&self.state.instance(*id).models), name),
            Value::Class(class) => program.class_methods(class, name),
            Value::Rows(rows) => program.class_methods(class(&rows.models), name),
            _ => Vec::new(),
        };
        found.into_iter().cloned().collect()
    }

    pub fn call_super(&mut self, arguments: &Arguments) -> Value {
        let frame = Rc::clone(&self.frame);
        self.invoke(&frame.receiver, &frame.name, &frame.overridden, arguments)
    }

    /// Calls the first of `methods`, or with none what Rails or Ruby provides.
    pub fn invoke(
        &mut self,
        receiver: &Value,
        name: &str,
        methods: &[Method],
        arguments: &Arguments,
    ) -> Value {
        let Some((method, overridden)) = methods.split_first() else {
            let provided = match receiver {
                Value::Record(id) => self.record_method(*id, name, arguments),
                Value::Rows(rows) => self.relation_method(rows, name, arguments),
                Value::Class(class) => self.class_method(class, name, arguments),
                Value::Object(class, _) if self.is_controller(class) => {
                    self.controller_method(receiver, class, name, arguments)
                }
                _ => None,
            };
            return (provided.or_else(|| self.declared(receiver, name, arguments)))
                .or_else(|| self.computed(receiver, name, arguments))
                .or_else(|| self.plain(receiver, name, arguments))
                .unwrap_or_else(|| self.unknown_call(receiver, name, arguments));
        };
        let id = self.fresh_id();
        let frame = Frame {
            id,
            home: id,
            receiver: receiver.clone(),
            scope: method.scope.clone(),
            name: name.to_owned(),
            arguments: arguments.clone(),
            overridden: overridden.to_vec(),
        };
        self.summarised(|this| this.run(frame, &method.routine, arguments))
    }

    /// Runs a block that belongs to no method, such as a scope or a callback, on a receiver.
    pub fn run_on(
        &mut self,
        receiver: &Value,
        scope: &str,
        routine: &Routine,
        arguments: &Arguments,
    ) -> Value {
        let id = self.fresh_id();
        let frame = Frame {
            id,
            home: id,
            receiver: receiver.clone(),
            scope: scope.to_owned(),
            name: String::new(),
            arguments: arguments.clone(),
            overridden: Vec::new(),
        };
        self.run(frame, routine, arguments)
    }

    pub fn call_block(&mut self, block: &Value, mut values: Vec<Value>) -> Value {
        match block {
            Value::Block(Closure { routine, frame }) => {
                if let ([Value::Array(items)], 2..) = (values.as_slice(), routine.params.len()) {
                    values = items.clone();
                }
                let id = self.fresh_id();
                self.run(
                    Frame {
                        id,
                        ..Frame::clone(frame)
                    },
                    routine,
                    &Arguments::of(values),
                )
            }
            Value::Text(method) => {
                let all = Arguments::of(values);
                self.send(&all.at(0), method, &all.rest())
            }
            _ => Value::Unknown,
        }
    }

    fn run(&mut self, frame: Frame, routine: &Routine, arguments: &Arguments) -> Value {
        let is_block = frame.id != frame.home;
        if !is_block && self.context.calls.contains(&routine.place) {
            self.recursions.insert(routine.place.clone());
            return Value::Unknown;
        }
        if self.context.calls.len() >= DEEPEST_CALL {
            return match self.shared.writers.may_write(&routine.body) {
                true => self.gap("calls that nest too deep"),
                false => Value::Unknown,
            };
        }
        let writes = self.state.writes;
        let (id, home) = (frame.id, frame.home);
        let locals = self.state.slots.clone();
        let caller = mem::replace(&mut self.frame, Rc::new(frame));
        let value = self.within(
            |context| context.calls.push(routine.place.clone()),
            |this| {
                this.bind(routine, arguments, is_block);
                this.eval(&routine.body)
            },
        );
        self.frame = caller;
        // If the method wrote nothing itself, neither would the calls that were skipped.
        if !is_block && self.recursions.remove(&routine.place) && self.state.writes > writes {
            self.gap("a method that writes and calls itself");
        }
        let exited = self.state.flag(&Slot::Exited(id));
        let result = self.state.slots.remove(&Slot::Result(id));
        self.state.slots.retain(|slot, _| match slot {
            Slot::Local(frame, _) => *frame != home || locals.contains_key(slot),
            other => *other != Slot::Exited(id),
        });
        for param in &routine.params {
            let shadowed = locals.get_key_value(&Slot::Local(home, param.name.clone()));
            self.state
                .slots
                .extend(shadowed.map(|(slot, value)| (slot.clone(), value.clone())));
        }
        self.branch(
            Test::Holds(exited),
            |_| result.unwrap_or(Value::Nil),
            |_| value,
        )
    }

    fn bind(&mut self, routine: &Routine, arguments: &Arguments, is_block: bool) {
        let mut values = arguments.values.clone();
        let has_keywords = (routine.params.iter())
            .any(|param| matches!(param.kind, ParamKind::Keyword | ParamKind::KeywordRest));
        let keywords = values.pop_if(|last| has_keywords && matches!(last, Value::Hash(_)));
        let keywords = keywords.unwrap_or(Value::Hash(Vec::new()));
        let mut values = values.into_iter();
        if is_block && routine.params.is_empty() {
            for name in ["it", "_1"] {
                self.state.slots.insert(
                    Slot::Local(self.frame.home, name.to_owned()),
                    arguments.at(0),
                );
            }
        }
        for param in &routine.params {
            let given = match param.kind {
                ParamKind::Positional => values.next(),
                ParamKind::Rest => Some(Value::Array(values.by_ref().collect())),
                ParamKind::Keyword => keywords.get(&param.name).cloned(),
                ParamKind::KeywordRest => Some(keywords.clone()),
                ParamKind::Block => Some(arguments.block.clone().unwrap_or(Value::Nil)),
            };
            let value = given.or_else(|| param.default.as_ref().map(|default| self.eval(default)));
            let slot = Slot::Local(self.frame.home, param.name.clone());
            self.state
                .slots
                .insert(slot, value.unwrap_or(Value::Unknown));
        }
    }

    fn class_method(&mut self, class: &str, name: &str, arguments: &Arguments) -> Option<Value> {
        if let Some(model) = self.app.model_of(class) {
            let all = self.all_rows(model, name != "unscoped");
            return self.relation_method(&all, name, arguments);
        }
        match name {
            "transaction" => Some(self.transaction(arguments)),
            "new" | "perform_now" if self.app.program.classes.contains_key(class) => {
                let id = self.allocate(Instance::new(Vec::new(), Expr::none(), Expr::Bool(true)));
                let object = Value::Object(class.to_owned(), id);
                self.send(
                    &object,
                    if name == "new" {
                        "initialize"
                    } else {
                        "perform"
                    },
                    arguments,
                );
                Some(object)
            }
            _ => None,
        }
    }

    /// The methods that `attr_accessor` and `delegate` define.
    fn declared(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let class = match receiver {
            Value::Object(class, _) => class,
            Value::Record(id) => {
                &self
                    .app
                    .model(*self.state.instance(*id).models.first()?)
                    .class
            }
            _ => return None,
        };
        let stem = name.strip_suffix('=').unwrap_or(name);
        let names = |call: &Call| call.names().iter().any(|each| [stem, name].contains(each));
        let mut declarations = self.app.program.macros(class).map(|each| &each.call);
        let declaration = declarations.find(|call| {
            (call.name.starts_with("attr_") || call.name == "delegate") && names(call)
        })?;
        Some(match declaration.option("to").and_then(|to| to.text()) {
            Some(to) => {
                let target = match to.starts_with('@') {
                    true => self.ivar(receiver, to),
                    false => self.send(receiver, to, &Arguments::default()),
                };
                self.send(&target, name, arguments)
            }
            None if stem == name => self.ivar(receiver, &format!("@{stem}")),
            None => {
                self.set_ivar(receiver, &format!("@{stem}"), arguments.at(0));
                arguments.at(0)
            }
        })
    }

    fn unknown_call(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Value {
        let writers = &self.shared.writers;
        let what = match receiver {
            Value::Unknown if writers.is_writer(name) => Some("on something unknown"),
            Value::Record(_) | Value::Rows(_) if writers.is_suspect(name) => {
                Some("which is not in the application")
            }
            Value::Class(class) if !self.app.program.classes.contains_key(class) => None,
            Value::Class(_) | Value::Object(..) if writers.is_provided_writer(name) => {
                Some("which is not in the application")
            }
            _ => None,
        };
        if let Some(what) = what {
            self.gap(format!("`{name}`, {what}"));
        }
        if let Some(block) = &arguments.block {
            self.for_each(&Value::Unknown, &|this, item| {
                drop(this.call_block(block, vec![item]))
            });
        }
        match receiver {
            Value::Class(_) | Value::Present | Value::Text(_) | Value::Int(_)
                if makes_a_value(receiver, name) =>
            {
                Value::Present
            }
            _ => Value::Unknown,
        }
    }
}

/// Whether a method of Ruby's own is known never to give nil.
fn makes_a_value(receiver: &Value, name: &str) -> bool {
    match receiver {
        Value::Class(class) => {
            name == "new" || matches!(&**class, "Time" | "Date" | "DateTime" | "SecureRandom")
        }
        _ => matches!(
            name,
            "now"
                | "today"
                | "utc"
                | "ago"
                | "from_now"
                | "days"
                | "hours"
                | "minutes"
                | "*"
                | "to_date"
                | "to_time"
        ),
    }
}
