//! Checks expressions, and lowers them to sets and formulas.

use super::body::{Body, Origin};
use super::typed::{Set, Typed, comparison, conjunction, disjunction, not};
use super::types;
use crate::model::{
    BoundId, Claim, Formula, Kind, Moment, Multiplicity, Quantifier, SetExpr, SetOp, Type,
};
use crate::source::{Problem, Span};
use crate::syntax::ast::{self, BinaryOp, Expr, ExprKind, Name};

impl<'a> Body<'_, 'a> {
    pub fn claim(&mut self, claim: &'a ast::Claim) -> Claim {
        Claim {
            name: claim.name.text.clone(),
            formula: self.formula(&claim.formula).unwrap_or(Formula::Const(true)),
            span: claim.span,
        }
    }

    pub fn formula(&mut self, expr: &'a Expr) -> Option<Formula> {
        match self.expression(expr)? {
            Typed::Truth(formula) => Some(formula),
            Typed::Set(_) => {
                let message = format!(
                    "expected a truth value, but {} is a set",
                    self.quote(expr.span)
                );
                let help = "`some S` says that a set has a member, and `no S` that it has none";
                self.fail(Problem::new(expr.span, message).help(help))
            }
        }
    }

    pub fn set(&mut self, expr: &'a Expr) -> Option<Set> {
        match self.expression(expr)? {
            Typed::Set(set) => Some(set),
            Typed::Truth(_) => {
                let message = format!(
                    "expected a set, but {} is a truth value",
                    self.quote(expr.span)
                );
                let help = "test a truth value as it is, or with `not`, `and` and `or`";
                self.fail(Problem::new(expr.span, message).help(help))
            }
        }
    }

    pub fn expression(&mut self, expr: &'a Expr) -> Option<Typed> {
        self.work += 1;
        let span = expr.span;
        match &*expr.kind {
            ExprKind::Name(name) => self.name(name, span),
            ExprKind::Bool(value) => Some(Typed::Truth(Formula::Const(*value))),
            ExprKind::Empty(ty) => self.empty(ty.as_ref()),
            ExprKind::Visited => self.visited(span),
            ExprKind::Field(owners, name) => self.follow(owners, name),
            ExprKind::Closure(owners, name) => self.closure(owners, name),
            ExprKind::ClosureAlong(from, steps) => self.closure_along(from, steps),
            ExprKind::Stale(member) => self.stale(member),
            ExprKind::StaleKey => {
                let problem = Problem::new(span, "a stale key can only be assigned to a field");
                self.fail(problem.help("`stale(Type.field)` gives the rows that hold one"))
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, span),
            ExprKind::Filter(name, domain, body) => self.filter(name, domain, body),
            ExprKind::Old(inner) => self.at(Moment::ActionStart, inner, span),
            ExprKind::Entry(inner) => self.at(Moment::LoopEntry, inner, span),
            ExprKind::Not(inner) => self.formula(inner).map(not).map(Typed::Truth),
            ExprKind::And(parts) => self.joined(parts, conjunction),
            ExprKind::Or(parts) => self.joined(parts, disjunction),
            ExprKind::Forall(x, set, body) => self.quantified(Quantifier::Forall, x, set, body),
            ExprKind::Exists(x, set, body) => self.quantified(Quantifier::Exists, x, set, body),
            ExprKind::Some(set) => self.test(set, Formula::Some),
            ExprKind::No(set) => self.test(set, |set| not(Formula::Some(set))),
            ExprKind::Count(set, op, bound) => {
                self.test(set, |set| Formula::Count(set, comparison(*op), *bound))
            }
            ExprKind::Invalid => None,
        }
    }

    fn test(&mut self, set: &'a Expr, build: impl FnOnce(SetExpr) -> Formula) -> Option<Typed> {
        Some(Typed::Truth(build(self.set(set)?.expr)))
    }

    fn joined(&mut self, parts: &'a [Expr], join: fn(Vec<Formula>) -> Formula) -> Option<Typed> {
        let parts: Vec<_> = parts.iter().map(|part| self.formula(part)).collect();
        Some(Typed::Truth(join(
            parts.into_iter().collect::<Option<_>>()?,
        )))
    }

    fn empty(&mut self, ty: Option<&ast::Type>) -> Option<Typed> {
        let Some(ty) = ty else {
            return Some(Typed::read(SetExpr::Empty, Kind::Nothing, true));
        };
        let kind = self
            .schema
            .resolve(ty, Multiplicity::Set, &mut self.context.report)?
            .kind;
        if kind == Kind::Bool {
            let problem = Problem::new(ty.span, "a `bool` is never empty");
            return self.fail(problem.help("write `false`"));
        }
        Some(Typed::read(SetExpr::Empty, kind, true))
    }

    fn visited(&mut self, span: Span) -> Option<Typed> {
        match self.place.hint.clone() {
            Some(kind) => Some(Typed::read(SetExpr::Visited, kind?, false)),
            None => self.fail(Problem::new(
                span,
                "`visited` is only for a loop's `invariants`",
            )),
        }
    }

    fn at(&mut self, moment: Moment, inner: &'a Expr, span: Span) -> Option<Typed> {
        let objection = match moment {
            Moment::ActionStart if !self.place.allows_old => {
                Some("`old` is only for `ensures` and a loop's `invariants`")
            }
            Moment::LoopEntry if self.place.hint.is_none() => {
                Some("`entry` is only for a loop's `invariants`")
            }
            Moment::LoopEntry if self.place.inside_old => Some("`entry` can't be inside `old`"),
            _ => None,
        };
        if let Some(message) = objection {
            return self.fail(Problem::new(span, message));
        }
        let outer = self.place.inside_old;
        self.place.inside_old |= moment == Moment::ActionStart;
        let inner = self.expression(inner);
        self.place.inside_old = outer;
        Some(match inner? {
            Typed::Truth(formula) => Typed::Truth(Formula::At(moment, Box::new(formula))),
            Typed::Set(set) => Typed::read(
                SetExpr::At(moment, Box::new(set.expr)),
                set.kind,
                set.single,
            ),
        })
    }

    fn binder(
        &mut self,
        name: &'a Name,
        domain: &'a Expr,
        body: &'a Expr,
    ) -> Option<(BoundId, Set, Box<Formula>)> {
        let domain = self.set(domain);
        let id = self.context.binder(name.text.clone());
        let ty = domain.as_ref().map(|domain| Type {
            kind: domain.kind.clone(),
            multiplicity: Multiplicity::One,
        });
        let body = self.scoped(|this| {
            this.bind(name, ty, Origin::Bound(id));
            this.formula(body)
        });
        Some((id, domain?, Box::new(body?)))
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        name: &'a Name,
        domain: &'a Expr,
        body: &'a Expr,
    ) -> Option<Typed> {
        let (id, domain, body) = self.binder(name, domain, body)?;
        Some(Typed::Truth(Formula::Quantified(
            quantifier,
            id,
            domain.expr,
            body,
        )))
    }

    fn filter(&mut self, name: &'a Name, domain: &'a Expr, body: &'a Expr) -> Option<Typed> {
        let (id, domain, body) = self.binder(name, domain, body)?;
        let expr = SetExpr::Filter(id, Box::new(domain.expr), body);
        Some(Typed::Set(Set { expr, ..domain }))
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        left: &'a Expr,
        right: &'a Expr,
        span: Span,
    ) -> Option<Typed> {
        let formula = match op {
            BinaryOp::Iff => self.connective(Formula::Iff, left, right),
            BinaryOp::Implies => self.connective(Formula::Implies, left, right),
            BinaryOp::Equal => self.equal(left, right, span),
            BinaryOp::NotEqual => self.equal(left, right, span).map(not),
            BinaryOp::In => self.subset(left, right, span),
            BinaryOp::NotIn => self.subset(left, right, span).map(not),
            BinaryOp::Union => return self.combine(SetOp::Union, left, right, span),
            BinaryOp::Difference => return self.combine(SetOp::Difference, left, right, span),
            BinaryOp::Intersection => return self.combine(SetOp::Intersection, left, right, span),
        };
        formula.map(Typed::Truth)
    }

    fn connective(
        &mut self,
        build: fn(Box<Formula>, Box<Formula>) -> Formula,
        left: &'a Expr,
        right: &'a Expr,
    ) -> Option<Formula> {
        let (left, right) = (self.formula(left), self.formula(right));
        Some(build(Box::new(left?), Box::new(right?)))
    }

    fn equal(&mut self, left: &'a Expr, right: &'a Expr, span: Span) -> Option<Formula> {
        let (left, right) = (self.expression(left), self.expression(right));
        match (left?, right?) {
            (Typed::Truth(a), Typed::Truth(b)) => Some(Formula::Iff(Box::new(a), Box::new(b))),
            (Typed::Set(a), Typed::Set(b)) => {
                self.common(&a.kind, &b.kind, span)?;
                Some(Formula::Equal(a.expr, b.expr))
            }
            _ => self.fail(Problem::new(span, "this compares a set with a truth value")),
        }
    }

    fn subset(&mut self, left: &'a Expr, right: &'a Expr, span: Span) -> Option<Formula> {
        let (left, right) = self.set(left).zip(self.set(right))?;
        self.common(&left.kind, &right.kind, span)?;
        Some(Formula::Subset(left.expr, right.expr))
    }

    fn combine(&mut self, op: SetOp, left: &'a Expr, right: &'a Expr, span: Span) -> Option<Typed> {
        let (a, b) = self.set(left).zip(self.set(right))?;
        let (kind, single) = match op {
            SetOp::Union => {
                let Some(kind) = types::union(&a.kind, &b.kind) else {
                    let (a, b) = (self.schema.describe(&a.kind), self.schema.describe(&b.kind));
                    return self.fail(Problem::new(
                        span,
                        format!("one set can't hold both {a} and {b}"),
                    ));
                };
                (kind, false)
            }
            SetOp::Difference => {
                self.common(&a.kind, &b.kind, span)?;
                (a.kind, a.single)
            }
            SetOp::Intersection => (self.common(&a.kind, &b.kind, span)?, a.single || b.single),
        };
        let expr = SetExpr::Binary(op, Box::new(a.expr), Box::new(b.expr));
        Some(Typed::read(expr, kind, single))
    }

    /// The kind of what two sets can share.
    pub fn common(&mut self, a: &Kind, b: &Kind, span: Span) -> Option<Kind> {
        self.schema.intersection(a, b).or_else(|| {
            let (a, b) = (self.schema.describe(a), self.schema.describe(b));
            self.fail(Problem::new(
                span,
                format!("the types {a} and {b} have no member in common"),
            ))
        })
    }
}
