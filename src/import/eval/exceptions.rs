//! `raise`, `rescue` and `ensure`.
//!
//! The application's own code, Rails and calls on nil raise where they really do. Outside code
//! raises only inside a `rescue` that could take what it raises.

use super::flow::{Edge, ExitKind};
use super::{ClassId, Classes, DataKind, Eval, Machine, Origin, Value};
use crate::import::ruby::{Node, Rescue, Sym, sym};
use crate::import::trace::{EventKind, Term};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Handler {
    /// A `rescue` of this class, and whether outside code may raise it.
    Rescue(ClassId, bool),
    /// An `ensure`, or a `rescue` of a class that is computed.
    Any,
    /// A `catch` of this tag.
    Catch(Sym),
}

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
        if !self.may_be_caught(class) {
            return self.leave(ExitKind::Fatal, Value::Nil);
        }
        let exception = self.instance(class);
        self.leave(ExitKind::Raise(class.into()), exception)
    }

    pub(super) fn raise(&mut self, exception: &Value) -> Eval {
        self.each_case(exception, |this, exception| match *exception {
            Value::Object(_, Classes::One(class)) if this.may_be_caught(class) => {
                this.leave(ExitKind::Raise(class.into()), exception.clone())
            }
            Value::Object(..) => this.leave(ExitKind::Fatal, Value::Nil),
            Value::Class(class) => this.raise_class(class),
            _ => this.raise_named("Coexec::OutsideError"),
        })
    }

    pub(super) fn is_exception(&mut self, value: &Value) -> bool {
        self.class_named("Exception").is_some_and(|exception| {
            value.alternatives().any(|(_, one)| {
                let class = self.class_of(one);
                self.classes.is_a(class, exception)
            })
        })
    }

    /// `None` if it depends on classes that were not read.
    fn is_kind(&mut self, raised: ClassId, rescued: ClassId) -> Option<bool> {
        let is_general = |this: &Self, class: ClassId| {
            matches!(
                &*this.classes[class].name.text(),
                "Exception" | "StandardError"
            )
        };
        let is_outside = self.classes[raised].name.is("Coexec::OutsideError")
            || self.classes.outside_ancestor(raised).is_some();
        match self.classes.is_a(raised, rescued) || is_general(self, rescued) && is_outside {
            true => Some(true),
            false if is_outside && self.can_come_from_outside(rescued) => None,
            false => Some(false),
        }
    }

    fn can_come_from_outside(&self, class: ClassId) -> bool {
        let name = self.classes[class].name.text();
        match self.classes[class].origin {
            Origin::Application => false,
            Origin::Prelude => !name.starts_with("Active") && !name.starts_with("Action"),
            Origin::Outside => true,
        }
    }

    fn may_be_caught(&mut self, class: ClassId) -> bool {
        (0..self.handlers.len()).any(|at| match self.handlers[at] {
            Handler::Rescue(rescued, _) => self.is_kind(class, rescued) != Some(false),
            Handler::Any => true,
            Handler::Catch(_) => false,
        })
    }

    /// Whether a `rescue` that is under way names this very class.
    pub fn is_expected(&self, class: ClassId) -> bool {
        self.handlers
            .iter()
            .any(|it| matches!(it, Handler::Rescue(rescued, _) if *rescued == class))
    }

    /// Lets outside code raise here, if something waits for that.
    pub fn may_raise(&mut self) -> Eval<()> {
        self.constant_calls.impurities += 1;
        if !self
            .handlers
            .iter()
            .any(|it| matches!(it, Handler::Rescue(_, true)))
        {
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
            .map(|item| {
                if let Value::Class(class) = item.value {
                    Some(class)
                } else {
                    None
                }
            })
            .collect())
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
        let (start, handlers, events) = (self.start(), self.handlers.len(), self.trace.len());
        let is_own = !self.sources[body.line.file].is_prelude;
        for class in classes.iter().flatten() {
            let handler = class.map(|class| {
                Handler::Rescue(class, self.can_come_from_outside(class) && !self.is_booting)
            });
            self.handlers.push(handler.unwrap_or(Handler::Any));
        }
        // So that no handler goes unread for want of something that raises.
        let fails_first = is_own
            && self.handlers[handlers..]
                .iter()
                .any(|it| matches!(it, Handler::Rescue(_, true)));
        let result = self.as_innermost_handler(is_own, |this| {
            if fails_first {
                this.may_raise()?;
            }
            this.eval(body)
        });
        self.handlers.truncate(handlers);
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
            let result = bound.and_then(|()| self.eval(&clause.body));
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
        let kind = if self.may_be_caught(raised) {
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
        let (start, handlers) = (self.start(), self.handlers.len());
        self.handlers.extend(is_own.then_some(Handler::Any));
        let result = self.as_innermost_handler(is_own, |this| this.eval(body));
        self.handlers.truncate(handlers);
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
            let cleaned = self.eval(cleanup);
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
        self.rescuing
            .last()
            .cloned()
            .unwrap_or_else(|| self.unknown(DataKind::Plain))
    }

    pub(super) fn handling(
        &mut self,
        handler: Handler,
        body: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        self.handlers.push(handler);
        let result = body(self);
        self.handlers.pop();
        result
    }

    pub(super) fn throw(&mut self, tag: Sym, value: Value) -> Eval {
        match self.handlers.contains(&Handler::Catch(tag)) {
            true => self.leave(ExitKind::Throw(tag), value),
            false => self.raise_named("UncaughtThrowError"),
        }
    }
}
