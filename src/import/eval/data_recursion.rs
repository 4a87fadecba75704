//! A recursion through data, such as one that tidies nested hashes.
//!
//! What is cut off of others may give anything at all, which would make a gap of each use of the result.

use super::{Args, DataKind, Machine, Value};
use crate::import::ruby::{Kind, Line, Routine};
use crate::import::trace::Term;

/// How far into arrays and hashes its arguments and its result are searched.
const DEEPEST: usize = 8;

/// The constants that say nothing of the application.
#[rustfmt::skip]
const DATA_CLASSES: [&str; 10] = [
    "Array", "Hash", "String", "Symbol", "Integer", "Float", "Numeric", "NilClass", "TrueClass", "FalseClass",
];
/// The methods by which data leads to code.
#[rustfmt::skip]
const REFLECTING: [&str; 10] = [
    "constantize", "safe_constantize", "const_get", "send", "__send__", "public_send", "try", "try!", "call", "instance_eval",
];

impl Machine {
    /// Whether a method recurses through unknown data, and can get at nothing else. Cut off like
    /// others, it would seem to give anything at all.
    pub(super) fn only_walks_data(&mut self, routine: &Routine, args: &Args) -> bool {
        let is_data = |(_, it): (Term, &Value)| match *it {
            Value::Data(kind, _) => kind <= DataKind::Plain && kind != DataKind::Param,
            _ => it.is_constant() && it.object().is_none(),
        };
        let given = args.values.iter().flat_map(Value::alternatives);
        if self.is_booting
            || self.sources[routine.line.file].is_prelude
            || args.block.is_some()
            || args.keywords.is_some()
            || !args.spread.is_empty()
            || !given
                .clone()
                .any(|it| matches!(it.1, Value::Data(DataKind::Plain, _)))
            || !given.clone().all(is_data)
            || routine.params.len() != args.values.len()
        {
            return false;
        }
        let (mut recurses, mut is_closed, mut called) = (false, true, Vec::new());
        routine.body.walk(&mut |node| match &node.kind {
            Kind::Call(call) if call.receiver.is_some() => called.push(call.name),
            Kind::Call(call) if call.name == routine.name => recurses = true,
            &Kind::Sym(name) => called.push(name),
            Kind::Constant(None, name) => is_closed &= DATA_CLASSES.contains(&&*name.text()),
            Kind::Call(_)
            | Kind::Constant(..)
            | Kind::This
            | Kind::Ivar(_)
            | Kind::ClassVariable(_)
            | Kind::Global(_)
            | Kind::Yield(_)
            | Kind::Super(..)
            | Kind::Def(..)
            | Kind::Unsupported(_) => is_closed = false,
            _ => {}
        });
        let core = [self.builtin.string, self.builtin.array, self.builtin.hash];
        recurses
            && is_closed
            && called.into_iter().all(|name| {
                let is_patched = core.iter().any(|&class| {
                    (self.classes.find(class, name)).is_some_and(|it| {
                        it.routine()
                            .is_some_and(|own| !self.sources[own.line.file].is_prelude)
                    })
                });
                let may_write =
                    self.writers.may_write(name) || self.writers.ambiguous.contains(&name);
                !is_patched && !may_write && !REFLECTING.contains(&&*name.text())
            })
    }

    /// One that is given only data is taken to give only data, until its outermost call shows otherwise.
    pub(super) fn result_of_cut(&mut self, line: Line, args: &Args) -> Value {
        let is_given_data = !args.values.is_empty()
            && args.block.is_none()
            && args.spread.is_empty()
            && (args.values.iter().chain(&args.keywords)).all(|it| self.is_only_data(it));
        match is_given_data && *self.gives_data.entry(line).or_insert(true) {
            true => self.unknown(DataKind::Outside),
            false => self.unknown(DataKind::Unknown),
        }
    }

    /// For what the outermost call gives.
    pub(super) fn confirm_result_of_cut(&mut self, line: Line, result: &Value) {
        if self.gives_data.get(&line) != Some(&true) || self.is_only_data(result) {
            return;
        }
        self.gives_data.insert(line, false);
        self.forget_summaries();
        self.is_worth_repeating = true;
        self.gap("a recursion that gives more than data", None);
    }

    fn is_only_data(&mut self, value: &Value) -> bool {
        self.kind_of(value, DEEPEST)
            .is_some_and(|kind| kind <= DataKind::Outside && kind != DataKind::Apart)
    }
}
