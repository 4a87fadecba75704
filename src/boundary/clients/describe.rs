//! The calls that led to a difference, in words.

use std::rc::Rc;

use super::Mismatch;
use crate::boundary::pair::store_differences;
use crate::boundary::shape::renaming;
use crate::boundary::trace::{Crossing, Element, show, side_by_side};
use crate::evidence;
use crate::findings::Clients;
use crate::interpreter::Search;

/// Each version's trace of one move.
pub type Turn = [Vec<Element>; 2];

#[derive(Clone, Default)]
pub struct History(Vec<Rc<Turn>>);

impl History {
    pub fn then(&self, turn: Turn) -> Self {
        Self([&self.0[..], &[Rc::new(turn)]].concat())
    }

    pub fn has_calls(&self) -> bool {
        let mut firsts = self.0.iter().filter_map(|turn| turn[0].first());
        firsts.any(|first| matches!(first.kind, Crossing::Call(_)))
    }

    /// The findings if it ends in `mismatch`, and the types that this reaches.
    pub(super) fn describe(&self, mismatch: &Mismatch, depth: u32) -> (Clients, Vec<String>) {
        let (pair, replies) = (mismatch.pair, mismatch.replies.each_ref());
        let Self(turns) = self.then(replies.map(|reply| reply.trace.clone()));
        let mut names = pair.names(replies.map(|reply| &*reply.run));
        let [old, new] = [0, 1].map(|i| Vec::from_iter(turns.iter().flat_map(|t| t[i].clone())));
        let traces = side_by_side(pair.versions, [&old, &new], &mut names);
        let calls = turns.iter().filter_map(|turn| turn[0].first());
        let calls = calls.map(|call| show(call, &mut names[0])).collect();
        let stores = [0, 1].map(|i| {
            let version = pair.versions[i];
            version.unaffected(&replies[i].run.end, &|atom| version.term(atom))
        });
        let (reaches, notes) = if let Some(i) = replies.iter().position(|r| r.next.is_none()) {
            let ending = pair.ending(i, &replies[i].run);
            let note = format!("in the last call {ending}, and the other does not");
            (Vec::new(), vec![note])
        } else if renaming(&stores[0], &stores[1]) == Search::Absent {
            store_differences(stores.each_ref())
        } else {
            let note = "the versions answer the last call differently";
            (Vec::new(), vec![note.to_owned()])
        };
        let clients = Clients {
            verdict: evidence::client_spreads(replies.map(|reply| &reply.run)),
            depth,
            calls,
            traces,
            notes,
        };
        (clients, reaches)
    }
}
