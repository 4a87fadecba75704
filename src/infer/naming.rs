//! Gives each variable that an invariant binds a telling name which clashes with nothing.

use std::cell::RefCell;

use super::terms::{common, follow, some};
use crate::model::{
    Action, BoundId, Expression, Formula, Kind, Loop, Model, SetExpr, SetOp, Step, StmtId,
};
use crate::syntax::is_reserved;

pub struct Namer<'a> {
    model: &'a Model,
    action: &'a Action,
    spec: &'a Loop,
    /// The variables that a hint can mention.
    variables: Vec<&'a str>,
    /// One for each binder met so far, whose new ids follow the model's own.
    names: RefCell<Vec<String>>,
}

#[derive(Clone)]
struct Binder {
    old: BoundId,
    new: BoundId,
    name: String,
    /// A set of its type that mentions no bound variable.
    like: SetExpr,
}

impl<'a> Namer<'a> {
    pub fn new(model: &'a Model, action: &'a Action, id: StmtId, spec: &'a Loop) -> Self {
        let scope = action.scope_at(id).into_iter().chain(action.result_at(id));
        Self {
            model,
            action,
            spec,
            variables: scope.map(|var| &*action.variables[var].name).collect(),
            names: RefCell::default(),
        }
    }

    pub fn show(self, formula: &Formula) -> String {
        let renamed = self.formula(formula, &[]);
        (self.model).show_formula_binding(Some(self.action), &renamed, &self.names.borrow())
    }

    fn formula(&self, formula: &Formula, outer: &[Binder]) -> Formula {
        let one = |part: &Formula| Box::new(self.formula(part, outer));
        let each = |parts: &[Formula]| parts.iter().map(|part| *one(part)).collect();
        match formula {
            Formula::Quantified(quantifier, id, range, body) => {
                let (new, inner) = self.bind(Some(*id), range, outer);
                let body = Box::new(self.formula(body, &inner));
                Formula::Quantified(*quantifier, new, self.set(range, outer), body)
            }
            Formula::Not(inner) => Formula::Not(one(inner)),
            Formula::And(parts) => Formula::And(each(parts)),
            Formula::Or(parts) => Formula::Or(each(parts)),
            Formula::Implies(a, b) => Formula::Implies(one(a), one(b)),
            Formula::Iff(a, b) => Formula::Iff(one(a), one(b)),
            Formula::At(moment, inner) => Formula::At(*moment, one(inner)),
            _ => formula.rewrite(&|set| Some(self.set(set, outer))),
        }
    }

    fn set(&self, set: &SetExpr, outer: &[Binder]) -> SetExpr {
        set.rewrite(&|set| match set {
            SetExpr::Bound(id) => Some(SetExpr::Bound(binder_of(*id, outer)?.new)),
            SetExpr::Truth(inner) => Some(SetExpr::Truth(Box::new(self.formula(inner, outer)))),
            SetExpr::Filter(id, range, test) => {
                let (new, inner) = self.bind(Some(*id), range, outer);
                let (range, test) = (self.set(range, outer), self.formula(test, &inner));
                Some(SetExpr::Filter(new, Box::new(range), Box::new(test)))
            }
            // A way back that has no name is spelt with a filter, which binds a variable too.
            SetExpr::Follow(targets, steps) => match steps[..] {
                [Step::Backward(field)] if self.model.fields[field].inverse.is_none() => {
                    let owners = SetExpr::All(self.model.fields[field].owner);
                    let (new, inner) = self.bind(None, &owners, outer);
                    let linked = follow(&SetExpr::Bound(new), Step::Forward(field));
                    let test = some(&common(&linked, &self.set(targets, &inner)));
                    Some(SetExpr::Filter(new, Box::new(owners), Box::new(test)))
                }
                _ => None,
            },
            _ => None,
        })
    }

    /// The new id of a binder, and the binders that its body sees.
    fn bind(
        &self,
        old: Option<BoundId>,
        range: &SetExpr,
        outer: &[Binder],
    ) -> (BoundId, Vec<Binder>) {
        let like = range.rewrite(&|set| match set {
            SetExpr::Bound(id) => Some(binder_of(*id, outer)?.like.clone()),
            SetExpr::Visited => Some(SetExpr::Var(self.spec.var)),
            _ => None,
        });
        let own = self.model.bound_names.len();
        let written = old.filter(|id| (id.0 as usize) < own);
        let written = written.map(|id| self.model.bound_names[id].clone());
        let member = are_members(range, self.spec)
            .then(|| self.action.variables[self.spec.var].name.clone());
        let noun = self.noun(&like);
        let numbered = (2..).map(|number| format!("{noun}{number}"));
        let wishes = [
            written,
            member,
            Some(noun.clone()),
            Some(format!("other_{noun}")),
        ];
        let mut options = wishes.into_iter().flatten().chain(numbered);
        let name = options.find(|name| self.is_free(name, outer));
        let name = name.unwrap_or_default();

        let mut names = self.names.borrow_mut();
        let new = BoundId((own + names.len()) as u32);
        names.push(name.clone());
        // With no old id, nothing in the body refers to it.
        let old = old.unwrap_or(BoundId(u32::MAX));
        let binder = Binder {
            old,
            new,
            name,
            like,
        };
        (new, [outer, &[binder]].concat())
    }

    /// What one member of a set is called: `line_item` for a `LineItem`.
    fn noun(&self, set: &SetExpr) -> String {
        let Kind::Objects(types) = self.model.kind_of(Some(self.action), set) else {
            return "item".to_owned();
        };
        let mut entities = self.model.entities.iter();
        let Some((_, entity)) = entities.find(|(_, entity)| entity.concrete == types) else {
            return "row".to_owned();
        };
        let (mut noun, mut in_word) = (String::new(), false);
        for letter in entity.name.chars() {
            if in_word && letter.is_uppercase() {
                noun.push('_');
            }
            in_word = letter.is_lowercase();
            noun.extend(letter.to_lowercase());
        }
        noun
    }

    fn is_free(&self, name: &str, outer: &[Binder]) -> bool {
        !is_reserved(name)
            && !self.variables.contains(&name)
            && outer.iter().all(|binder| binder.name != name)
            && (self.model.enum_values.iter()).all(|(_, value)| value != name)
    }
}

fn binder_of(id: BoundId, outer: &[Binder]) -> Option<&Binder> {
    outer.iter().rfind(|binder| binder.old == id)
}

/// Whether a set is, by its form, some of the loop's members.
fn are_members(set: &SetExpr, spec: &Loop) -> bool {
    match set {
        SetExpr::Visited => true,
        _ if *set == spec.domain => true,
        SetExpr::At(_, from) | SetExpr::Binary(SetOp::Difference, from, _) => {
            are_members(from, spec)
        }
        SetExpr::Binary(SetOp::Intersection, a, b) => are_members(a, spec) || are_members(b, spec),
        _ => false,
    }
}
