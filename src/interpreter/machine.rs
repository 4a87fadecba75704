//! A small-step machine that pauses wherever a run has a choice.
//!
//! It makes no choice itself, so replays, random runs and exhaustive searches share one semantics.

use super::budget::{Exhausted, Meter};
use super::eval::Evaluator;
use super::frame::{Code, Configuration, Frame, LoopFrame};
use super::{Atom, Delta, Event, EventKind, Fact, Iteration, Start, Store, write};
use crate::model::{Action, Failure, Model, Stmt, StmtKind, VarId, WriteOp};
use crate::source::Span;

/// What all the runs of one action from one start share.
pub(super) struct Program<'m> {
    pub model: &'m Model,
    pub action: &'m Action,
    pub start: &'m Start,
    /// The start's store, with the parameters bound.
    pub initial: Store,
}

impl<'m> Program<'m> {
    pub fn new(model: &'m Model, action: &'m Action, start: &'m Start) -> Self {
        let mut initial = start.store.clone();
        for (&param, members) in action.params.iter().zip(&start.arguments) {
            initial.extend(members.iter().map(|each| Fact::Member(param, each.clone())));
        }
        Self {
            model,
            action,
            start,
            initial,
        }
    }

    pub fn evaluator<'a>(&'a self, store: &'a Store) -> Evaluator<'a> {
        Evaluator::new(self.model, &self.initial, store)
    }
}

#[derive(Clone)]
pub(super) struct Machine<'m> {
    pub program: &'m Program<'m>,
    pub now: Configuration<'m>,
    /// The choices made so far, from which the run can be replayed.
    pub choices: Vec<usize>,
    /// How many `maybe`s and `pick`s it has finished.
    pub decisions: usize,
    /// Kept only by a replay.
    pub events: Option<Vec<Event>>,
    /// The enclosing iterations that are not on the stack, where one iteration runs by itself.
    outside: &'m [Iteration],
}

/// Why the machine handed control back.
pub(super) enum Pause {
    /// It awaits [`Machine::choose`] among this many options, at least one.
    Choice(usize),
    /// A loop's iterations are known, and none has begun.
    LoopReached,
    /// The run has reached a recursion's cut-off, past which its course is unknown.
    CutOff,
    Stopped(Stop),
}

#[derive(Clone)]
pub(super) enum Stop {
    /// Nothing is left to run. The constraints are yet to be checked.
    Finished,
    Refused,
    Failed(Vec<Failure>),
}

impl<'m> Machine<'m> {
    pub fn new(program: &'m Program<'m>) -> Self {
        let body = Frame::Block(Code(&program.action.body), 0);
        Self::running(program, program.initial.clone(), body, &[])
    }

    /// A machine that finishes when `frame` does.
    pub fn running(
        program: &'m Program<'m>,
        store: Store,
        frame: Frame<'m>,
        outside: &'m [Iteration],
    ) -> Self {
        let stack = vec![frame];
        Self {
            program,
            now: Configuration { store, stack },
            choices: Vec::new(),
            decisions: 0,
            events: None,
            outside,
        }
    }

    /// Runs up to the next pause.
    pub fn advance(&mut self, meter: &mut Meter) -> Result<Pause, Exhausted> {
        loop {
            meter.step()?;
            if let Some(pause) = self.step() {
                return Ok(pause);
            }
        }
    }

    fn step(&mut self) -> Option<Pause> {
        let Configuration { store, stack } = &mut self.now;
        let Some(top) = stack.last_mut() else {
            return Some(Pause::Stopped(Stop::Finished));
        };
        match top {
            Frame::Block(Code(block), begun) => {
                if let Some(stmt) = block.get(*begun) {
                    *begun += 1;
                    return self.execute(stmt);
                }
            }
            Frame::Call(_) | Frame::Try(..) | Frame::Transaction(..) => {}
            Frame::DeadEnd => return Some(Pause::Stopped(Stop::Refused)),
            Frame::Raising(destinations) if destinations.len() > 1 => {
                return Some(Pause::Choice(destinations.len()));
            }
            Frame::Raising(destinations) => {
                let destination = destinations.pop();
                stack.pop();
                return self.go_to(destination?).map(Pause::Stopped);
            }
            Frame::Loop(frame) => {
                if frame.current.take().is_some() {
                    store.unbind(frame.code.0.var);
                }
                if !frame.pending.is_empty() {
                    return Some(Pause::Choice(frame.pending.len()));
                }
            }
            Frame::Maybe(..) => return Some(Pause::Choice(2)),
            Frame::PickOne(_, _, candidates) => return Some(Pause::Choice(candidates.len())),
            Frame::PickSubset { undecided, .. } if !undecided.is_empty() => {
                return Some(Pause::Choice(2));
            }
            Frame::PickSubset {
                stmt, var, taken, ..
            } => {
                let (stmt, var, taken) = (stmt.0, *var, std::mem::take(taken));
                self.bind_picked(stmt, var, taken);
            }
        }
        self.leave();
        None
    }

    /// Takes the top frame off the stack, and its variables out of the store.
    pub fn leave(&mut self) -> Option<Frame<'m>> {
        let (frame, store) = (self.now.stack.pop()?, &mut self.now.store);
        let unbind = |var| store.unbind(var);
        match &frame {
            Frame::Block(Code(block), begun) => {
                block[..*begun].iter().filter_map(declared).for_each(unbind);
            }
            Frame::Call(Code(arguments)) => {
                arguments.iter().map(|(param, _)| *param).for_each(unbind)
            }
            Frame::Loop(each) => each
                .current
                .iter()
                .map(|_| each.code.0.var)
                .for_each(unbind),
            _ => {}
        }
        Some(frame)
    }

    /// Takes one of the options that the last [`Pause::Choice`] counted.
    pub fn choose(&mut self, option: usize) {
        self.choices.push(option);
        match self.now.stack.last_mut() {
            Some(Frame::Loop(frame)) => {
                let iteration = frame.pending.remove(option);
                frame.current = Some(iteration.clone());
                let (stmt, code) = (frame.stmt.0, frame.code.0);
                self.perform(stmt, |store| {
                    if store.is_readable(&iteration.member) {
                        store.insert(Fact::Member(code.var, iteration.member.clone()));
                    }
                    EventKind::Iteration(code.var, iteration)
                });
                self.enter(&code.body);
            }
            Some(&mut Frame::Maybe(Code(stmt), blocks)) => {
                self.now.stack.pop();
                self.decisions += 1;
                self.perform(stmt, |_| EventKind::Branched(option == 0));
                self.enter(blocks[option].0);
            }
            Some(Frame::PickOne(stmt, var, candidates)) => {
                let (stmt, var, member) = (stmt.0, *var, candidates.swap_remove(option));
                self.now.stack.pop();
                self.bind_picked(stmt, var, vec![member]);
            }
            Some(Frame::PickSubset {
                undecided, taken, ..
            }) => {
                let member = undecided.remove(0);
                taken.extend((option == 0).then_some(member));
            }
            Some(Frame::Raising(destinations)) => {
                *destinations = vec![destinations.swap_remove(option)];
            }
            Some(
                Frame::Block(..)
                | Frame::Call(_)
                | Frame::Try(..)
                | Frame::Transaction(..)
                | Frame::DeadEnd,
            )
            | None => {}
        }
    }

    pub fn bind_picked(&mut self, stmt: &Stmt, var: VarId, members: Vec<Atom>) {
        self.decisions += 1;
        self.perform(stmt, |store| {
            write::variable(store, var, WriteOp::Assign, &members);
            EventKind::Picked(var, members)
        });
    }

    pub fn enter(&mut self, block: &'m [Stmt]) {
        self.now.stack.push(Frame::Block(Code(block), 0));
    }

    /// Makes a statement's own change to the store, and records it if this is a replay.
    pub fn perform(&mut self, stmt: &Stmt, change: impl FnOnce(&mut Store) -> EventKind) {
        self.perform_at(stmt, stmt.span, change);
    }

    /// The same, for a part of the statement.
    pub fn perform_at(
        &mut self,
        stmt: &Stmt,
        span: Span,
        change: impl FnOnce(&mut Store) -> EventKind,
    ) {
        let Some(events) = &mut self.events else {
            change(&mut self.now.store);
            return;
        };
        let before = self.now.store.clone();
        let kind = change(&mut self.now.store);
        let frames = self.now.stack.iter();
        let blocks = frames.filter(|frame| matches!(frame, Frame::Block(..)));
        events.push(Event {
            stmt: stmt.id,
            span,
            depth: blocks.count().saturating_sub(1),
            kind,
            delta: Delta::between(&before, &self.now.store),
        });
    }

    /// The iterations under way, outermost first.
    pub fn iterations(&self) -> Vec<Iteration> {
        let on_stack = self.now.stack.iter().filter_map(|frame| match frame {
            Frame::Loop(frame) => frame.current.as_ref(),
            _ => None,
        });
        self.outside.iter().chain(on_stack).cloned().collect()
    }

    /// At a [`Pause::LoopReached`], that loop.
    pub fn reached_loop(&self) -> Option<&LoopFrame<'m>> {
        match self.now.stack.last() {
            Some(Frame::Loop(frame)) => Some(frame),
            _ => None,
        }
    }

    /// At a [`Pause::LoopReached`], the machine as it is if that loop ends in `store`.
    pub fn past_loop(&self, store: Store) -> Self {
        let mut past = self.clone();
        past.now.stack.pop();
        past.now.store = store;
        past
    }
}

/// The variable that a statement binds for the rest of its block.
fn declared(stmt: &Stmt) -> Option<VarId> {
    match stmt.kind {
        StmtKind::Create { binds, .. } => binds,
        StmtKind::Let(var, _) | StmtKind::PickOne(var, _) | StmtKind::PickSubset(var, _) => {
            Some(var)
        }
        _ => None,
    }
}
