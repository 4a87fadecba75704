//! Expressions, read in a state.

use super::Evaluator;
use super::member::{Class, Member};
use super::sets::{Part, Set};
use super::store::{Mark, State, Store};
use crate::logic::Prop;
use crate::model::{BoundId, Comparison, Formula, Moment, Quantifier, SetExpr, SetOp, Step};

/// All that an expression can see.
#[derive(Clone, Default)]
pub struct View<'a> {
    state: State<'a>,
    bound: Vec<(BoundId, Member)>,
}

impl<'a> View<'a> {
    pub fn of(state: &State<'a>) -> Self {
        Self {
            state: state.clone(),
            bound: Vec::new(),
        }
    }

    pub fn of_store(store: &Store<'a>) -> Self {
        let mut view = Self::default();
        view.state.store = store.clone();
        view
    }

    pub fn binding(&self, id: BoundId, member: Member) -> Self {
        let mut view = self.clone();
        view.bound.push((id, member));
        view
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn formula(&self, view: &View<'a>, formula: &'a Formula) -> Prop {
        let logic = &self.logic;
        let truth = |formula| self.formula(view, formula);
        let set = |expr| self.set(view, expr);
        let subset =
            |small: &Set<'a>, large| logic.not(self.non_empty(&self.difference(small, large)));
        match formula {
            Formula::Const(true) => Prop::TRUE,
            Formula::Const(false) => Prop::FALSE,
            Formula::Not(inner) => logic.not(truth(inner)),
            Formula::And(all) => logic.and(all.iter().map(truth)),
            Formula::Or(any) => logic.or(any.iter().map(truth)),
            Formula::Implies(a, b) => logic.implies(truth(a), truth(b)),
            Formula::Iff(a, b) => logic.iff(truth(a), truth(b)),
            Formula::Quantified(quantifier, id, range, body) => {
                let (view, sign) = (view.clone(), *quantifier == Quantifier::Exists);
                let signed = move |it: &Self, prop| if sign { prop } else { it.logic.not(prop) };
                let some = self.exists(&set(range), move |it, member| {
                    signed(it, it.formula(&view.binding(*id, member), body))
                });
                signed(self, some)
            }
            Formula::Subset(a, b) => subset(&set(a), set(b)),
            Formula::Equal(a, b) => {
                let (a, b) = (set(a), set(b));
                logic.and([subset(&a, b.clone()), subset(&b, a)])
            }
            Formula::Some(expr) => self.non_empty(&set(expr)),
            Formula::Count(expr, comparison, n) => self.count(&set(expr), *comparison, *n),
            Formula::At(moment, inner) => self.formula(&self.at(view, *moment), inner),
        }
    }

    pub(super) fn set(&self, view: &View<'a>, expr: &'a SetExpr) -> Set<'a> {
        let store = &view.state.store;
        match expr {
            SetExpr::Empty | SetExpr::Visited => Set::default(),
            SetExpr::All(entity) => {
                let (store, types) = (store.clone(), &self.model.entities[*entity].concrete);
                self.those(Class::Rows(self.family(*entity)), move |it, row| {
                    (it.logic).and([it.has_type(row, types), it.is_live(&store, row)])
                })
            }
            SetExpr::Enum(value) => self.those(Class::Enum(*value), |_, _| Prop::TRUE),
            SetExpr::Var(var) => self.living(store, &view.state.variable(*var)),
            SetExpr::Bound(id) => {
                let binding = view.bound.iter().rfind(|(bound, _)| bound == id);
                binding.map_or_else(Set::default, |&(_, member)| Set::of(member))
            }
            SetExpr::Follow(from, steps) => {
                let from = self.set(view, from);
                self.union(steps.iter().map(|&step| self.follow(store, &from, step)))
            }
            SetExpr::Closure(_, steps) => {
                let classes = steps.iter().flat_map(|&step| self.ends(step));
                let any = classes.map(|class| {
                    let source = self.source();
                    self.those(class, move |it, member| it.flag(source, class, &[member]))
                });
                self.living(store, &self.union(any))
            }
            SetExpr::Binary(op, a, b) => {
                let (a, b) = (self.set(view, a), self.set(view, b));
                match op {
                    SetOp::Union => self.union([a, b]),
                    SetOp::Difference => self.difference(&a, b),
                    SetOp::Intersection => self.intersection(a, b),
                }
            }
            SetExpr::Filter(id, range, test) => {
                let (range, view) = (self.set(view, range), view.clone());
                self.filter(&range, move |it, member| {
                    it.formula(&view.binding(*id, member), test)
                })
            }
            SetExpr::Truth(formula) => {
                let holds = self.formula(view, formula);
                self.those(Class::True, move |_, _| holds)
            }
            &SetExpr::Stale(field) => {
                let (store, marked) = (store.clone(), self.mark(store, Mark::Stale(field)));
                self.those(self.owner_class(field), move |it, row| {
                    (it.logic).and([it.owns(&store, row, field), marked.at(it, row)])
                })
            }
            SetExpr::At(moment, inner) => self.set(&self.at(view, *moment), inner),
        }
    }

    /// The classes that a step can lead to.
    fn ends(&self, step: Step) -> Vec<Class> {
        match step {
            Step::Forward(field) => self.classes(&self.model.fields[field].ty.kind),
            Step::Backward(field) => vec![self.owner_class(field)],
        }
    }

    fn follow(&self, store: &Store<'a>, from: &Set<'a>, step: Step) -> Set<'a> {
        let reached = from.parts().iter().map(|(guard, part)| {
            let start = Set::from_iter([(Prop::TRUE, part.clone())]);
            let to = |class| {
                let (store, start) = (store.clone(), start.clone());
                self.those(class, move |it, end| it.leads(&store, &start, step, end))
            };
            let reached = match (part, step) {
                (Part::One(owner), Step::Forward(field)) => self.held(store, *owner, field),
                _ => self.union(self.ends(step).into_iter().map(to)),
            };
            self.only_if(*guard, &reached)
        });
        self.union(reached)
    }

    fn leads(&self, store: &Store<'a>, start: &Set<'a>, step: Step, end: Member) -> Prop {
        match step {
            Step::Forward(field) => {
                let store = store.clone();
                self.exists(start, move |it, owner| {
                    it.contains(&it.held(&store, owner, field), end)
                })
            }
            Step::Backward(field) => {
                self.non_empty(&self.intersection(self.held(store, end, field), start.clone()))
            }
        }
    }

    fn count(&self, set: &Set<'a>, comparison: Comparison, n: u8) -> Prop {
        let logic = &self.logic;
        let reaches = || self.at_least(set, usize::from(n));
        let exceeds = || self.at_least(set, usize::from(n) + 1);
        match comparison {
            Comparison::Ge => reaches(),
            Comparison::Gt => exceeds(),
            Comparison::Lt => logic.not(reaches()),
            Comparison::Le => logic.not(exceeds()),
            Comparison::Eq => logic.and([reaches(), logic.not(exceeds())]),
            Comparison::Ne => logic.or([logic.not(reaches()), exceeds()]),
        }
    }

    fn at_least(&self, set: &Set<'a>, count: usize) -> Prop {
        match (count, set.named()) {
            (0, _) => Prop::TRUE,
            (1, _) => self.non_empty(set),
            (_, Some(named)) if named.len() < count => Prop::FALSE,
            _ => self.has_several(set, count),
        }
    }

    fn at(&self, view: &View<'a>, moment: Moment) -> View<'a> {
        match moment {
            Moment::ActionStart => View {
                state: self.start(),
                bound: view.bound.clone(),
            },
            Moment::LoopEntry => view.clone(),
        }
    }
}
