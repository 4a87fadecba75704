//! What a block that is judged by its text takes from around it: constants and variables.

use std::{mem, ptr};

use rustc_hash::FxHashSet;

use super::value::Closure;
use super::{Machine, ObjId, Value};
use crate::import::ruby::{Call, Kind, Node, Sym};

/// These only look at what they are given.
const TESTING: [&str; 7] = ["===", "==", "!=", "<", "<=", "raise", "fail"];
/// These give an object that can do what their receiver can.
const MAKING: [&str; 3] = ["new", "instance", "method"];
/// These give a model's rows.
#[rustfmt::skip]
const FINDING: [&str; 10] = ["all", "unscoped", "where", "order", "find", "find_by", "find_by!", "first", "last", "take"];

fn call_of(node: &Node) -> Option<&Call> {
    match &node.kind {
        Kind::Call(call) => Some(call),
        _ => None,
    }
}

fn is_among(call: &Call, names: &[&str]) -> bool {
    names.contains(&&*call.name.text())
}

/// What a chain of calls begins with.
fn root(node: &Node) -> &Node {
    let receiver = call_of(node).and_then(|it| it.receiver.as_ref());
    receiver.map_or(node, root)
}

impl Machine {
    /// The values that it may pass on, and the other blocks that it names.
    pub(super) fn handed_by(&mut self, closure: &Closure) -> Vec<Value> {
        let outer = mem::replace(&mut self.scope.context, closure.context.clone());
        let names = self.names_in(&closure.routine.body).into_iter();
        let handed = Vec::from_iter(names.filter_map(|(name, is_passed)| {
            let value = self.value_named(name, closure.frame)?;
            (is_passed || self.is_code(&value)).then_some(value)
        }));
        self.scope.context = outer;
        handed
    }

    /// Its constants and variables, each with whether its value may be passed on.
    /// One that is only called is not, since a call is judged by its name.
    fn names_in<'a>(&self, body: &'a Node) -> Vec<(&'a Node, bool)> {
        let mut names = Vec::new();
        let [mut kept, mut given, mut found] = [const { Vec::<&Node>::new() }; 3];
        body.walk(&mut |node| match &node.kind {
            Kind::Call(call) => {
                for argument in call.arguments.iter().map(|it| it.node()) {
                    if self.keeps_its_arguments(call) {
                        argument.walk(&mut |it| kept.push(it));
                    } else if call_of(argument).is_some_and(|it| is_among(it, &FINDING)) {
                        found.push(root(argument));
                    } else {
                        argument.walk(&mut |it| given.push(it));
                    }
                }
                kept.extend(call.receiver.iter().filter(|_| !is_among(call, &MAKING)));
            }
            Kind::Assign(parts) if call_of(&parts[0]).is_some() => {
                parts[1].walk(&mut |it| given.push(it));
            }
            Kind::Rescue(_, handlers, _) => {
                let classes = handlers.iter().flat_map(|it| &it.classes);
                kept.extend(classes.map(|it| it.node()));
            }
            Kind::Defined(asked) => kept.push(asked),
            Kind::Constant(outer, _) => {
                kept.extend(outer.as_deref());
                given.push(node);
                names.push(node);
            }
            Kind::Local(..) | Kind::Ivar(_) => names.push(node),
            _ => {}
        });
        let [kept, given, found] = [kept, given, found]
            .map(|all| FxHashSet::from_iter(all.into_iter().map(ptr::from_ref)));
        let is_passed = |it| found.contains(&it) || given.contains(&it) && !kept.contains(&it);
        Vec::from_iter(
            names
                .into_iter()
                .map(|it| (it, is_passed(ptr::from_ref(it)))),
        )
    }

    /// It only looks at them, or is a model's or one of the application's own.
    fn keeps_its_arguments(&self, call: &Call) -> bool {
        let is_own = |receiver: &Node| match root(receiver).kind {
            Kind::Constant(_, class) => {
                self.writers.collections.contains(&class)
                    || self.writers.defined.contains(&call.name) && !is_among(call, &MAKING)
            }
            _ => false,
        };
        is_among(call, &TESTING)
            || call.name.text().ends_with('?')
            || call.receiver.as_ref().is_some_and(is_own)
    }

    /// A block, or an array or a hash of them.
    pub(super) fn is_code(&mut self, value: &Value) -> bool {
        let is_block = |it: &Value| matches!(it, Value::Proc(_));
        let class = self.class_of(value);
        is_block(value)
            || [self.builtin.array, self.builtin.hash].contains(&class)
                && self.items(value).iter().any(|it| is_block(&it.value))
    }

    fn value_named(&mut self, name: &Node, frame: ObjId) -> Option<Value> {
        match &name.kind {
            Kind::TopLevel => Some(Value::Class(self.builtin.object)),
            Kind::Constant(None, name) => self.lexical_constant(*name),
            Kind::Constant(Some(outer), name) => match self.value_named(outer, frame)? {
                Value::Class(class) => self.inherited_constant(class, *name),
                _ => None,
            },
            Kind::Local(name, _) => self.captured(frame, *name),
            Kind::Ivar(name) => {
                let this = self.captured(frame, self.slots.this)?.object()?;
                Some(self.peek(this, *name))
            }
            _ => None,
        }
    }

    /// One of the block's own variables is taken for an outer one of the same name.
    fn captured(&mut self, frame: ObjId, name: Sym) -> Option<Value> {
        match self.peek(frame, name) {
            Value::Unset => {
                let parent = self.peek(frame, self.slots.parent).object()?;
                self.captured(parent, name)
            }
            value => Some(value),
        }
    }
}
