//! What a raise does: it unwinds the stack to a handler, undoing each transaction on its way.

use super::frame::{Code, Frame};
use super::machine::{Machine, Stop};
use super::{EventKind, Fact, Store};
use crate::model::{Exception, Failure, Stmt, StmtKind, assigned_variables};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Destination {
    /// By the height of its `try` on the stack, and its rank there.
    Handler(usize, usize),
    /// Nothing rescues it. With no failures it is a refusal.
    Nowhere(Vec<Failure>),
}

impl Machine<'_> {
    /// Raises whatever one statement has found wrong. A database would name just one of several
    /// things, so where they have different handlers, the run has a choice.
    pub(super) fn raise(&mut self, exceptions: impl IntoIterator<Item = Exception>) {
        let (mut destinations, mut unrescued) = (Vec::new(), None::<Vec<_>>);
        for exception in exceptions {
            match self.handler_of(&exception) {
                Some(handler) => destinations.push(handler),
                None => unrescued
                    .get_or_insert_default()
                    .extend(exception.failure().cloned()),
            }
        }
        destinations.extend(unrescued.map(Destination::Nowhere));
        if !destinations.is_empty() {
            self.now.stack.push(Frame::Raising(destinations));
        }
    }

    fn handler_of(&self, exception: &Exception) -> Option<Destination> {
        let mut frames = self.now.stack.iter().enumerate().rev();
        frames.find_map(|(height, frame)| match frame {
            Frame::Try(_, Code(handlers)) => {
                let rank = handlers
                    .iter()
                    .position(|each| each.rescues == *exception)?;
                Some(Destination::Handler(height, rank))
            }
            _ => None,
        })
    }

    /// A run that nothing rescues stays as it is, to show where it failed.
    pub(super) fn go_to(&mut self, destination: Destination) -> Option<Stop> {
        let (height, rank) = match destination {
            Destination::Handler(height, rank) => (height, rank),
            Destination::Nowhere(failures) if failures.is_empty() => return Some(Stop::Refused),
            Destination::Nowhere(failures) => return Some(Stop::Failed(failures)),
        };
        while let Some(frame) = self.leave() {
            match frame {
                Frame::Try(Code(stmt), Code(handlers)) if self.now.stack.len() == height => {
                    self.perform_at(stmt, handlers[rank].span, |_| EventKind::Rescued);
                    self.enter(&handlers[rank].body);
                    break;
                }
                Frame::Transaction(Code(stmt), before) => self.perform(stmt, |store| {
                    *store = rolled_back(stmt, before, store);
                    EventKind::RolledBack
                }),
                _ => {}
            }
        }
        None
    }
}

/// The store in which a transaction began, but for the variables that it assigns.
fn rolled_back(transaction: &Stmt, mut before: Store, now: &Store) -> Store {
    let StmtKind::Transaction(body) = &transaction.kind else {
        return before;
    };
    let assigned = assigned_variables(body);
    let is_kept = |fact: &Fact| matches!(fact, Fact::Member(var, _) if assigned.contains(var));
    before.retain(|fact| !is_kept(fact));
    before.extend(now.iter().filter(|fact| is_kept(fact)).cloned());
    before.drop_dead_facts();
    before
}
