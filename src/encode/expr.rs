//! Expressions, read in a symbolic store.

use super::Encoder;
use super::reference::{Origin, Ref};
use super::sets::Set;
use super::store::Store;
use crate::logic::Prop;
use crate::model::{
    BoundId, Comparison, FieldId, Formula, Moment, Quantifier, Relation, SetExpr, SetOp, Step,
    VarId,
};

/// All that an expression can see.
#[derive(Clone)]
pub struct View<'a> {
    store: &'a Store,
    bound: Vec<(BoundId, Ref)>,
    progress: Option<Progress<'a>>,
}

/// How far the loop has come whose invariant is being read.
#[derive(Clone, Copy)]
pub struct Progress<'a> {
    pub entry: &'a Store,
    pub visited: &'a Set,
}

impl<'a> View<'a> {
    pub fn of(store: &'a Store) -> Self {
        Self {
            store,
            bound: Vec::new(),
            progress: None,
        }
    }

    pub fn during(store: &'a Store, progress: Progress<'a>) -> Self {
        let progress = Some(progress);
        Self {
            progress,
            ..Self::of(store)
        }
    }

    fn binding(&self, id: BoundId, member: &Ref) -> Self {
        let mut view = self.clone();
        view.bound.push((id, member.clone()));
        view
    }
}

impl Encoder<'_> {
    pub(super) fn formula(&self, view: &View, formula: &Formula) -> Prop {
        let logic = self.logic;
        let truth = |formula: &Formula| self.formula(view, formula);
        let set = |expr: &SetExpr| self.set(view, expr);
        match formula {
            Formula::Const(true) => Prop::TRUE,
            Formula::Const(false) => Prop::FALSE,
            Formula::Not(inner) => logic.not(truth(inner)),
            Formula::And(all) => logic.and(all.iter().map(truth)),
            Formula::Or(any) => logic.or(any.iter().map(truth)),
            Formula::Implies(a, b) => logic.implies(truth(a), truth(b)),
            Formula::Iff(a, b) => logic.iff(truth(a), truth(b)),
            Formula::Quantified(quantifier, id, range, body) => {
                let body = |member: &Ref| self.formula(&view.binding(*id, member), body);
                match quantifier {
                    Quantifier::Forall => self.forall(&set(range), body),
                    Quantifier::Exists => self.exists(&set(range), body),
                }
            }
            Formula::Subset(a, b) => self.subset(&set(a), &set(b)),
            Formula::Equal(a, b) => {
                let (a, b) = (set(a), set(b));
                logic.and([self.subset(&a, &b), self.subset(&b, &a)])
            }
            Formula::Some(expr) => self.non_empty(&set(expr)),
            Formula::Count(expr, comparison, n) => self.count(&set(expr), *comparison, *n),
            Formula::At(moment, inner) => self.at(view, *moment, |then| self.formula(then, inner)),
        }
    }

    pub(super) fn set(&self, view: &View, expr: &SetExpr) -> Set {
        let store = view.store;
        match expr {
            SetExpr::Empty => Set::default(),
            SetExpr::All(entity) => {
                let origins = self.objects(store, &self.model.entities[*entity].concrete);
                self.comprehension(&origins, |object| self.live(store, object))
            }
            SetExpr::Enum(value) => Set::of(Ref::constant(Origin::Enum(*value))),
            SetExpr::Var(var) => self.read(store, *var),
            SetExpr::Bound(id) => {
                let binding = view.bound.iter().rfind(|(bound, _)| bound == id);
                binding.map_or_else(Set::default, |(_, member)| Set::of(member.clone()))
            }
            SetExpr::Follow(from, steps) => {
                let from = self.set(view, from);
                self.union(steps.iter().map(|&step| self.follow(store, &from, step)))
            }
            SetExpr::Closure(from, steps) => self.reachable(store, &self.set(view, from), steps),
            SetExpr::Binary(op, a, b) => {
                let (a, b) = (self.set(view, a), self.set(view, b));
                match op {
                    SetOp::Union => self.union([a, b]),
                    SetOp::Difference => self.difference(&a, &b),
                    SetOp::Intersection => self.intersection(&a, &b),
                }
            }
            SetExpr::Filter(id, range, test) => self.filter(&self.set(view, range), |member| {
                self.formula(&view.binding(*id, member), test)
            }),
            SetExpr::Truth(formula) => {
                self.comprehension(&[Origin::True], |_| self.formula(view, formula))
            }
            SetExpr::Stale(field) => self.comprehension(&self.owners(store, *field), |owner| {
                self.visible(store, Relation::Stale(*field), std::slice::from_ref(owner))
            }),
            SetExpr::At(moment, inner) => self.at(view, *moment, |then| self.set(then, inner)),
            SetExpr::Visited => view.progress.map(|p| p.visited.clone()).unwrap_or_default(),
        }
    }

    /// The members of a variable that are still live.
    pub fn read(&self, store: &Store, var: VarId) -> Set {
        self.filter(&store.variable(var), |member| self.live(store, member))
    }

    pub(super) fn follow(&self, store: &Store, from: &Set, step: Step) -> Set {
        match step {
            Step::Forward(field) => self.follow_forward(store, from, field),
            Step::Backward(field) => {
                let targets = self.origins(store, &self.model.fields[field].ty.kind);
                self.comprehension(&self.owners(store, field), |owner| {
                    self.exists(from, |target| match targets.contains(&target.origin) {
                        true => self.linked(store, field, owner, target),
                        false => Prop::FALSE,
                    })
                })
            }
        }
    }

    fn follow_forward(&self, store: &Store, from: &Set, field: FieldId) -> Set {
        let is_function =
            self.is_single(field) && store.snapshot(Relation::Field(field)).is_initial();
        if let Some(mut owners) = from.known_members().filter(|_| is_function) {
            owners.retain(|(_, owner)| self.has_field(owner, field));
            return self.union(owners.iter().map(|(guard, owner)| {
                self.filter(&self.initial_value(field, owner), |target| {
                    let ends = [owner, target].map(|end| self.live(store, end));
                    self.logic.and([*guard, ends[0], ends[1]])
                })
            }));
        }
        let targets = self.origins(store, &self.model.fields[field].ty.kind);
        self.comprehension(&targets, |target| {
            self.exists(from, |owner| match self.has_field(owner, field) {
                true => self.linked(store, field, owner, target),
                false => Prop::FALSE,
            })
        })
    }

    fn count(&self, set: &Set, comparison: Comparison, n: u8) -> Prop {
        let logic = self.logic;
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

    fn at<T>(&self, view: &View, moment: Moment, read: impl FnOnce(&View) -> T) -> T {
        let start;
        let store = match moment {
            Moment::ActionStart => {
                start = self.start();
                &start
            }
            Moment::LoopEntry => view.progress.map_or(view.store, |p| p.entry),
        };
        read(&View {
            store,
            ..view.clone()
        })
    }
}
