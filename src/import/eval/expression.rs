//! The meaning of each form of syntax.

use std::rc::Rc;

use super::flow::ExitKind;
use super::value::Closure;
use super::{Args, DataKind, Dead, Eval, Item, Machine, ObjId, Value};
use crate::import::ruby::{Argument, Call, Kind, Line, Node, Sym, sym};
use crate::import::trace::Term;

/// Strings are values here, so a method that changes one in place is an assignment.
fn changes_string(name: Sym) -> bool {
    let name = name.text();
    name.ends_with('!') && name.len() > 1
        || matches!(
            &*name,
            "<<" | "concat" | "prepend" | "insert" | "replace" | "clear" | "[]="
        )
}

impl Machine {
    pub(super) fn eval(&mut self, node: &Node) -> Eval {
        self.steps += 1;
        if self.is_overdue() {
            return Err(Dead);
        }
        Ok(match &node.kind {
            Kind::Nil => Value::Nil,
            Kind::Bool(value) => Value::truth(*value),
            Kind::This => self.scope.this.clone(),
            Kind::Int(number) => Value::Int(*number),
            Kind::Decimal(text) => Value::Data(DataKind::Number, self.trace.literal(*text)),
            Kind::Str(text) => Value::Str(*text),
            Kind::Sym(name) => Value::Sym(*name),
            Kind::TopLevel => Value::Class(self.builtin.object),
            Kind::Local(name, depth) => {
                let frame = self.frame_at(*depth);
                let value = self.get(frame, *name);
                self.unless_unset(value, |_| Value::Nil)
            }
            Kind::Ivar(name) => self.ivar(&self.scope.this.clone(), *name),
            Kind::ClassVariable(name) => {
                let holder = self.holder(*name);
                self.ivar(&holder, *name)
            }
            Kind::Global(name) if name.is("$!") => self.current_exception(),
            Kind::Global(name) => match self.get(ObjId::GLOBALS, *name) {
                Value::Unset => self.unknown(DataKind::Plain),
                value => self.unless_unset(value, |_| Value::Nil),
            },
            Kind::Constant(outer, name) => self.constant(outer.as_deref(), *name, node.line)?,
            Kind::Call(call) => self.eval_call(call, node.line, None)?,
            Kind::Sequence(parts) => parts
                .iter()
                .try_fold(Value::Nil, |_, part| self.eval(part))?,
            Kind::If(parts) => {
                let condition = self.condition(&parts[0])?;
                self.branch(
                    condition,
                    |this| this.eval(&parts[1]),
                    |this| this.eval(&parts[2]),
                )?
            }
            Kind::And(parts) | Kind::Or(parts) => {
                let first = self.eval(&parts[0])?;
                let goes_on = self
                    .truth(&first)
                    .negated_if(matches!(node.kind, Kind::Or(_)));
                self.branch(
                    goes_on,
                    |this| this.eval(&parts[1]),
                    |this| Ok(this.decided(&first)),
                )?
            }
            Kind::Assign(parts) => match &parts[0].kind {
                Kind::Call(call) => self.eval_call(call, parts[0].line, Some(&parts[1]))?,
                _ => {
                    let value = self.eval(&parts[1])?;
                    self.assign(&parts[0], &value)?;
                    value
                }
            },
            _ => self.eval_rarer(node)?,
        })
    }

    /// Kept apart so that the commonest forms take little stack.
    #[inline(never)]
    fn eval_rarer(&mut self, node: &Node) -> Eval {
        Ok(match &node.kind {
            Kind::Interpolated(parts) => {
                let mut texts = Vec::new();
                for part in parts {
                    let value = self.eval(part)?;
                    texts.push(if matches!(value, Value::Str(_)) {
                        value
                    } else {
                        self.call(&value, "to_s", [])?
                    });
                }
                self.concatenate(&texts)
            }
            Kind::Opaque(parts) => {
                parts
                    .iter()
                    .try_for_each(|part| self.eval(part).map(drop))?;
                self.unknown(DataKind::Plain)
            }
            Kind::Array(parts) => {
                let args = self.arguments(parts)?;
                let items = self.without_keywords(&args).items();
                self.array(items)
            }
            Kind::Hash(pairs) => self.eval_hash(pairs)?,
            Kind::Closure(routine, is_lambda) => self.closure(routine, *is_lambda),
            Kind::While(parts) => self.repeat_while(&parts[0], &parts[1])?,
            Kind::Return(value) | Kind::Next(value) | Kind::Break(value) => {
                let value = self.eval(value)?;
                let (value, kind) = (self.narrow(&value), self.jump(node));
                self.leave(kind, value)?
            }
            Kind::Retry => self.leave(ExitKind::Retry, Value::Nil)?,
            Kind::Yield(arguments) => {
                let args = self.arguments(arguments)?;
                self.visit(node.line);
                match self.given_block() {
                    Some(block) => self.call_block(&block, &args)?,
                    None => self.raise_named("LocalJumpError")?,
                }
            }
            Kind::Super(arguments, block) => {
                self.eval_super(arguments.as_deref(), block.as_deref(), node.line)?
            }
            Kind::Rescue(body, handlers, otherwise) => {
                self.rescue(body, handlers, otherwise.as_deref(), false)?
            }
            Kind::Ensure(parts) => self.ensure(&parts[0], &parts[1])?,
            Kind::Defined(inner) => self.defined(inner)?,
            Kind::Def(object, routine) => {
                self.visit(node.line);
                self.def(object.as_deref(), routine)?
            }
            Kind::Class(name, parent, body) => self.open(name, Some(parent.as_deref()), body)?,
            Kind::Module(parts) => self.open(&parts[0], None, &parts[1])?,
            Kind::Singleton(parts) => self.open_singleton(&parts[0], &parts[1])?,
            Kind::Alias(parts) => {
                let (new, old) = (self.eval(&parts[0])?, self.eval(&parts[1])?);
                self.alias(self.scope.context.definee, &new, &old)?
            }
            Kind::Unsupported(what) => {
                self.visit(node.line);
                self.unread(what)?
            }
            _ => self.eval(node)?,
        })
    }

    pub(super) fn condition(&mut self, node: &Node) -> Eval<Term> {
        let value = self.eval(node)?;
        Ok(self.truth(&value))
    }

    /// Data that has turned out to be nil or false is just that.
    fn decided(&mut self, value: &Value) -> Value {
        let truth = self.truth(value);
        match value {
            Value::Data(..) if self.decide(truth) == Some(false) => {
                let is_nil = self.is_nil(value);
                self.choose(is_nil, &Value::Nil, &Value::FALSE)
            }
            _ => value.clone(),
        }
    }

    fn closure(&self, routine: &Rc<crate::import::ruby::Routine>, is_lambda: bool) -> Value {
        let (frame, context) = (self.scope.frame, self.scope.context.clone());
        Value::Proc(Rc::new(Closure {
            routine: routine.clone(),
            frame,
            context,
            is_lambda,
        }))
    }

    fn frame_at(&mut self, depth: u32) -> ObjId {
        (0..depth).fold(self.scope.frame, |frame, _| {
            self.frame_above(frame).unwrap_or(frame)
        })
    }

    /// The class that has a class variable, or else the one that is to have it.
    fn holder(&mut self, name: Sym) -> Value {
        let mut nesting = self.scope.context.nesting.iter().rev().copied();
        let class = nesting
            .find(|&it| self.classes[it].attached.is_none())
            .unwrap_or(self.builtin.object);
        let all = self.classes.ancestors(class);
        Value::Class(
            all.iter()
                .copied()
                .find(|it| self.peek(it.object(), name) != Value::Unset)
                .unwrap_or(class),
        )
    }

    /// Runs the body of a `while` or a `for`, which has no frame of its own.
    pub(super) fn in_loop_body(
        &mut self,
        line: Line,
        body: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        let frame = self.scope.frame;
        self.loop_bodies.push((frame, line));
        let result = self.catching(ExitKind::Next(frame, line), body);
        self.loop_bodies.pop();
        result
    }

    fn jump(&mut self, node: &Node) -> ExitKind {
        let frame = self.scope.frame;
        let inside = self
            .loop_bodies
            .iter()
            .rev()
            .find(|it| it.0 == frame)
            .map(|it| it.1);
        match (&node.kind, inside) {
            (Kind::Return(_), _) => ExitKind::Return(self.home_frame()),
            (Kind::Next(_), Some(line)) => ExitKind::Next(frame, line),
            (Kind::Break(_), Some(line)) => ExitKind::Break(frame, line),
            (Kind::Break(_), None) => {
                match (self.peek(frame, self.slots.key), self.frame_above(frame)) {
                    (Value::Int(number), Some(above)) => ExitKind::Break(
                        above,
                        Line {
                            number: number as u32,
                            ..node.line
                        },
                    ),
                    _ => ExitKind::Return(frame),
                }
            }
            _ => ExitKind::Return(frame),
        }
    }

    fn eval_hash(&mut self, pairs: &[(Option<Node>, Node)]) -> Eval {
        let mut items = Vec::new();
        for (key, value) in pairs {
            let key = key.as_ref().map(|key| self.eval(key)).transpose()?;
            let mut value = self.eval(value)?;
            if key.is_some() {
                self.put(&mut items, Item::one(key, value));
                continue;
            }
            if !self.is_hash(&value) {
                value = self.call(&value, "__pairs", [])?;
            }
            for item in self.items(&value) {
                self.put(&mut items, item);
            }
        }
        Ok(self.hash(items))
    }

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
                call(self, &args)
            }
            None => call(self, &args),
        }
    }

    /// `assigned` is the last argument of a writer, and then the result.
    fn eval_call(&mut self, call: &Call, line: Line, assigned: Option<&Node>) -> Eval {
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
            this.keep_changed_string(call, &receiver, &result)?;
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

    fn keep_changed_string(&mut self, call: &Call, receiver: &Value, result: &Value) -> Eval<()> {
        let is_string =
            |value: &Value| matches!(value, Value::Str(_) | Value::Data(DataKind::Text, _));
        let Some(node) = call.receiver.as_ref().filter(|_| {
            receiver.alternatives().any(|it| is_string(it.1)) && changes_string(call.name)
        }) else {
            return Ok(());
        };
        match &node.kind {
            Kind::Local(..) | Kind::Ivar(_) | Kind::ClassVariable(_) => self.assign(node, result),
            Kind::Call(reader) if self.is_path(node) => {
                let owner = reader
                    .receiver
                    .as_ref()
                    .map_or(Ok(self.scope.this.clone()), |it| self.eval(it))?;
                self.call(
                    &owner,
                    "__changed_in_place",
                    [Value::Sym(reader.name), result.clone()],
                )
                .map(drop)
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

    fn eval_super(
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

    pub(super) fn assign(&mut self, target: &Node, value: &Value) -> Eval<()> {
        match &target.kind {
            Kind::Local(name, depth) => {
                let frame = self.frame_at(*depth);
                self.overwrite(frame, *name, value.clone());
            }
            Kind::Ivar(name) => self.set_slot(&self.scope.this.clone(), *name, value.clone()),
            Kind::ClassVariable(name) => {
                let holder = self.holder(*name);
                self.set_slot(&holder, *name, value.clone());
            }
            Kind::Global(name) => self.set(ObjId::GLOBALS, *name, value.clone()),
            Kind::Constant(..) => {
                if let Some((outer, name)) =
                    self.place_of_constant(target)?.filter(|_| self.is_booting)
                {
                    let value = match self.classes[outer].constants.get(&name).cloned() {
                        Some(earlier) => self.choose(self.guard(), value, &earlier),
                        None => value.clone(),
                    };
                    self.classes.define_constant(outer, name, value);
                }
            }
            Kind::Call(call) => {
                let receiver = call
                    .receiver
                    .as_ref()
                    .map_or(Ok(self.scope.this.clone()), |it| self.eval(it))?;
                let mut args = self.arguments(&call.arguments)?;
                args.push(Item::one(None, value.clone()));
                self.visit(target.line);
                self.send(&receiver, call.name, &args)?;
            }
            Kind::Array(targets) => self.assign_each(targets, value)?,
            _ => _ = self.unread("this assignment")?,
        }
        Ok(())
    }

    fn assign_each(&mut self, targets: &[Argument], value: &Value) -> Eval<()> {
        let value = match value {
            Value::Object(..) if !self.is_array(value) => self.call(value, "__parts", [])?,
            _ => value.clone(),
        };
        let splat = targets
            .iter()
            .position(|it| matches!(it, Argument::Splat(_)));
        let items = self
            .taken_apart(&value, targets.len(), splat.is_some())
            .items();
        for (index, target) in targets.iter().enumerate() {
            let after = targets.len() - index - 1;
            let part = match splat {
                Some(at) if at == index && items.iter().all(Item::is_certain) => {
                    let rest = items
                        .get(index..items.len().saturating_sub(after))
                        .unwrap_or_default();
                    self.array(rest.to_vec())
                }
                Some(at) if at == index => {
                    let rest = self.some_of(&items);
                    self.array(rest)
                }
                Some(at) if at < index => self.item_at(&items, -1 - after as i64, Value::Nil),
                _ => self.item_at(&items, index as i64, Value::Nil),
            };
            self.assign(target.node(), &part)?;
        }
        Ok(())
    }

    fn defined(&mut self, node: &Node) -> Eval {
        let holds = match &node.kind {
            Kind::Ivar(name) => self.has_ivar(&self.scope.this.clone(), *name),
            Kind::ClassVariable(name) => {
                let holder = self.holder(*name);
                self.has_ivar(&holder, *name)
            }
            Kind::Constant(..) => match self.eval(node)? {
                Value::Class(class) if self.classes[class].origin == super::Origin::Outside => {
                    let name = self.trace.literal(self.classes[class].name);
                    self.trace.ask(
                        crate::import::trace::Question::Method(sym("defined?")),
                        &[name],
                    )
                }
                Value::Data(..) => self.unknown_truth(),
                _ => Term::TRUE,
            },
            Kind::Call(call) if call.receiver.is_none() => {
                self.responds(&self.scope.this.clone(), call.name)
            }
            Kind::Yield(_) => Term::truth(self.given_block().is_some()),
            Kind::Super(..) => match self.scope.context.method.clone() {
                Some((name, owner, _))
                    if self
                        .classes
                        .find_after(self.class_of(&self.scope.this), owner, name)
                        .is_some() =>
                {
                    Term::TRUE
                }
                _ => self.unknown_truth(),
            },
            Kind::Call(_) | Kind::Global(_) => self.unknown_truth(),
            _ => Term::TRUE,
        };
        Ok(self.choose(holds, &Value::string("expression"), &Value::Nil))
    }
}
