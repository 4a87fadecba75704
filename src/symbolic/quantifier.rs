//! Quantifiers as Booleans.
//!
//! That some member passes a test is a new Boolean, with the lemma that it is true if the class's
//! *probe* passes. A probe is an arbitrary constant, which an obligation may point at its witness.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::member::{Class, Clock, Member, Source};
use super::sets::{Lazy, Part, Set};
use crate::logic::Prop;

#[derive(Default)]
pub struct Quantifiers<'a> {
    /// Each class has a probe for each depth of its quantifiers.
    probes: RefCell<FxHashMap<usize, Source>>,
    /// The classes whose probes the present values may mention, one entry for each probe.
    bound: RefCell<Vec<Class>>,
    /// Tests that agree on an arbitrary member are one test.
    known: RefCell<FxHashMap<(Member, Prop), Prop>>,
    /// Those that lie inside no other.
    outermost: RefCell<Vec<(Existential, Lazy<'a, Prop>)>>,
    /// Those of them that have been evaluated since anyone looked.
    asked: RefCell<Vec<Existential>>,
    /// The classes of which a rule relates two members.
    paired: RefCell<BTreeSet<Class>>,
    /// Whether the present values may mention any probe.
    are_opaque: Cell<bool>,
}

#[derive(Clone, Copy)]
pub struct Existential {
    class: Class,
    holds: Prop,
    at_probe: Prop,
}

impl<'a> Evaluator<'a> {
    pub(super) fn exists(
        &self,
        set: &Set<'a>,
        test: impl Fn(&Self, Member) -> Prop + Clone + 'a,
    ) -> Prop {
        self.non_empty(&self.filter(set, test))
    }

    pub(super) fn non_empty(&self, set: &Set<'a>) -> Prop {
        let cases = set.parts().iter().map(|(guard, part)| match part {
            Part::One(_) => *guard,
            Part::Many(class, test) => self.logic.and([*guard, self.some_pass(*class, test)]),
        });
        self.logic.or(cases)
    }

    fn some_pass(&self, class: Class, test: &Lazy<'a, Prop>) -> Prop {
        let own = &self.quantifiers;
        if own.are_opaque.get() {
            return self.fresh_flag();
        }
        let (probe, at_probe) = self.with_probe(class, |probe| (probe, test.at(self, probe)));
        if at_probe == Prop::FALSE {
            return at_probe;
        }
        let known = own.known.borrow().get(&(probe, at_probe)).copied();
        let holds = known.unwrap_or_else(|| self.fresh_flag());
        let existential = Existential {
            class,
            holds,
            at_probe,
        };
        let is_outermost = own.bound.borrow().is_empty();
        (own.asked.borrow_mut()).extend(is_outermost.then_some(existential));
        if known.is_none() {
            own.known.borrow_mut().insert((probe, at_probe), holds);
            self.lemma(self.logic.implies(at_probe, holds));
            (own.outermost.borrow_mut()).extend(is_outermost.then(|| (existential, test.clone())));
        }
        holds
    }

    /// With a probe that no present value mentions.
    pub(super) fn with_probe<T>(&self, class: Class, work: impl FnOnce(Member) -> T) -> T {
        let own = &self.quantifiers;
        let depth = own.bound.borrow().iter().filter(|it| **it == class).count();
        let source = *(own.probes.borrow_mut().entry(depth)).or_insert_with(|| self.source());
        own.bound.borrow_mut().push(class);
        let result = work(self.any(source, class, &[], Clock::MAX));
        own.bound.borrow_mut().pop();
        result
    }

    /// The same, for a witness of a rule's being false.
    pub(super) fn with_witness<T>(&self, class: Class, work: impl FnOnce(Member) -> T) -> T {
        let own = &self.quantifiers;
        let is_second = own.bound.borrow().contains(&class);
        own.paired.borrow_mut().extend(is_second.then_some(class));
        self.with_probe(class, work)
    }

    /// Says of a second witness what has been said of the first.
    pub(super) fn instantiate_pairs(&self) {
        let paired = self.quantifiers.paired.take();
        for (Existential { class, holds, .. }, test) in self.quantifiers.outermost.take() {
            if paired.contains(&class) {
                let at_second = |_| self.with_probe(class, |second| test.at(self, second));
                self.lemma(self.logic.implies(self.with_probe(class, at_second), holds));
            }
        }
    }

    /// From now on nothing is known of a quantifier, so any member may be asked about.
    pub(super) fn make_quantifiers_opaque(&self) {
        self.quantifiers.are_opaque.set(true);
    }

    pub(super) fn take_asked(&self) -> Vec<Existential> {
        self.quantifiers.asked.take()
    }

    /// That each class's first probe is a witness for the first of these that has one. It can always be so.
    pub(super) fn witnessed(&self, existentials: &[Existential]) -> Prop {
        let logic = &self.logic;
        logic.and(existentials.iter().enumerate().map(|(rank, own)| {
            let rivals = (existentials[..rank].iter()).filter(|other| other.class == own.class);
            let is_served = logic.implies(own.holds, own.at_probe);
            logic.or(rivals.map(|other| other.holds).chain([is_served]))
        }))
    }
}
