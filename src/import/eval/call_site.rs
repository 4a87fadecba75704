//! A call as it is written: its receiver, its arguments and its block.

use super::flow::ExitKind;
use super::{Args, DataKind, Eval, Item, Machine, Value};
use crate::import::ruby::{Argument, Call, Kind, Line, Node, Sym, sym};

/// These give nil if they change nothing.
#[rustfmt::skip]
const NIL_IF_UNCHANGED: [&str; 16] = [
    "strip!", "lstrip!", "rstrip!", "chomp!", "chop!", "downcase!", "upcase!", "capitalize!", "swapcase!", "sub!",
    "gsub!", "tr!", "delete!", "squeeze!", "delete_prefix!", "delete_suffix!",
];

impl Machine {
    /// Evaluates a block argument, then runs `call` so that a `break` from that block ends it.
    fn with_block(
        &mut self,
        block: Option<&Node>,
        mut args: Args,
        call: impl FnOnce(&mut Self, &Args) -> Eval,
    ) -> Eval {
        match block.map(|node| (node, &node.kind)) {
            Some((_, Kind::Closure(routine, false))) => {
                args.block = Some(self.closure(routine, false));
                self.catching(ExitKind::Break(self.scope.frame, routine.line), |this| {
                    call(this, &args)
                })
            }
            Some((node, _)) => {
                let block = self.eval(node)?;
                args.block = match self.narrow(&block) {
                    Value::Nil => None,
                    block @ Value::Object(..) => Some(self.call(&block, "to_proc", [])?),
                    block => Some(block),
                };
                match args.block {
                    Some(Value::Sym(name)) => {
                        self.giving_symbol(name, node.line, |this| call(this, &args))
                    }
                    _ => call(self, &args),
                }
            }
            None => call(self, &args),
        }
    }

    /// `assigned` is the last argument of a writer, and then the result.
    pub(super) fn eval_call(&mut self, call: &Call, line: Line, assigned: Option<&Node>) -> Eval {
        let receiver = match &call.receiver {
            Some(node) => self.eval(node)?,
            None => self.scope.this.clone(),
        };
        // Something that was not read may have set it.
        let receiver = match call.receiver.as_ref().map(|it| &it.kind) {
            Some(Kind::Ivar(name))
                if receiver == Value::Nil
                    && !call.is_safe
                    && self.is_never_set(*name, call.name, line) =>
            {
                self.unknown(DataKind::Unknown)
            }
            _ => receiver,
        };
        let send = |this: &mut Self| {
            let mut args = this.arguments(&call.arguments)?;
            let assigned = assigned.map(|node| this.eval(node)).transpose()?;
            if let Some(value) = &assigned {
                args = this.without_keywords(&args);
                args.push(Item::one(None, value.clone()));
            }
            let result = this.with_block(call.block.as_ref(), args, |this, args| {
                this.visit(line);
                this.writers.reach(line, call.name);
                this.send(&receiver, call.name, args)
            })?;
            this.keep_change(call, &receiver, &result)?;
            if matches!(result, Value::Data(DataKind::Text, _))
                && NIL_IF_UNCHANGED.contains(&&*call.name.text())
            {
                let is_changed = this.unknown_truth();
                return Ok(this.choose(is_changed, &result, &Value::Nil));
            }
            Ok(assigned.unwrap_or(result))
        };
        if !call.is_safe {
            return send(self);
        }
        let is_nil = self.is_nil(&receiver);
        self.when(!is_nil, send)
    }

    /// Whether a call would raise only because nothing has set an instance variable of the application.
    fn is_never_set(&mut self, variable: Sym, method: Sym, line: Line) -> bool {
        !self.sources[line.file].is_prelude
            && self.classes.find(self.builtin.nil, method).is_none()
            && self.slot(&self.scope.this.clone(), variable) == Value::Unset
            && self.is_exposed()
    }

    /// Whether code that was not read may have had its hands on `self`.
    fn is_exposed(&mut self) -> bool {
        let (this, mark) = (self.scope.this.clone(), sym(super::outside::EXPOSED));
        let class = self.class_of(&this);
        let class = self.classes[class].attached.unwrap_or(class);
        let holders = self
            .classes
            .lineage(class)
            .map(Value::Class)
            .chain([this])
            .collect::<Vec<_>>();
        self.classes.outside_ancestor(class).is_some()
            || holders.iter().any(|it| {
                it.object()
                    .is_some_and(|id| self.peek(id, mark) != Value::Unset)
            })
    }

    pub(super) fn eval_super(
        &mut self,
        arguments: Option<&[Argument]>,
        block: Option<&Node>,
        line: Line,
    ) -> Eval {
        let Some((name, owner, routine)) = self.scope.context.method.clone() else {
            return self.unread("`super` outside a method");
        };
        let mut args = match arguments {
            Some(arguments) => self.arguments(arguments)?,
            None => self.own_arguments(&routine),
        };
        args.block = self.given_block();
        self.with_block(block, args, |this, args| {
            this.visit(line);
            this.send_super(name, owner, args)
        })
    }
}
