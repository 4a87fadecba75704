//! Rules, as said of the probes.

use std::collections::BTreeMap;

use super::Evaluator;
use super::expr::View;
use super::member::Member;
use super::sets::{Part, Set};
use super::store::Store;
use crate::logic::Prop;
use crate::model::{Comparison, FieldId, Formula, Quantifier, Relation, RuleId};

impl<'a> Evaluator<'a> {
    /// If the rule holds, this does. If it doesn't, the probes can be pointed so that this doesn't.
    pub(super) fn instance(&self, store: &Store<'a>, rule: RuleId) -> Prop {
        self.assumed.borrow_mut().insert(rule);
        let formula = &self.model.rules[rule].claim.formula;
        self.weakened(&View::of_store(store), formula)
    }

    /// The same for any formula.
    pub(super) fn weakened(&self, view: &View<'a>, formula: &'a Formula) -> Prop {
        let logic = &self.logic;
        match formula {
            Formula::And(all) => logic.and(all.iter().map(|it| self.weakened(view, it))),
            Formula::Implies(a, b) => logic.implies(self.formula(view, a), self.weakened(view, b)),
            Formula::Quantified(Quantifier::Forall, id, range, body) => self
                .of_witnesses(&self.set(view, range), &|member| {
                    self.weakened(&view.binding(*id, member), body)
                }),
            Formula::Not(inner) => match &**inner {
                Formula::Some(set) => self.of_witnesses(&self.set(view, set), &|_| Prop::FALSE),
                _ => self.formula(view, formula),
            },
            Formula::Subset(small, large) => {
                let outside = self.difference(&self.set(view, small), self.set(view, large));
                self.of_witnesses(&outside, &|_| Prop::FALSE)
            }
            Formula::Count(set, Comparison::Le, 1) => {
                let set = self.set(view, set);
                self.of_witnesses(&set, &|a| self.of_witnesses(&set, &|b| self.same(a, b)))
            }
            _ => self.formula(view, formula),
        }
    }

    /// That a claim holds of the set's named members, and of the probes that are in it.
    fn of_witnesses(&self, set: &Set<'a>, claim: &dyn Fn(Member) -> Prop) -> Prop {
        let logic = &self.logic;
        logic.and(set.parts().iter().map(|(guard, part)| {
            let holds = match part {
                Part::One(member) => claim(*member),
                Part::Many(class, test) => self.with_witness(*class, |witness| {
                    logic.implies(test.at(self, witness), claim(witness))
                }),
            };
            logic.implies(*guard, holds)
        }))
    }

    /// Where a field of a row is read in the initial store, the rules about that field hold of that row.
    pub(super) fn assume_rules_of_rows_read(&self) {
        self.make_quantifiers_opaque();
        let mut topics = BTreeMap::<_, Vec<_>>::new();
        for (id, rule) in self.model.rules.iter() {
            for relation in self.model.reads(None, &rule.claim.formula) {
                if let Relation::Field(field) | Relation::Stale(field) = relation {
                    topics.entry(field).or_default().push(id);
                }
            }
        }
        let read = self.initial.read.take();
        let mut done = rustc_hash::FxHashSet::default();
        for (field, row) in read {
            for &rule in topics.get(&field).into_iter().flatten() {
                if done.insert((rule, row)) {
                    self.assume_of(rule, row);
                    self.assume_alone(rule, row, field);
                }
            }
        }
    }

    fn assume_of(&self, rule: RuleId, row: Member) -> Option<()> {
        let view = View::default();
        let (range, body) = match &self.model.rules[rule].claim.formula {
            Formula::Quantified(Quantifier::Forall, id, range, body) => (range, Some((id, body))),
            Formula::Not(inner) => match &**inner {
                Formula::Some(set) => (set, None),
                _ => return None,
            },
            _ => return None,
        };
        let is_meant = self.contains(&self.set(&view, range), row);
        if is_meant != Prop::FALSE {
            let holds = body.map(|(id, body)| self.weakened(&view.binding(*id, row), body));
            self.lemma(self.logic.implies(is_meant, holds.unwrap_or(Prop::FALSE)));
            self.assumed.borrow_mut().insert(rule);
        }
        Some(())
    }

    /// For a rule that each row has at most one of something: the row that links to it is the only one.
    fn assume_alone(&self, rule: RuleId, row: Member, field: FieldId) -> Option<()> {
        let Formula::Quantified(Quantifier::Forall, id, range, body) =
            &self.model.rules[rule].claim.formula
        else {
            return None;
        };
        let Formula::Count(counted, Comparison::Le, 1) = &**body else {
            return None;
        };
        let (logic, view) = (&self.logic, View::default());
        let targets = self.held(&Store::default(), row, field);
        for (is_meant, target) in self.intersection(self.set(&view, range), targets).named()? {
            let counted = self.set(&view.binding(*id, target), counted);
            let is_counted = logic.and([is_meant, self.contains(&counted, row)]);
            let is_alone = self.of_witnesses(&counted, &|other| self.same(row, other));
            self.lemma(logic.implies(is_counted, is_alone));
            self.assumed.borrow_mut().insert(rule);
        }
        Some(())
    }
}
