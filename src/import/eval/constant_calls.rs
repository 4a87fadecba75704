//! A call that is given only constants, reads only constants and gives one is made once.

use std::mem;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::classes::Method;
use super::memory::Slot;
use super::{Args, Eval, Machine, ObjId, Value};
use crate::import::ruby::Sym;

#[derive(Default)]
pub struct ConstantCalls {
    results: FxHashMap<(*const Method, [Constant; 3]), Answer>,
    /// Those that the calls under way have read, if there are any such calls.
    reads: Option<Vec<Slot>>,
    /// How often something has been read or written that differs between runs.
    pub impurities: u64,
}

/// A result, and the slots that were read for it.
type Answer = (Value, Rc<[Slot]>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Constant {
    Absent,
    Nil,
    Bool(bool),
    Int(i64),
    Str(Sym),
    Sym(Sym),
    Object(ObjId),
}

impl ConstantCalls {
    pub fn clear(&mut self) {
        self.results.clear();
    }
}

impl Machine {
    fn as_constant(&self, value: &Value) -> Option<Constant> {
        Some(match *value {
            Value::Nil => Constant::Nil,
            Value::Bool(term) => Constant::Bool(term.known()?),
            Value::Int(number) => Constant::Int(number),
            Value::Str(text) => Constant::Str(text),
            Value::Sym(text) => Constant::Sym(text),
            _ => Constant::Object(value.object().filter(|id| id.0 < self.base.objects)?),
        })
    }

    /// Notes that what is being worked out holds only until some run writes the slot.
    pub(super) fn rest_on_constant(&mut self, slot: Slot) {
        if let Some(inputs) = &mut self.run.inputs {
            inputs.constants.add(slot);
        }
        if let Some(reads) = &mut self.constant_calls.reads {
            reads.push(slot);
        }
    }

    pub(super) fn once_if_constant(
        &mut self,
        method: &Rc<Method>,
        receiver: &Value,
        args: &Args,
        call: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        let is_simple = !self.is_booting
            && args.values.len() <= 2
            && args.block.is_none()
            && args.keywords.is_none()
            && args.spread.is_empty();
        let given = |at: usize| {
            args.values
                .get(at)
                .map_or(Some(Constant::Absent), |it| self.as_constant(it))
        };
        let Some(key) = is_simple
            .then(|| {
                Some((
                    Rc::as_ptr(method),
                    [self.as_constant(receiver)?, given(0)?, given(1)?],
                ))
            })
            .flatten()
        else {
            return call(self);
        };
        if let Some((known, reads)) = self.constant_calls.results.get(&key).cloned() {
            reads.iter().for_each(|&it| self.rest_on_constant(it));
            return Ok(known);
        }
        let marks = |this: &Self| {
            (
                this.constant_calls.impurities,
                this.trace.unknowns(),
                this.trace.len(),
                this.trace.looks,
                this.run.notes.len(),
                this.run.exits.len(),
            )
        };
        let before = marks(self);
        let outer = self.constant_calls.reads.replace(Vec::new());
        let result = call(self);
        let mut reads = mem::replace(&mut self.constant_calls.reads, outer).unwrap_or_default();
        if marks(self) != before {
            return result;
        }
        reads.sort_unstable();
        reads.dedup();
        if let Some(outer) = &mut self.constant_calls.reads {
            outer.extend(&reads);
        }
        if let Ok(value) = result.as_ref()
            && self.as_constant(value).is_some()
        {
            self.constant_calls
                .results
                .insert(key, (value.clone(), reads.into()));
        }
        result
    }
}
