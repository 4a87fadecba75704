//! `raise`, `rescue` and `ensure`.
//!
//! The application's own code, Rails and calls on nil raise where they really do. Outside code
//! raises only inside a `rescue` that could take what it raises.

use super::flow::{Edge, ExitKind};
use super::handlers::{Awaited, Handler, passes_on};
use super::{ClassId, Classes, DataKind, Eval, Machine, Origin, Value};
use crate::import::ruby::{Node, Rescue, Sym, sym};
use crate::import::trace::{EventKind, Term};

/// Outside code need not raise where a handler would see just what it does if it raised earlier.
#[derive(Default)]
pub struct Raising {
    /// The objects from this one on are lost to the innermost handler.
    pub floor: u32,
    /// Whether it last did, and after how many events, unless an older object has changed since.
    pub last: Option<(Term, u32)>,
}

pub const SUSPENDED: &str = "__suspended";

/// How the body of an `ensure` has ended.
#[derive(Clone, Copy, Default)]
pub enum Ending {
    #[default]
    Normal,
    Raised,
    Jumped,
}

impl Machine {
    pub fn raise_named<T>(&mut self, class: &str) -> Eval<T> {
        match self.class_named(class) {
            Some(class) => self.raise_class(class),
            None => self.leave(ExitKind::Fatal, Value::Nil),
        }
    }

    fn raise_class<T>(&mut self, class: ClassId) -> Eval<T> {
        tracing::debug!(class = %self.classes[class].name, is_certain = self.is_certain(), at = %self.whereabouts(), "raised");
        if !self.awaits(Awaited::Exception(class)) {
            return self.leave(ExitKind::Fatal, Value::Nil);
        }
        // One that has no state is always the same object, or a handler would get a choice of hundreds.
        let exception = match self.classes[class].origin {
            Origin::Prelude => Value::Object(self.classes.singleton(class).object(), class.into()),
            Origin::Application | Origin::Outside => self.instance(class),
        };
        self.leave(ExitKind::Raise(class.into()), exception)
    }

    pub(super) fn raise(&mut self, exception: &Value) -> Eval {
        self.each_case(exception, |this, exception| match *exception {
            Value::Object(_, Classes::One(class)) if this.awaits(Awaited::Exception(class)) => {
                this.leave(ExitKind::Raise(class.into()), exception.clone())
            }
            Value::Object(..) => this.leave(ExitKind::Fatal, Value::Nil),
            Value::Class(class) => this.raise_class(class),
            _ => this.raise_named("Coexec::OutsideError"),
        })
    }

    /// A call on nil is announced as nil.
    pub(super) fn announce_raise(&mut self, exception: &Value) -> Eval<()> {
        if self.announces_raises && !self.is_booting {
            let coexec = Value::Class(self.builtin.coexec);
            self.call(&coexec, "about_to_raise", [exception.clone()])?;
        }
        Ok(())
    }

    pub(super) fn is_exception(&mut self, value: &Value) -> bool {
        self.class_named("Exception").is_some_and(|exception| {
            value.alternatives().any(|(_, one)| {
                let class = self.class_of(one);
                self.classes.is_a(class, exception)
            })
        })
    }

    /// Lets outside code raise here, if something waits for that.
    pub fn may_raise(&mut self) -> Eval<()> {
        self.constant_calls.impurities += 1;
        if !self.awaits(Awaited::Outside) {
            return Ok(());
        }
        let events = self.trace.len();
        if self
            .run
            .raising
            .last
            .is_some_and(|(raises, since)| since == events && self.decide(raises) == Some(false))
        {
            return Ok(());
        }
        let raises = self.unknown_truth();
        self.when(raises, |this| this.raise_named("Coexec::OutsideError"))?;
        self.run.raising.last = Some((raises, events));
        Ok(())
    }

    /// The prelude's handlers do the same whenever they are reached.
    fn as_innermost_handler(&mut self, is_own: bool, body: impl FnOnce(&mut Self) -> Eval) -> Eval {
        if !is_own {
            return body(self);
        }
        let outer = std::mem::replace(
            &mut self.run.raising,
            Raising {
                floor: self.objects,
                last: None,
            },
        );
        let result = body(self);
        self.run.raising = Raising {
            last: None,
            ..outer
        };
        result
    }

    /// The classes that a clause names. `None` stands for one that is computed.
    fn rescued(&mut self, clause: &Rescue) -> Eval<Vec<Option<ClassId>>> {
        if clause.classes.is_empty() {
            return Ok(vec![self.class_named("StandardError")]);
        }
        let items = self.arguments(&clause.classes)?.items().into_iter();
        Ok(items
            .map(|item| match item.value {
                Value::Class(class) if !self.has_own_matcher(class) => Some(class),
                _ => None,
            })
            .collect())
    }

    fn has_own_matcher(&mut self, class: ClassId) -> bool {
        let matcher = self.classes.find(self.classes.singleton(class), sym("==="));
        matcher.is_some_and(|it| it.owner != self.builtin.module)
    }

    pub(super) fn rescue(
        &mut self,
        body: &Node,
        clauses: &[Rescue],
        otherwise: Option<&Node>,
        is_retry: bool,
    ) -> Eval {
        let classes: Vec<_> = clauses
            .iter()
            .map(|clause| self.rescued(clause))
            .collect::<Eval<_>>()?;
        let (start, handlers, events) = (self.start(), self.run.handlers.len(), self.trace.len());
        let is_own = !self.sources[body.line.file].is_prelude;
        for (clause, classes) in clauses.iter().zip(&classes) {
            let passes_on = is_own && passes_on(clause);
            for class in classes {
                let handler = class.map(|class| Handler::Rescue {
                    class,
                    is_outside: self.can_come_from_outside(class) && !self.is_booting,
                    passes_on,
                });
                self.run.handlers.push(handler.unwrap_or(Handler::Any));
            }
        }
        // So that no handler goes unread for want of something that raises.
        let fails_first = is_own
            && self.run.handlers[handlers..].iter().any(|it| {
                matches!(
                    it,
                    Handler::Rescue {
                        is_outside: true,
                        ..
                    }
                )
            });
        let result = self.as_innermost_handler(is_own, |this| {
            if fails_first {
                this.may_raise()?;
            }
            this.eval(body)
        });
        self.run.handlers.truncate(handlers);
        let after_body = self.edge(result);
        let mut caught: Vec<Vec<Edge>> = vec![Vec::new(); clauses.len()];
        for exit in self.take_exits(&start, |kind| matches!(kind, ExitKind::Raise(_))) {
            self.sort_exit(exit.kind, exit.edge, &classes, &mut caught);
        }
        let mut edges = Vec::new();
        if let Some(edge) = after_body {
            self.resume(edge.state);
            let result = otherwise.map_or(Ok(edge.value), |node| self.eval(node));
            edges.extend(self.edge(result));
        }
        let handling = self.start();
        for (clause, caught) in clauses.iter().zip(caught) {
            let Some(edge) = self.merge_edges(caught) else {
                continue;
            };
            self.resume(edge.state);
            self.rescuing.push(edge.value.clone());
            let bound = clause
                .target
                .iter()
                .try_for_each(|target| self.assign(target, &edge.value));
            let result = bound.and_then(|()| self.caused_by(&edge.value, &clause.body));
            self.rescuing.pop();
            edges.extend(self.edge(result));
        }
        for exit in self.merged_exits(&handling, |kind| kind == ExitKind::Retry) {
            self.resume(exit.edge.state);
            let result = if is_retry {
                self.give_up_retrying(events)
            } else {
                self.rescue(body, clauses, otherwise, true)
            };
            edges.extend(self.edge(result));
        }
        self.join(&start, edges)
    }

    /// Hands an exception to the clauses that may take it, and on to those further out.
    fn sort_exit(
        &mut self,
        kind: ExitKind,
        mut edge: Edge,
        classes: &[Vec<Option<ClassId>>],
        caught: &mut [Vec<Edge>],
    ) {
        let ExitKind::Raise(Classes::One(raised)) = kind else {
            return;
        };
        for (classes, caught) in classes.iter().zip(caught) {
            let answers: Vec<_> = classes
                .iter()
                .map(|it| it.and_then(|rescued| self.is_kind(raised, rescued)))
                .collect();
            if answers.contains(&Some(true)) {
                return caught.push(edge);
            }
            if answers.contains(&None) {
                let is_taken = self.unknown_truth();
                let [taken, passed] = [is_taken, !is_taken].map(|condition| {
                    self.resume(edge.state.clone());
                    self.assume(condition);
                    Edge {
                        state: self.state(),
                        value: edge.value.clone(),
                    }
                });
                caught.push(taken);
                edge = passed;
            }
        }
        let kind = if self.awaits(Awaited::Exception(raised)) {
            kind
        } else {
            ExitKind::Fatal
        };
        self.resume(edge.state);
        _ = self.leave::<()>(
            kind,
            if kind == ExitKind::Fatal {
                Value::Nil
            } else {
                edge.value
            },
        );
    }

    /// A third attempt adds nothing, as long as one that fails leaves no write behind.
    fn give_up_retrying(&mut self, since: u32) -> Eval {
        let (mut transactions, mut leaves_writes) = (0, false);
        for event in &self.trace.events()[since as usize..] {
            transactions += i32::from(matches!(event.kind, EventKind::Begin))
                - i32::from(matches!(event.kind, EventKind::End { .. }));
            leaves_writes |= transactions == 0 && event.kind.is_write();
        }
        if leaves_writes {
            self.gap("a `retry` of writes outside a transaction", None);
        }
        self.leave(ExitKind::Fatal, Value::Nil)
    }

    pub(super) fn ensure(&mut self, body: &Node, cleanup: &Node) -> Eval {
        // The prelude's own only put objects in order, which is nothing to a run that is ending.
        let is_own = !self.sources[body.line.file].is_prelude;
        let (start, handlers) = (self.start(), self.run.handlers.len());
        self.run.handlers.extend(is_own.then_some(Handler::Any));
        let result = self.as_innermost_handler(is_own, |this| this.eval(body));
        self.run.handlers.truncate(handlers);
        let ended = self.edge(result);
        for exit in self.merged_exits(&start, |kind| {
            ![ExitKind::Fatal, ExitKind::Throw(sym(SUSPENDED))].contains(&kind)
        }) {
            self.resume(exit.edge.state);
            self.hold(&exit.edge.value);
            let is_raising = matches!(exit.kind, ExitKind::Raise(_));
            self.rescuing
                .extend(is_raising.then(|| exit.edge.value.clone()));
            self.ending = if is_raising {
                Ending::Raised
            } else {
                Ending::Jumped
            };
            let cleaned = match is_raising {
                true => self.caused_by(&exit.edge.value, cleanup),
                false => self.eval(cleanup),
            };
            self.rescuing
                .truncate(self.rescuing.len() - usize::from(is_raising));
            _ = cleaned.and_then(|_| {
                if is_raising {
                    self.raise(&exit.edge.value)
                } else {
                    self.leave(exit.kind, exit.edge.value)
                }
            });
        }
        let edge = ended.ok_or(super::Dead)?;
        self.resume(edge.state);
        self.ending = Ending::Normal;
        self.eval(cleanup)?;
        Ok(edge.value)
    }

    /// The exception that is being handled.
    pub(super) fn current_exception(&mut self) -> Value {
        self.constant_calls.impurities += 1;
        if let Some(exception) = self.rescuing.last() {
            return exception.clone();
        }
        // A summary doesn't see the one that its caller is handling.
        if let Some(inputs) = &mut self.run.inputs {
            inputs.is_spoilt = true;
        }
        self.unknown(DataKind::Plain)
    }

    pub(super) fn handling(
        &mut self,
        handler: Handler,
        body: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        self.run.handlers.push(handler);
        let result = body(self);
        self.run.handlers.pop();
        result
    }

    pub(super) fn throw(&mut self, tag: Sym, value: Value) -> Eval {
        match self.awaits(Awaited::Throw(tag)) {
            true => self.leave(ExitKind::Throw(tag), value),
            false => self.raise_named("UncaughtThrowError"),
        }
    }
}
