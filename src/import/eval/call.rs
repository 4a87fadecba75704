//! Sending messages, and running methods and blocks.

use std::borrow::Cow;
use std::mem;
use std::rc::Rc;

use super::classes::{Body, Context, Method};
use super::flow::ExitKind;
use super::value::Closure;
use super::{Args, ClassId, Classes, DataKind, Eval, Machine, ObjId, Origin, Scope, Value};
use crate::import::ruby::{Line, Routine, Sym, sym};

/// How a closure is run.
#[derive(Default)]
pub struct Binding {
    pub this: Option<Value>,
    pub definee: Option<ClassId>,
}

/// Methods are told apart by where they are.
struct Resolved(Option<Rc<Method>>);

impl PartialEq for Resolved {
    fn eq(&self, other: &Self) -> bool {
        matches!((&self.0, &other.0), (Some(a), Some(b)) if Rc::ptr_eq(a, b))
    }
}

impl Machine {
    pub fn call<const N: usize>(
        &mut self,
        receiver: &Value,
        name: &str,
        values: [Value; N],
    ) -> Eval {
        self.send(receiver, sym(name), &Args::of(values))
            .inspect(|value| self.hold(value))
    }

    pub fn send(&mut self, receiver: &Value, name: Sym, args: &Args) -> Eval {
        self.dispatch(receiver, name, args, &|this, class| {
            this.classes.find(class, name)
        })
    }

    pub(super) fn send_super(&mut self, name: Sym, owner: ClassId, args: &Args) -> Eval {
        let receiver = self.scope.this.clone();
        self.dispatch(&receiver, name, args, &|this, class| {
            this.classes.find_after(class, owner, name)
        })
    }

    fn dispatch(
        &mut self,
        receiver: &Value,
        name: Sym,
        args: &Args,
        find: &dyn Fn(&mut Self, ClassId) -> Option<Rc<Method>>,
    ) -> Eval {
        let run = |this: &mut Self, method: Option<&Rc<Method>>, receiver: &Value| match method {
            Some(method) => this.invoke(method, receiver, args),
            None => this.missing(receiver, name, args),
        };
        if !matches!(
            receiver,
            Value::Choice(_) | Value::Object(_, Classes::Several(_))
        ) {
            let method = find(self, self.class_of(receiver));
            return run(self, method.as_ref(), receiver);
        }
        // The classes of one object that all lack the method go together.
        let groups = self.by_class(receiver, |this, class, value| match find(this, class) {
            Some(method) => Ok(Resolved(Some(method))),
            None => Err(value.clone()),
        });
        self.cases(&groups, &mut |this, (found, receiver)| {
            run(
                this,
                found.as_ref().ok().and_then(|it| it.0.as_ref()),
                receiver,
            )
        })
    }

    pub(super) fn missing(&mut self, receiver: &Value, name: Sym, args: &Args) -> Eval {
        let hook = sym("method_missing");
        if name == hook
            && let Some(name) = args.name_at(0)
        {
            // The application's own hook has passed it up, and expects to be told that nothing has it.
            let (class, own) = (
                self.class_of(receiver),
                self.classes.find(self.class_of(receiver), hook),
            );
            let is_asked = own
                .as_ref()
                .and_then(|it| it.routine())
                .is_some_and(|it| !self.sources[it.line.file].is_prelude);
            let is_known = self
                .classes
                .outside_ancestor(self.classes[class].attached.unwrap_or(class))
                .is_none();
            return if is_asked && is_known {
                self.raise_named("NoMethodError")
            } else {
                self.outside(receiver, name, &args.rest())
            };
        }
        if self.is_asked_for_a_patch(receiver, name) {
            return self.unread(&format!(
                "`{name}`, which the application adds to a class that is not its own"
            ));
        }
        if self.classes.find(self.class_of(receiver), hook).is_none() {
            return self.outside(receiver, name, args);
        }
        let values = [&[Value::Sym(name)], &args.values[..]].concat();
        self.send(
            receiver,
            hook,
            &Args {
                values,
                ..args.clone()
            },
        )
    }

    pub(super) fn invoke(&mut self, method: &Rc<Method>, receiver: &Value, args: &Args) -> Eval {
        match &method.body {
            Body::Reader(slot) => Ok(match self.classes[method.owner].origin {
                Origin::Prelude => self.ivar(receiver, *slot),
                Origin::Application | Origin::Outside => self.variable(receiver, *slot),
            }),
            Body::Writer(slot) => {
                let value = self.without_keywords(args).at(0).clone();
                self.set_slot(receiver, *slot, value.clone());
                Ok(value)
            }
            Body::Native(native, takes_choices) => {
                let mut args = match args.keywords {
                    Some(_) => Cow::Owned(self.without_keywords(args)),
                    None => Cow::Borrowed(args),
                };
                for at in 0..args.values.len() {
                    if matches!(args.values[at], Value::Choice(_) | Value::Bool(_)) {
                        args.to_mut().values[at] = self.narrow(&args.values[at]);
                    }
                }
                for value in args.values.iter().chain([receiver]) {
                    self.hold(value);
                }
                match takes_choices {
                    true => native(self, receiver, &args),
                    false => {
                        self.each_case(receiver, |this, receiver| native(this, receiver, &args))
                    }
                }
            }
            Body::Either(condition, first, second) => self.branch(
                *condition,
                |this| this.invoke(first, receiver, args),
                |this| this.invoke(second, receiver, args),
            ),
            Body::Ruby(..) | Body::Block(_) => {
                let line = method.routine().map_or(Line::default(), |it| it.line);
                let args = &*args.as_given();
                if method
                    .routine()
                    .is_some_and(|it| self.only_walks_data(it, args))
                {
                    self.may_raise()?;
                    return Ok(self.unknown(DataKind::Plain));
                }
                self.once_if_constant(method, receiver, args, |this| {
                    this.followed(line, receiver, args, |this| {
                        this.summarised(method, receiver, args)
                    })
                })
            }
        }
    }

    /// Runs a method that is written in Ruby, as it stands.
    pub(super) fn run_method(&mut self, method: &Method, receiver: &Value, args: &Args) -> Eval {
        let (routine, context, parent) = match &method.body {
            Body::Ruby(routine, context) => (routine, context, None),
            Body::Block(closure) => (&closure.routine, &closure.context, Some(closure.frame)),
            _ => return Ok(Value::Nil),
        };
        let mut bound = self.bind(routine, args, false);
        bound.frame.0.push((self.slots.home, Value::TRUE));
        bound
            .frame
            .0
            .extend(parent.map(|it| (self.slots.parent, self.frame_value(it))));
        bound
            .frame
            .0
            .extend(args.block.clone().map(|block| (self.slots.block, block)));
        self.run_routine(routine, bound, receiver.clone(), context.clone())
    }

    fn frame_value(&self, frame: ObjId) -> Value {
        Value::Object(frame, self.builtin.object.into())
    }

    fn run_routine(
        &mut self,
        routine: &Routine,
        mut bound: super::arguments::Bound,
        this: Value,
        context: Rc<Context>,
    ) -> Eval {
        bound.frame.0.push((self.slots.this, this.clone()));
        self.hold(&this);
        let (frame, site) = (self.allocate(bound.frame), self.site);
        let outer = mem::replace(
            &mut self.scope,
            Scope {
                frame,
                this,
                context,
            },
        );
        let start = self.start();
        self.frames.running.push(frame);
        let result = self
            .fill_defaults(routine, &bound.defaults)
            .and_then(|()| self.eval(&routine.body));
        result.iter().for_each(|value| self.escape(value));
        self.frames.running.pop();
        (self.scope, self.site) = (outer, site);
        if result.is_ok() && !self.frames.is_needed(frame) {
            self.run.heap.own.remove(frame);
        }
        let returns = self.take_exits(&start, |kind| kind == ExitKind::Return(frame));
        if returns.is_empty() {
            return result;
        }
        let edges = returns
            .into_iter()
            .map(|exit| exit.edge)
            .chain(self.edge(result))
            .collect();
        self.join(&start, edges)
    }

    /// Calls whatever was given as a block.
    pub fn call_block(&mut self, block: &Value, args: &Args) -> Eval {
        self.call_bound(block, args, &Binding::default())
    }

    pub fn call_bound(&mut self, block: &Value, args: &Args, binding: &Binding) -> Eval {
        match block {
            Value::Proc(closure) => self.run_closure(closure, args, binding),
            Value::Sym(name) => {
                self.note_symbol(*name);
                let args = self.without_keywords(args);
                self.send(args.at(0), *name, &args.rest())
            }
            Value::Choice(_) => {
                self.each_case(block, |this, block| this.call_bound(block, args, binding))
            }
            Value::Data(DataKind::Unknown, _) => self.unread("a block that can't be traced"),
            _ => self.send(block, sym("call"), args),
        }
    }

    fn run_closure(&mut self, closure: &Closure, args: &Args, binding: &Binding) -> Eval {
        let routine = &closure.routine;
        self.note_block(closure);
        let this = binding
            .this
            .clone()
            .unwrap_or_else(|| self.peek(closure.frame, self.slots.this));
        let context = match binding.definee {
            Some(definee) => Rc::new(Context {
                definee,
                ..Context::clone(&closure.context)
            }),
            None => closure.context.clone(),
        };
        if routine.name.is(Routine::SHARED_SCOPE) {
            self.set(closure.frame, routine.name, args.at(0).clone());
            let outer = mem::replace(
                &mut self.scope,
                Scope {
                    frame: closure.frame,
                    this,
                    context,
                },
            );
            let result = self.in_loop_body(routine.line, |this| this.eval(&routine.body));
            self.scope = outer;
            return result;
        }
        if self.calls.len() > super::recursion::DEEPEST_CALL {
            return self.unread("calls that are nested too deeply");
        }
        let mut bound = self.bind(routine, &args.as_given(), !closure.is_lambda);
        bound
            .frame
            .0
            .push((self.slots.parent, self.frame_value(closure.frame)));
        bound.frame.0.push(match closure.is_lambda {
            true => (self.slots.home, Value::TRUE),
            false => (self.slots.key, Value::Int(i64::from(routine.line.number))),
        });
        match closure.is_lambda {
            true => self.followed(routine.line, &this.clone(), args, |machine| {
                machine.run_routine(routine, bound, this, context)
            }),
            false => self.run_routine(routine, bound, this, context),
        }
    }

    pub(super) fn frame_above(&mut self, frame: ObjId) -> Option<ObjId> {
        self.peek(frame, self.slots.parent).object()
    }

    /// The frame of the method or the lambda that the running code is in.
    pub(super) fn home_frame(&mut self) -> ObjId {
        let mut frame = self.scope.frame;
        while self.peek(frame, self.slots.home) == Value::Unset
            && let Some(above) = self.frame_above(frame)
        {
            frame = above;
        }
        frame
    }

    /// The frame of the `def` that the running code is in.
    pub(super) fn method_frame(&mut self) -> ObjId {
        let mut frame = self.scope.frame;
        while let Some(above) = self.frame_above(frame) {
            frame = above;
        }
        frame
    }

    pub(super) fn given_block(&mut self) -> Option<Value> {
        let frame = self.method_frame();
        Some(self.peek(frame, self.slots.block)).filter(|block| *block != Value::Unset)
    }
}
