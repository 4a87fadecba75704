//! The meaning of each form of syntax.

use std::rc::Rc;

use super::flow::ExitKind;
use super::value::Closure;
use super::{DataKind, Dead, Eval, Item, Machine, ObjId, Value};
use crate::import::ruby::{Kind, Line, Node, Sym, sym};
use crate::import::trace::Term;

impl Machine {
    pub(super) fn eval(&mut self, node: &Node) -> Eval {
        self.steps += 1;
        if self.steps.is_multiple_of(256) {
            (self.pace)(self.steps());
        }
        if self.is_overdue() {
            return Err(Dead);
        }
        let held = self.run.held.len();
        let result = self.eval_form(node, held);
        self.run.held.truncate(held);
        result.inspect(|value| self.hold(value))
    }

    /// `held` is how many values were in hand before it.
    #[inline]
    fn eval_form(&mut self, node: &Node, held: usize) -> Eval {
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
            Kind::Ivar(name) if self.sources[node.line.file].is_prelude => {
                self.ivar(&self.scope.this.clone(), *name)
            }
            Kind::Ivar(name) => self.variable(&self.scope.this.clone(), *name),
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
            Kind::Sequence(parts) => parts.iter().try_fold(Value::Nil, |_, part| {
                self.run.held.truncate(held);
                self.eval(part)
            })?,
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
                self.run.held.truncate(held);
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
        let held = self.run.held.len();
        let value = self.eval(node)?;
        self.run.held.truncate(held);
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

    pub(super) fn closure(
        &self,
        routine: &Rc<crate::import::ruby::Routine>,
        is_lambda: bool,
    ) -> Value {
        let (frame, context) = (self.scope.frame, self.scope.context.clone());
        Value::Proc(Rc::new(Closure {
            routine: routine.clone(),
            frame,
            context,
            is_lambda,
        }))
    }

    pub(super) fn frame_at(&mut self, depth: u32) -> ObjId {
        (0..depth).fold(self.scope.frame, |frame, _| {
            self.frame_above(frame).unwrap_or(frame)
        })
    }

    /// The class that has a class variable, or else the one that is to have it.
    pub(super) fn holder(&mut self, name: Sym) -> Value {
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

    fn defined(&mut self, node: &Node) -> Eval {
        let holds = match &node.kind {
            Kind::Ivar(name) => self.has_variable(&self.scope.this.clone(), *name),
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
        let what = Value::Data(DataKind::Text, self.trace.unknown_text());
        Ok(self.choose(holds, &what, &Value::Nil))
    }
}
