//! Invariants and constraints, those that field options stand for included.

use super::body::{Body, Context};
use crate::model::{
    BoundId, Claim, Failure, FieldId, Formula, Quantifier, Rule, RuleId, RuleKind, SetExpr, SetOp,
    Step, Table,
};
use crate::source::Span;
use crate::syntax::ast::{self, Name, OnDelete};

/// A name that every action has a property under.
pub struct SharedProperty {
    pub span: Span,
    /// What `may_fail` means by it. An invariant can't be listed there.
    pub failure: Option<Failure>,
}

impl<'a> Context<'a> {
    pub fn rules(&mut self, spec: &'a ast::Spec) -> Table<RuleId, Rule> {
        let mut rules = Table::default();
        for field in self.schema.fields.ids() {
            self.field_rules(field, &mut rules);
        }
        let sections = [
            (RuleKind::Invariant, &spec.invariants),
            (RuleKind::Constraint, &spec.constraints),
        ];
        for (kind, claims) in sections {
            for syntax in claims {
                let claim = Body::new(self).claim(syntax);
                let id = rules.push(Rule { kind, claim });
                let failure = (kind == RuleKind::Constraint).then_some(Failure::Constraint(id));
                self.declare_shared(&syntax.name, failure);
            }
        }
        rules
    }

    fn field_rules(&mut self, field: FieldId, rules: &mut Table<RuleId, Rule>) {
        let syntax = self.schema.fields[field].syntax;
        let mut options = Vec::new();
        if let Some(span) = syntax.required {
            options.push(("required", span, Some(self.required(field))));
        }
        if let Some(span) = syntax.unique {
            options.push(("unique", span, Some(self.unique(field))));
        }
        match syntax.on_delete {
            Some((OnDelete::Dangle, span)) if !self.schema.fields[field].may_dangle => {
                let marked = Formula::Some(SetExpr::Stale(field));
                options.push(("resolves", span, Some(Formula::Not(Box::new(marked)))));
            }
            Some((OnDelete::Restrict, span)) => options.push(("restrict", span, None)),
            _ => {}
        }
        for (suffix, span, invariant) in options {
            let text = format!("{}.{suffix}", self.schema.field_name(field));
            let name = Name { text, span };
            self.declare_shared(
                &name,
                invariant.is_none().then_some(Failure::Restrict(field)),
            );
            if let Some(formula) = invariant {
                let (kind, name) = (RuleKind::Invariant, name.text);
                let claim = Claim {
                    name,
                    formula,
                    span,
                };
                rules.push(Rule { kind, claim });
            }
        }
    }

    /// `forall x in T | some x.f`
    fn required(&mut self, field: FieldId) -> Formula {
        let x = self.own_binder("x");
        self.for_each_owner(field, x, Formula::Some(read(x, field)))
    }

    /// `forall a in T, b in T | some (a.f & b.f) implies a == b`
    fn unique(&mut self, field: FieldId) -> Formula {
        let (a, b) = (self.own_binder("a"), self.own_binder("b"));
        let (of_a, of_b) = (Box::new(read(a, field)), Box::new(read(b, field)));
        let share = Formula::Some(SetExpr::Binary(SetOp::Intersection, of_a, of_b));
        let same = Formula::Equal(SetExpr::Bound(a), SetExpr::Bound(b));
        let body = Formula::Implies(Box::new(share), Box::new(same));
        self.for_each_owner(field, a, self.for_each_owner(field, b, body))
    }

    fn for_each_owner(&self, field: FieldId, owner: BoundId, body: Formula) -> Formula {
        let owners = SetExpr::All(self.schema.fields[field].owner);
        Formula::Quantified(Quantifier::Forall, owner, owners, Box::new(body))
    }

    /// A variable that no enum value is named like, so that its formula prints unambiguously.
    fn own_binder(&mut self, name: &str) -> BoundId {
        let mut name = name.to_owned();
        while self.schema.enum_value(&name).is_some() {
            name.push('_');
        }
        self.binder(name)
    }

    pub fn declare_shared(&mut self, name: &Name, failure: Option<Failure>) {
        if let Some(first) = self.properties.get(&name.text) {
            return self.report.defined_twice(name, first.span);
        }
        let span = name.span;
        self.properties
            .insert(name.text.clone(), SharedProperty { span, failure });
    }
}

fn read(owner: BoundId, field: FieldId) -> SetExpr {
    SetExpr::Follow(Box::new(SetExpr::Bound(owner)), vec![Step::Forward(field)])
}
