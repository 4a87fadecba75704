//! Results that the spec can't compute, but of which it knows whether they are nil.

use super::loops::LONGEST_UNROLLED;
use super::translator::Translator;
use super::value::{Arguments, Value};
use crate::import::rails::app::ColumnKind;

const ARITHMETIC: [&str; 11] = [
    "+", "-", "*", "/", "%", "**", "-@", "round", "floor", "ceil", "abs",
];

/// Methods of a string that give a blank one only from a blank one.
const TIDYING: [&str; 8] = [
    "strip",
    "lstrip",
    "rstrip",
    "squish",
    "squeeze",
    "downcase",
    "upcase",
    "capitalize",
];

impl Translator<'_> {
    pub fn computed(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        match (receiver, &arguments.block) {
            (
                Value::Unknown
                | Value::Present
                | Value::Int(_)
                | Value::Count(_)
                | Value::Scalar(ColumnKind::Value, _),
                None,
            ) if ARITHMETIC.contains(&name) => Some(Value::Present),
            (Value::Present, None) if TIDYING.contains(&name) => Some(Value::Present),
            (Value::Scalar(ColumnKind::Value, _), None) if TIDYING.contains(&name) => {
                let is_filled = self.test(receiver);
                Some(self.when(is_filled, |this| this.some_value(&Value::Present)))
            }
            (Value::Array(items), Some(block))
                if (1..=LONGEST_UNROLLED).contains(&items.len())
                    && items.iter().all(|item| item.text().is_some()) =>
            {
                match name {
                    "detect" | "find" => Some(self.search(items, block, &Self::some_value)),
                    "any?" => Some(self.search(items, block, &|_, _| Value::bool(true))),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// In a form that stays apart from nil when two branches join.
    fn some_value(&mut self, source: &Value) -> Value {
        let held = self.scalar("text", &ColumnKind::Value, source);
        Value::Scalar(ColumnKind::Value, held)
    }

    /// What `found` makes of the first item that the block accepts, or nil.
    fn search(
        &mut self,
        items: &[Value],
        block: &Value,
        found: &dyn Fn(&mut Self, &Value) -> Value,
    ) -> Value {
        let Some((item, others)) = items.split_first() else {
            return Value::Nil;
        };
        self.unless_exited(|this| {
            let answer = this.call_block(block, vec![item.clone()]);
            let is_accepted = this.test(&answer);
            this.branch(
                is_accepted,
                |this| found(this, item),
                |this| this.search(others, block, found),
            )
        })
    }
}
