//! Strings and unknown data are values here, so a method that changes one in place is an assignment.

use super::core::change_part;
use super::{DataKind, Eval, Machine, Value};
use crate::import::ruby::{Argument, Call, Kind, Node};

const CHANGING_STRINGS: [&str; 7] = [
    "<<", "concat", "prepend", "insert", "replace", "clear", "[]=",
];
#[rustfmt::skip]
const CHANGING_COLLECTIONS: [&str; 11] = [
    "push", "append", "unshift", "pop", "shift", "delete", "delete_at", "delete_if", "keep_if", "store", "update",
];
/// The prelude follows these on a part of the request.
const FOLLOWED: [&str; 5] = ["[]=", "permit!", "expect!", "extract!", "merge!"];

fn changes_string(name: &str) -> bool {
    name.ends_with('!') && name.len() > 1 || CHANGING_STRINGS.contains(&name)
}

impl Machine {
    pub(super) fn keep_change(
        &mut self,
        call: &Call,
        receiver: &Value,
        result: &Value,
    ) -> Eval<()> {
        let has = |test: fn(&Value) -> bool| receiver.alternatives().any(|it| test(it.1));
        let is_string = has(|it| matches!(it, Value::Str(_) | Value::Data(DataKind::Text, _)));
        let is_data = has(|it| matches!(it, Value::Data(DataKind::Param | DataKind::Plain, _)));
        let Some(node) = call.receiver.as_ref().filter(|_| is_string || is_data) else {
            return Ok(());
        };
        let name = call.name.text();
        if is_string && changes_string(&name) {
            return self.put_back(node, result);
        }
        if !is_data || !changes_string(&name) && !CHANGING_COLLECTIONS.contains(&&*name) {
            return Ok(());
        }
        let takes_a_key = &*name == "delete"
            && matches!(
                &call.arguments[..],
                [Argument::Plain(Node {
                    kind: Kind::Sym(_),
                    ..
                })]
            );
        let changed = self.each_case(receiver, |this, it| {
            Ok(match *it {
                Value::Data(DataKind::Param, _) if takes_a_key || FOLLOWED.contains(&&*name) => {
                    it.clone()
                }
                Value::Data(DataKind::Param, _) => change_part(this, it)?,
                Value::Data(DataKind::Plain, _) => this.unknown(DataKind::Plain),
                _ => it.clone(),
            })
        })?;
        match node.kind {
            Kind::Call(_) => Ok(()),
            _ => self.put_back(node, &changed),
        }
    }

    fn put_back(&mut self, node: &Node, value: &Value) -> Eval<()> {
        match &node.kind {
            Kind::Local(..) | Kind::Ivar(_) | Kind::ClassVariable(_) => self.assign(node, value),
            Kind::Call(reader) if self.is_path(node) => {
                let owner = (reader.receiver.as_ref())
                    .map_or(Ok(self.scope.this.clone()), |it| self.eval(it))?;
                let args = [Value::Sym(reader.name), value.clone()];
                self.call(&owner, "__changed_in_place", args).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Whether evaluating it again gives the same object, and does nothing else.
    fn is_path(&self, node: &Node) -> bool {
        let Kind::Call(call) = &node.kind else {
            return true;
        };
        call.arguments.is_empty()
            && call.block.is_none()
            && !self.writers.may_write(call.name)
            && call.receiver.iter().all(|it| self.is_path(it))
    }
}
