//! Replacing parts of terms, and simplifying what results.

use rustc_hash::FxHashMap;

use super::{Op, Term, Trace};

/// Remembers its results, so that one unknown gets one replacement.
#[derive(Clone, Default)]
pub struct Substitution {
    done: FxHashMap<Term, Term>,
}

/// Gives the replacement for a term that is not negated, or `None` to look inside it.
pub type Replace<'a> = dyn FnMut(&mut Trace, Term) -> Option<Term> + 'a;

impl Substitution {
    pub fn set(&mut self, term: Term, with: Term) {
        self.done
            .insert(term.positive(), with.negated_if(term.is_negated()));
    }

    pub fn apply(&mut self, trace: &mut Trace, term: Term, replace: &mut Replace) -> Term {
        self.apply_then(trace, term, replace, &mut |_, term| term)
    }

    /// The same, and passes each term that it has built anew through `finish`.
    pub fn apply_then(
        &mut self,
        trace: &mut Trace,
        term: Term,
        replace: &mut Replace,
        finish: &mut dyn FnMut(&mut Trace, Term) -> Term,
    ) -> Term {
        let plain = term.positive();
        if plain == Term::TRUE || plain == Term::EMPTY {
            return term;
        }
        let result = self.done.get(&plain).copied().unwrap_or_else(|| {
            let result = replace(trace, plain).unwrap_or_else(|| {
                let mut args = trace.args(plain).to_vec();
                for at in 0..args.len() {
                    args[at] = self.apply_then(trace, args[at], replace, finish);
                    // What can't matter any more needn't be built.
                    match (trace.op(plain), args[at].known()) {
                        (Op::And, Some(false)) => return Term::FALSE,
                        (Op::Ite, Some(holds)) if at == 0 => {
                            return self.apply_then(
                                trace,
                                args[2 - usize::from(holds)],
                                replace,
                                finish,
                            );
                        }
                        _ => {}
                    }
                }
                let built = trace.rebuilt(plain, &args);
                finish(trace, built)
            });
            self.done.insert(plain, result);
            result
        });
        result.negated_if(term.is_negated())
    }
}

impl Trace {
    /// A term like this one, with other arguments.
    pub(super) fn rebuilt(&mut self, term: Term, args: &[Term]) -> Term {
        match self.op(term) {
            Op::And => self.all(args),
            Op::Ite => self.ite(args[0], args[1], args[2]),
            Op::Read(read) => self.read(read, args[0], &args[1..]),
            Op::Changed(effect) => self.changed(effect, args[0], args[1], args[2]),
            Op::Filter(number) => self.filter(number, args[0], args[1]),
            Op::Union => self.union(args),
            Op::Intersection => self.intersection(args[0], args[1]),
            Op::Difference => self.difference(args[0], args[1]),
            Op::Only(entity) => self.only(args[0], &[entity]),
            Op::Same => self.same(args[0], args[1]),
            Op::Filled => self.filled(args[0]),
            Op::Ask(question) => self.ask(question, args),
            Op::AsValue => self.as_value(args[0]),
            Op::AsRow(entity) => self.as_row(entity, args[0], args[1]),
            op => self.node(op, self.sort(term), args),
        }
    }
}
