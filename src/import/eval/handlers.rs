//! What the `rescue`s, `ensure`s and `catch`es that are under way wait for.

use super::flow::{Exit, ExitKind};
use super::shape::Probe;
use super::{ClassId, Classes, Dead, Eval, Machine, Origin, Value};
use crate::import::ruby::{Argument, Kind, Node, Rescue, Sym};

/// Stands for an exception that nothing rescues, for a handler that goes by what caused it.
const CAUSED: &str = "Coexec::Caused";

#[derive(Clone, Copy)]
pub enum Handler {
    Rescue {
        class: ClassId,
        /// Whether outside code may raise it.
        is_outside: bool,
        /// Whether it ends by raising it again, and so is not ready for it.
        passes_on: bool,
    },
    /// An `ensure`, or a `rescue` of a class that is computed.
    Any,
    /// A `catch` of this tag.
    Catch(Sym),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Awaited {
    Exception(ClassId),
    /// An exception, by a `rescue` and not just an `ensure`.
    Rescued(ClassId),
    /// An exception, by its very class.
    Named(ClassId),
    /// Something that outside code may raise.
    Outside,
    Throw(Sym),
}

/// Whether a handler's last statement raises what it has rescued, and it never tries again.
pub(super) fn passes_on(clause: &Rescue) -> bool {
    let last = match &clause.body.kind {
        Kind::Sequence(parts) => parts.last(),
        _ => Some(&clause.body),
    };
    let Some(Kind::Call(call)) = last.map(|it| &it.kind) else {
        return false;
    };
    let is_the_same = match (
        &call.arguments[..],
        clause.target.as_ref().map(|it| &it.kind),
    ) {
        ([], _) => true,
        ([Argument::Plain(given)], Some(Kind::Local(held, _))) => {
            matches!(given.kind, Kind::Local(name, _) if name == *held)
        }
        _ => false,
    };
    let mut retries = false;
    (clause.body).walk(&mut |it| retries |= matches!(it.kind, Kind::Retry));
    call.receiver.is_none() && call.name.is("raise") && is_the_same && !retries
}

impl Machine {
    /// Whether some handler may take it. A summary then fits only the callers that agree.
    pub fn awaits(&mut self, awaited: Awaited) -> bool {
        if (0..self.run.handlers.len()).any(|at| self.takes(self.run.handlers[at], awaited)) {
            return true;
        }
        let Some(inputs) = &self.run.inputs else {
            return false;
        };
        if let Some(&known) = inputs.awaited.get(&awaited) {
            return known;
        }
        let answer = self.in_caller(|this| this.awaits(awaited));
        if let Some(inputs) = &mut self.run.inputs {
            inputs.awaited.insert(awaited, answer);
            inputs.probes.push(Probe::Awaits(awaited, answer));
        }
        answer
    }

    /// Runs the code that deals with an exception, which is then the cause of any that it raises.
    pub(super) fn caused_by(&mut self, cause: &Value, body: &Node) -> Eval {
        let marker = self.class_named(CAUSED).filter(|&marker| {
            !self.sources[body.line.file].is_prelude
                && self.awaits(Awaited::Named(marker))
                && (cause.alternatives())
                    .any(|it| self.awaits(Awaited::Rescued(self.class_of(it.1))))
        });
        let Some(marker) = marker else {
            return self.eval(body);
        };
        let start = self.start();
        let result = self.handling(Handler::Any, |this| this.eval(body));
        let ended = self.edge(result);
        for Exit { kind, edge } in self.merged_exits(&start, |it| matches!(it, ExitKind::Raise(_)))
        {
            self.resume(edge.state);
            let exception = match kind {
                ExitKind::Raise(Classes::One(class)) if self.awaits(Awaited::Rescued(class)) => {
                    Ok(edge.value)
                }
                _ => self.call(&Value::Class(marker), "new", [cause.clone()]),
            };
            _ = exception.and_then(|it| self.raise(&it));
        }
        let edge = ended.ok_or(Dead)?;
        self.resume(edge.state);
        Ok(edge.value)
    }

    fn takes(&mut self, handler: Handler, awaited: Awaited) -> bool {
        match (handler, awaited) {
            (
                Handler::Rescue { class, .. },
                Awaited::Exception(raised) | Awaited::Rescued(raised),
            ) => self.is_kind(raised, class) != Some(false),
            (Handler::Any, Awaited::Exception(_)) => true,
            (
                Handler::Rescue {
                    class, passes_on, ..
                },
                Awaited::Named(raised),
            ) => class == raised && !passes_on,
            (Handler::Rescue { is_outside, .. }, Awaited::Outside) => is_outside,
            (Handler::Catch(caught), Awaited::Throw(thrown)) => caught == thrown,
            _ => false,
        }
    }

    /// `None` if it depends on classes that were not read.
    pub(super) fn is_kind(&mut self, raised: ClassId, rescued: ClassId) -> Option<bool> {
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

    pub(super) fn can_come_from_outside(&self, class: ClassId) -> bool {
        let name = self.classes[class].name.text();
        match self.classes[class].origin {
            Origin::Application => false,
            Origin::Prelude => {
                !name.starts_with("Active") && !name.starts_with("Action") && *name != *CAUSED
            }
            Origin::Outside => true,
        }
    }
}
