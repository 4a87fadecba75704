//! Lemmas by which the runs of one block answer alike, where they ask about the same members.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use super::Evaluator;
use super::member::{Class, Clock, Member};
use super::sets::{Lazy, Set};
use crate::logic::Prop;
use crate::model::StmtId;

/// How many quantifiers deep two runs are compared.
const DEEPEST: usize = 3;
/// Each is tried at every other's witness.
const MOST_TESTS: usize = 24;
/// Each pair has its own witnesses.
const MOST_COUNTS: usize = 6;

#[derive(Default)]
pub struct Comparison<'a> {
    /// The statement that is being run.
    site: Cell<Option<StmtId>>,
    /// `None` unless runs are being compared.
    asked: RefCell<Option<BTreeMap<Option<StmtId>, Questions<'a>>>>,
}

/// Those of one statement that mention no probe, with their Booleans.
#[derive(Default)]
struct Questions<'a> {
    tests: BTreeMap<Prop, (Class, Lazy<'a, Prop>)>,
    /// By the number that a set's size may reach.
    counts: BTreeMap<usize, Vec<(Prop, Set<'a>)>>,
}

impl<'a> Comparison<'a> {
    pub fn note_site(&self, id: StmtId) {
        self.site.set(Some(id));
    }

    pub fn note_test(&self, holds: Prop, class: Class, test: &Lazy<'a, Prop>) {
        self.note(|it| drop(it.tests.insert(holds, (class, test.clone()))));
    }

    pub fn note_count(&self, count: usize, holds: Prop, set: &Set<'a>) {
        self.note(|it| {
            it.counts
                .entry(count)
                .or_default()
                .push((holds, set.clone()))
        });
    }

    fn note(&self, add: impl FnOnce(&mut Questions<'a>)) {
        if let Some(sites) = self.asked.borrow_mut().as_mut() {
            add(sites.entry(self.site.get()).or_default());
        }
    }
}

impl<'a> Evaluator<'a> {
    /// For work that runs one block several times.
    pub(super) fn comparing<T>(&self, work: impl FnOnce() -> T) -> T {
        let own = &self.comparison;
        own.asked.replace(Some(BTreeMap::new()));
        let result = work();
        for _ in 0..DEEPEST {
            let sites = own.asked.replace(Some(BTreeMap::new()));
            for (site, Questions { tests, counts }) in sites.unwrap_or_default() {
                own.site.set(site);
                if (2..=MOST_TESTS).contains(&tests.len()) {
                    self.share_witnesses(&tests);
                }
                let few = counts.values().filter(|it| it.len() <= MOST_COUNTS);
                few.for_each(|it| self.tell_sets_apart(it));
            }
        }
        own.asked.take();
        result
    }

    /// Each quantifier gets a witness, at which the others are tried.
    fn share_witnesses(&self, tests: &BTreeMap<Prop, (Class, Lazy<'a, Prop>)>) {
        for (&holds, (class, test)) in tests {
            let witness = self.new_witness(*class);
            self.lemma(self.logic.implies(holds, test.at(self, witness)));
            for (&other, (_, test)) in tests.iter().filter(|(_, it)| it.0 == *class) {
                self.lemma(self.logic.implies(test.at(self, witness), other));
            }
        }
    }

    /// A set that reaches a size has a member that one which doesn't lacks.
    fn tell_sets_apart(&self, counts: &[(Prop, Set<'a>)]) {
        let logic = &self.logic;
        for (holds, set) in counts {
            for (other_holds, other) in counts.iter().filter(|it| it.0 != *holds) {
                let is_larger = logic.and([*holds, logic.not(*other_holds)]);
                let has_more = set.classes().into_iter().map(|class| {
                    let witness = self.new_witness(class);
                    logic.and([
                        self.contains(set, witness),
                        logic.not(self.contains(other, witness)),
                    ])
                });
                self.lemma(logic.implies(is_larger, logic.or(has_more)));
            }
        }
    }

    fn new_witness(&self, class: Class) -> Member {
        self.any(self.source(), class, &[], Clock::MAX)
    }
}
