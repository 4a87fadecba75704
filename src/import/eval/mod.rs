//! Runs Ruby on unknown inputs, taking every branch, and leaves a [`Trace`] of what it does to
//! the store. It knows nothing of Rails, whose meaning is a prelude in Ruby over a few primitives.
//!
//! Where branches meet, their states are merged, so a value is a choice among guarded values. A
//! loop's body runs for one arbitrary iteration. A costly method is summarised once for each shape
//! of what it reads.

mod arguments;
mod assignment;
mod boot_gaps;
mod caches;
mod call;
mod call_graph;
mod call_site;
mod carried;
mod changes;
mod classes;
mod constant_calls;
mod constants;
mod core;
mod data_recursion;
mod define;
mod endless;
mod exceptions;
mod expression;
mod flow;
mod frames;
mod fusion;
mod handed;
mod handlers;
mod heap;
mod hoisting;
mod holding;
mod hurry;
mod in_place;
mod items;
mod lacking;
mod libraries;
mod liveness;
mod loop_end;
mod loops;
mod memory;
mod merge;
mod notes;
mod outside;
mod patches;
mod path;
mod pattern;
mod recursion;
mod results;
mod shape;
mod shared_state;
mod sources;
mod stray;
mod subtypes;
mod summary;
mod summary_use;
mod temporary;
mod twins;
mod value;
mod variables;
mod writers;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use arguments::Args;
pub use boot_gaps::{BootGap, Reach};
pub use classes::{ClassId, Classes, Origin, Table as ClassTable};
pub use core::{last_key, line_of};
pub use flow::{Dead, Eval};
pub use handlers::Awaited;
pub use heap::ObjId;
pub use hurry::Pace;
pub use notes::{Gap, Label, Note, NoteKind};
pub use sources::{Source, Sources};
pub use value::{DataKind, Item, Many, Value};

use super::inflect::Inflections;
use super::ruby::{Line, Sym, sym};
use super::trace::{Site, Tables, Term, Trace};
use classes::{Builtins, Context};
use flow::Exit;
use heap::Heap;
use memory::{Base, Watch};
use path::Paths;

/// Summaries keep the terms of earlier runs alive. Past this many, both go, which bounds the memory.
const MOST_TERMS: usize = 6_000_000;

pub struct Machine {
    pub trace: Trace,
    pub classes: classes::Table,
    pub sources: Sources,
    pub builtin: Builtins,
    pub slots: Slots,
    /// `None` while only the prelude has run since a summary began.
    pub site: Option<Site>,
    /// What an application's declarations leave unread, each with the class that it is in.
    pub boot_gaps: Vec<BootGap>,
    doubts: Vec<boot_gaps::Doubt>,
    stray: stray::Stray,
    patches: patches::Patches,
    /// Where each value came from that outside code gave while booting.
    libraries: FxHashMap<Term, Sym>,
    pub inflections: Inflections,
    /// Whether `Coexec.about_to_raise` is told of each `raise`, and of the application's calls on nil.
    pub announces_raises: bool,
    /// Is told the steps so far, every so often.
    pub pace: Box<dyn Fn(u64)>,
    /// For data that has been looked for in a list: each string there, and whether it is that one.
    listed: FxHashMap<Term, Vec<(Term, Value)>>,
    regexes: FxHashMap<Sym, Option<regex::Regex>>,
    label: Option<Label>,
    base: Base,
    run: Run,
    /// The runs that wait for a summary, the outermost first.
    waiting: Vec<Run>,
    scope: Scope,
    calls: Vec<recursion::Activation>,
    /// The `while`s and `for`s that are under way.
    loop_bodies: Vec<(ObjId, Line)>,
    /// The exceptions that are being handled.
    rescuing: Vec<Value>,
    ending: exceptions::Ending,
    summaries: summary::Summaries,
    writers: writers::Writers,
    /// Whether the latest call is in the application's code.
    is_own_call: bool,
    is_booting: bool,
    objects: u32,
    frames: frames::Frames,
    constant_calls: constant_calls::ConstantCalls,
    steps: u64,
    deadline: u64,
    endless: endless::Endless,
    /// For each recursion that has been cut off when given only data, whether it gives only data.
    gives_data: FxHashMap<Line, bool>,
    is_worth_repeating: bool,
    hurry: hurry::Hurry,
    has_nameless_variables: bool,
    twins: twins::Twins,
}

/// The state of evaluating one action, one file or one summary.
#[derive(Default)]
struct Run {
    heap: Heap,
    paths: Paths,
    /// The ways out that nothing has taken up yet.
    exits: Vec<Exit>,
    /// The values that the expressions under way have got, and may yet use.
    held: Vec<Value>,
    handlers: Vec<handlers::Handler>,
    watches: Vec<Watch>,
    notes: Vec<Note>,
    inputs: Option<shape::Inputs>,
    raising: exceptions::Raising,
    /// What the primitives have said that its result rests on.
    premises: BTreeSet<Sym>,
}

#[derive(Clone)]
struct Scope {
    frame: ObjId,
    this: Value,
    context: Rc<Context>,
}

/// The slots that Ruby can't name.
pub struct Slots {
    pub items: Sym,
    /// A stored object's row, and when that was read.
    pub row: Sym,
    pub read_at: Sym,
    this: Sym,
    parent: Sym,
    block: Sym,
    home: Sym,
    key: Sym,
    value: Sym,
    population: Sym,
    prototype: Sym,
    /// The row for which an element was made from its prototype.
    taken_for: Sym,
    /// Marks an object that was made from a pattern.
    is_copy: Sym,
    hoisted: Sym,
    is_shuffled: Sym,
}

impl Machine {
    pub fn new(sources: Sources) -> Self {
        let mut classes = classes::Table::default();
        let builtin = Builtins::declare(&mut classes);
        let context = Rc::new(Context {
            nesting: Vec::new(),
            definee: builtin.object,
            method: None,
        });
        let mut machine = Self {
            trace: Trace::new(Tables::default()),
            writers: writers::Writers::default(),
            sources,
            slots: Slots {
                items: sym("%items"),
                row: sym("@__row"),
                read_at: sym("@__read_at"),
                this: sym("%self"),
                parent: sym("%parent"),
                block: sym("%block"),
                home: sym("%home"),
                key: sym("%key"),
                value: sym("%value"),
                population: sym("%population"),
                prototype: sym("%prototype"),
                taken_for: sym("%taken for"),
                is_copy: sym("%is copy"),
                hoisted: sym("%hoisted"),
                is_shuffled: sym("@is_shuffled"),
            },
            site: None,
            announces_raises: false,
            boot_gaps: Vec::new(),
            doubts: Vec::new(),
            stray: stray::Stray::default(),
            patches: Default::default(),
            libraries: FxHashMap::default(),
            inflections: Inflections::default(),
            pace: Box::new(|_| {}),
            listed: FxHashMap::default(),
            regexes: FxHashMap::default(),
            label: None,
            base: Base::default(),
            run: Run::default(),
            waiting: Vec::new(),
            scope: Scope {
                frame: ObjId::GLOBALS,
                this: Value::Object(ObjId::GLOBALS, builtin.object.into()),
                context,
            },
            calls: Vec::new(),
            loop_bodies: Vec::new(),
            rescuing: Vec::new(),
            ending: exceptions::Ending::default(),
            summaries: summary::Summaries::default(),
            is_own_call: false,
            is_booting: true,
            objects: ObjId::FIRST,
            frames: frames::Frames::default(),
            constant_calls: constant_calls::ConstantCalls::default(),
            steps: 0,
            deadline: u64::MAX,
            endless: endless::Endless::default(),
            gives_data: FxHashMap::default(),
            is_worth_repeating: false,
            hurry: hurry::Hurry::default(),
            has_nameless_variables: false,
            twins: twins::Twins::default(),
            classes,
            builtin,
        };
        core::install(&mut machine);
        machine
    }

    pub fn is_booting(&self) -> bool {
        self.is_booting
    }

    /// From now on, each run starts from the state that the files have left.
    pub fn finish_boot(&mut self) {
        self.commit();
        self.base.objects = self.objects;
        self.base.classes = self.classes.ids().count();
        self.survey_writers();
        self.survey_patches();
        self.settle_doubts();
        self.unsettle_shared_state();
        self.base.terms = self.trace.term_count();
        self.is_booting = false;
    }

    pub fn is_from_boot(&self, class: ClassId) -> bool {
        self.is_booting || class.index() < self.base.classes
    }

    /// Evaluates one way into the application, in at most so many steps. Its events are left in
    /// the trace.
    pub fn enter(
        &mut self,
        site: Site,
        steps: u64,
        body: impl FnOnce(&mut Self) -> Eval,
    ) -> Vec<Note> {
        self.run = Run::default();
        self.objects = self.base.objects;
        self.trace.truncate(0);
        self.listed.clear();
        self.site = Some(site);
        self.frames = frames::Frames::default();
        (self.deadline, self.endless.has_grown) = (self.steps() + steps, false);
        self.is_worth_repeating = false;
        _ = body(self);
        self.is_worth_repeating |= self.endless.has_grown;
        let mut notes = std::mem::take(&mut self.run.notes);
        if self.is_overdue() {
            notes.push(Note::gap(Some(site), endless::TOO_LONG));
        }
        notes
    }

    /// For between runs, when the caller holds no term.
    pub fn collect_garbage(&mut self) {
        let young = self.trace.term_count() - self.base.terms;
        if young > MOST_TERMS {
            self.forget_summaries();
            self.trace.forget_terms(self.base.terms);
            self.steps += young as u64;
        }
    }

    /// Notes that the run rests on something which a primitive knows, and may come to know better.
    pub fn rest_on(&mut self, premise: Sym) {
        self.constant_calls.impurities += 1;
        self.run.premises.insert(premise);
    }

    /// Those of the last run.
    pub fn premises(&self) -> &BTreeSet<Sym> {
        &self.run.premises
    }

    /// Whether the last run has a gap by which later runs know better.
    pub fn is_worth_repeating(&self) -> bool {
        self.is_worth_repeating
    }

    /// The work so far, where making a term counts as a step.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.steps + self.trace.term_count() as u64
    }

    #[inline]
    pub fn is_overdue(&self) -> bool {
        self.steps() > self.deadline
    }
}
