//! What the `rescue`s, `ensure`s and `catch`es that are under way wait for.

use super::shape::Probe;
use super::{ClassId, Machine, Origin};
use crate::import::ruby::Sym;

#[derive(Clone, Copy)]
pub enum Handler {
    /// A `rescue` of this class, and whether outside code may raise it.
    Rescue(ClassId, bool),
    /// An `ensure`, or a `rescue` of a class that is computed.
    Any,
    /// A `catch` of this tag.
    Catch(Sym),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Awaited {
    Exception(ClassId),
    /// An exception, by its very class.
    Named(ClassId),
    /// Something that outside code may raise.
    Outside,
    Throw(Sym),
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

    fn takes(&mut self, handler: Handler, awaited: Awaited) -> bool {
        match (handler, awaited) {
            (Handler::Rescue(rescued, _), Awaited::Exception(raised)) => {
                self.is_kind(raised, rescued) != Some(false)
            }
            (Handler::Any, Awaited::Exception(_)) => true,
            (Handler::Rescue(rescued, _), Awaited::Named(raised)) => rescued == raised,
            (Handler::Rescue(_, is_outside), Awaited::Outside) => is_outside,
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
            Origin::Prelude => !name.starts_with("Active") && !name.starts_with("Action"),
            Origin::Outside => true,
        }
    }
}
