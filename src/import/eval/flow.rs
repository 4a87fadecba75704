//! Branching, leaving early, and meeting again.

use super::heap::Heap;
use super::path::Path;
use super::{Classes, Machine, ObjId, Value};
use crate::import::ruby::{Line, Sym};
use crate::import::trace::{EventKind, Term};

/// So many edges are merged one by one, which gives the plainest conditions.
const MOST_IN_A_ROW: usize = 8;

/// No run goes on from here. Those that got here have left by an [`Exit`].
#[derive(Clone, Copy, Debug)]
pub struct Dead;

pub type Eval<T = Value> = Result<T, Dead>;

#[derive(Clone)]
pub struct State {
    pub heap: Heap,
    pub path: Path,
}

/// The runs that have got somewhere.
#[derive(Clone)]
pub struct Edge {
    pub state: State,
    pub value: Value,
}

pub struct Exit {
    pub kind: ExitKind,
    pub edge: Edge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitKind {
    /// From the method, the lambda or the block that has this frame.
    Return(ObjId),
    /// From the call to which the block at this line of this frame was given.
    Break(ObjId, Line),
    /// From the body of the `while` or the `for` at this line of this frame.
    Next(ObjId, Line),
    Raise(Classes),
    Throw(Sym),
    Retry,
    /// An exception that nothing will rescue, so that only its path matters.
    Fatal,
}

/// Where a construct began.
pub struct Start {
    path: Path,
    pub exits: usize,
    held: usize,
}

impl Machine {
    pub(super) fn state(&self) -> State {
        State {
            heap: self.run.heap.clone(),
            path: self.run.paths.current.clone(),
        }
    }

    pub(super) fn resume(&mut self, state: State) {
        self.run.heap = state.heap;
        self.run.paths.switch(state.path);
    }

    pub(super) fn start(&self) -> Start {
        Start {
            path: self.run.paths.current.clone(),
            exits: self.run.exits.len(),
            held: self.run.held.len(),
        }
    }

    pub(super) fn edge(&self, result: Eval) -> Option<Edge> {
        result.ok().map(|value| Edge {
            state: self.state(),
            value,
        })
    }

    pub(super) fn leave<T>(&mut self, kind: ExitKind, value: Value) -> Eval<T> {
        self.escape(&value);
        let mut state = self.state();
        if kind == ExitKind::Fatal {
            // An application that can't boot has no runs.
            if self.is_booting {
                return Err(Dead);
            }
            state.heap = Heap::default();
        }
        self.run.exits.push(Exit {
            kind,
            edge: Edge { state, value },
        });
        Err(Dead)
    }

    pub(super) fn take_exits(
        &mut self,
        start: &Start,
        is_wanted: impl Fn(ExitKind) -> bool,
    ) -> Vec<Exit> {
        self.run
            .exits
            .extract_if(start.exits.., |exit| is_wanted(exit.kind))
            .collect()
    }

    /// The exits since `start`, merged by their kinds. It leaves the state anywhere.
    pub(super) fn merged_exits(
        &mut self,
        start: &Start,
        is_wanted: impl Fn(ExitKind) -> bool,
    ) -> Vec<Exit> {
        let mut groups: Vec<(ExitKind, Vec<Edge>)> = Vec::new();
        for Exit { kind, edge } in self.take_exits(start, is_wanted) {
            match groups.iter_mut().find(|group| group.0 == kind) {
                Some(group) => group.1.push(edge),
                None => groups.push((kind, vec![edge])),
            }
        }
        let merged = groups.into_iter().filter_map(|(kind, edges)| {
            Some(Exit {
                kind,
                edge: self.merge_edges(edges)?,
            })
        });
        merged.collect()
    }

    /// Runs `body`, and goes on from where it ends or leaves in this way.
    pub(super) fn catching(
        &mut self,
        kind: ExitKind,
        body: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        let start = self.start();
        let result = body(self);
        let caught = self.take_exits(&start, |it| it == kind);
        if caught.is_empty() {
            return result;
        }
        let edges = caught
            .into_iter()
            .map(|exit| exit.edge)
            .chain(self.edge(result))
            .collect();
        self.join(&start, edges)
    }

    pub(super) fn merge_edges(&mut self, edges: Vec<Edge>) -> Option<Edge> {
        self.merge_in_pairs(edges, false)
    }

    /// Neighbours first, as they differ least.
    fn merge_in_pairs(&mut self, mut edges: Vec<Edge>, fuses: bool) -> Option<Edge> {
        if edges.len() <= 1 || self.is_overdue() {
            return edges.pop().filter(|_| edges.is_empty());
        }
        let rest = edges.split_off(if edges.len() > MOST_IN_A_ROW {
            edges.len() / 2
        } else {
            1
        });
        let mut later = self.merge_in_pairs(rest, fuses)?;
        let mut earlier = self.merge_in_pairs(edges, fuses)?;
        if fuses {
            self.fuse([&mut earlier, &mut later]);
        }
        let selector = self.join_paths(&earlier.state.path, &later.state.path);
        let heap = self.merge_heaps(selector, &earlier.state.heap, &later.state.heap);
        let value = self.choose(selector, &earlier.value, &later.value);
        Some(Edge {
            state: State {
                heap,
                path: self.run.paths.current.clone(),
            },
            value,
        })
    }

    pub(super) fn join(&mut self, start: &Start, edges: Vec<Edge>) -> Eval {
        let has_escapes = self.run.exits.len() > start.exits;
        self.run.held.truncate(start.held);
        let merged = self.merge_in_pairs(edges, !self.is_booting);
        let Edge { mut state, value } = merged.ok_or(Dead)?;
        self.hold(&value);
        if !has_escapes && self.conditions_since(&start.path, &state.path) != Term::TRUE {
            state.path = start.path.clone();
        }
        self.resume(state);
        Ok(value)
    }

    pub fn branch(
        &mut self,
        condition: Term,
        then: impl FnOnce(&mut Self) -> Eval,
        otherwise: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        if let Some(holds) = condition.known() {
            return if holds { then(self) } else { otherwise(self) };
        }
        self.constant_calls.impurities += 1;
        let condition = self.simplify(condition);
        match condition.known() {
            Some(true) => return then(self),
            Some(false) => return otherwise(self),
            None => {}
        }
        self.settle_boot();
        let (start, before) = (self.start(), self.state());
        if !self.assume(condition) {
            self.resume(before);
            self.learn(&[!condition]);
            return otherwise(self);
        }
        let path = self.run.paths.current.clone();
        self.run.paths.switch(before.path.clone());
        if !self.assume(!condition) {
            self.resume(before);
            self.learn(&[condition]);
            return then(self);
        }
        let other = self.run.paths.current.clone();
        self.run.paths.switch(path);
        let result = then(self).map(|value| self.narrow(&value));
        let first = self.edge(result);
        self.resume(State {
            path: other,
            ..before
        });
        self.run.held.truncate(start.held);
        let result = otherwise(self).map(|value| self.narrow(&value));
        let edges = first.into_iter().chain(self.edge(result)).collect();
        self.join(&start, edges)
    }

    pub fn when(&mut self, condition: Term, body: impl FnOnce(&mut Self) -> Eval) -> Eval {
        self.branch(condition, body, |_| Ok(Value::Nil))
    }

    /// Ends the runs on which a condition holds, as no real run is among them.
    pub fn rule_out(&mut self, condition: Term) -> Eval {
        self.when(condition, |this| this.leave(ExitKind::Fatal, Value::Nil))
    }

    /// Runs `body` for the first case whose condition holds, or else for the last.
    pub fn cases<T>(
        &mut self,
        cases: &[(Term, T)],
        body: &mut dyn FnMut(&mut Self, &T) -> Eval,
    ) -> Eval {
        let body = std::cell::RefCell::new(body);
        match cases {
            [] => Err(Dead),
            [(condition, last)] => {
                self.learn(
                    &[*condition]
                        .into_iter()
                        .filter(|it| self.decide(*it).is_none())
                        .collect::<Vec<_>>(),
                );
                body.borrow_mut()(self, last)
            }
            [(condition, first), rest @ ..] => self.branch(
                *condition,
                |this| body.borrow_mut()(this, first),
                |this| this.cases(rest, *body.borrow_mut()),
            ),
        }
    }

    /// Runs `body` for each alternative of a value.
    pub fn each_case(
        &mut self,
        value: &Value,
        mut body: impl FnMut(&mut Self, &Value) -> Eval,
    ) -> Eval {
        let value = self.narrow(value);
        match &value {
            Value::Choice(cases) => {
                let cases: Vec<_> = cases.iter().map(|it| (it.0, it)).collect();
                self.cases(&cases, &mut |this, (when, own)| {
                    this.learn_alternative(&value, *when);
                    body(this, own)
                })
            }
            only => body(self, only),
        }
    }

    /// Whether every run gets here, once.
    pub fn is_certain(&self) -> bool {
        self.guard() == Term::TRUE && self.run.watches.is_empty()
    }

    /// A file that is loaded under a condition is loaded for good, and must see what came before.
    pub(super) fn settle_boot(&mut self) {
        if self.is_booting && self.is_certain() && self.run.exits.is_empty() {
            self.commit();
        }
    }

    pub fn emit(&mut self, condition: Term, kind: EventKind) {
        let condition = self.simplify(condition);
        if condition != Term::FALSE {
            let guard = self.trace.and(self.guard(), condition);
            self.trace.push(guard, self.site, kind);
        }
    }

    /// Runs `body` as a transaction, which an exception undoes, and with `is_strict` any jump out.
    pub fn transaction(&mut self, is_strict: Term, body: impl FnOnce(&mut Self) -> Eval) -> Eval {
        let (start, guard, site) = (self.start(), self.guard(), self.site);
        let begin = self.trace.push(guard, site, EventKind::Begin);
        let result = body(self);
        let exits = &self.run.exits[start.exits..];
        let jumps = exits
            .iter()
            .filter(|it| !matches!(it.kind, ExitKind::Raise(_) | ExitKind::Fatal));
        let jumps = Vec::from_iter(jumps.map(|exit| exit.edge.state.path.conjunction()));
        let is_plain = jumps.len() == exits.len() && (jumps.is_empty() || is_strict == Term::FALSE);
        let commits = match is_plain && result.is_ok() {
            true => Term::TRUE,
            false => {
                let mut each =
                    Vec::from_iter(jumps.into_iter().map(|it| self.trace.and(it, !is_strict)));
                each.extend(result.is_ok().then(|| self.run.paths.current.conjunction()));
                self.trace.either(&each)
            }
        };
        self.trace.push(
            guard,
            site,
            EventKind::End {
                start: begin,
                commits,
            },
        );
        result
    }

    /// Runs `body`, or undoes it if that takes more than so many steps.
    pub(super) fn within(
        &mut self,
        steps: u64,
        body: impl FnOnce(&mut Self) -> Eval,
    ) -> Option<Eval> {
        let (state, exits, notes, events) = (
            self.state(),
            self.run.exits.len(),
            self.run.notes.len(),
            self.trace.len(),
        );
        let outer = self.deadline;
        self.deadline = outer.min(self.steps() + steps);
        let result = body(self);
        let is_done = !self.is_overdue();
        // It is 0 once the ids of objects have run out.
        self.deadline = if self.deadline == 0 { 0 } else { outer };
        if is_done {
            return Some(result);
        }
        self.resume(state);
        self.run.exits.truncate(exits);
        self.run.notes.truncate(notes);
        self.run.raising.last = None;
        self.trace.truncate(events);
        None
    }

    /// What `body` would note and emit, with the state left as it is.
    pub fn attempt(&mut self, body: impl FnOnce(&mut Self) -> Eval) -> (Vec<super::Note>, bool) {
        let (state, exits, notes, events) = (
            self.state(),
            self.run.exits.len(),
            self.run.notes.len(),
            self.trace.len(),
        );
        _ = body(self);
        let emitted = self.trace.events()[events as usize..]
            .iter()
            .any(|event| event.kind.is_write());
        self.resume(state);
        self.run.exits.truncate(exits);
        self.trace.truncate(events);
        (self.run.notes.split_off(notes), emitted)
    }
}
