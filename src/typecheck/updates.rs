//! `updates`: the parameters of a procedure that are its caller's own variables.

use super::body::{Body, Origin};
use super::paths::is_single;
use super::typed::Set;
use crate::model::{Kind, SetExpr, StmtKind, Type, VarId, WriteOp};
use crate::source::{Problem, Span};
use crate::syntax::ast::{Expr, ExprKind, Name};

impl<'a> Body<'_, 'a> {
    /// The variable that an argument lends to the parameter `param`.
    pub fn lend(&mut self, argument: &'a Expr, param: &Name, ty: Option<&Type>) -> Option<VarId> {
        let (value, span) = (self.value(argument)?, argument.span);
        let local = match &*argument.kind {
            ExprKind::Name(name) => self.frame.scope.get(name.as_str()),
            _ => None,
        };
        let Some(origin @ (Origin::Let { var, .. } | Origin::Updated(var))) =
            local.map(|local| local.origin)
        else {
            let (name, text) = (&param.text, self.quote(span));
            let message =
                format!("`{name}` is under `updates`, and {text} is not a `let` variable");
            return self.fail(Problem::new(span, message).help("bind it with `let` first"));
        };
        let ty = ty?;
        self.check_write(&param.text, ty, WriteOp::Assign, &value, span)?;
        match origin {
            Origin::Let { key, open_enum, .. } => {
                let writes = self.context.writes.entry(key).or_default();
                let before = writes.clone();
                writes.many |= value.single && !is_single(ty);
                if let (true, Kind::Enum(values)) = (open_enum, &ty.kind) {
                    writes.enum_values.extend(values);
                }
                self.widened |= *writes != before;
            }
            _ if value.single && !is_single(ty) => {
                let (name, text) = (&param.text, self.quote(span));
                let message = format!("`{name}` is a `set`, but {text} holds at most one");
                return self.fail(Problem::new(span, message));
            }
            _ => {}
        }
        Some(var)
    }

    /// A `set` of such a parameter. The caller's variable may have a narrower type than it.
    pub fn update(
        &mut self,
        name: &str,
        (var, ty): (VarId, &Type),
        op: WriteOp,
        value: Set,
        span: Span,
    ) -> Option<StmtKind> {
        self.check_write(name, ty, op, &value, span)?;
        let variable = &mut self.variables[var];
        variable.reassigned = true;
        let (lent, holds) = (variable.name.clone(), variable.ty.kind.clone());
        let fits = match (&value.kind, &holds) {
            _ if op == WriteOp::Remove || value.expr == SetExpr::Empty => true,
            (Kind::Objects(given), Kind::Objects(held)) => {
                self.schema.concrete(given).all(|ty| held.contains(&ty))
            }
            _ => self.schema.fits(&value.kind, &holds),
        };
        if !fits {
            let [holds, has] = [&holds, &value.kind].map(|kind| self.schema.describe(kind));
            let message = format!(
                "a call passes `{lent}` as `{name}`, and it holds {holds}, but {} has the type {has}",
                self.quote(span)
            );
            let help = "give its `let` the parameter's type, as in `none(Post)` or `none(value)`";
            return self.fail(Problem::new(span, message).help(help));
        }
        Some(StmtKind::SetVar(var, op, value.expr))
    }
}
