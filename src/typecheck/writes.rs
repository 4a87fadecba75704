//! Checks what goes into a field or a variable.

use super::body::{Body, Origin};
use super::paths::is_single;
use super::typed::{Set, Typed};
use crate::model::{FieldId, Kind, Multiplicity, SetExpr, Step, StmtKind, Type, WriteOp};
use crate::source::{Problem, Span};
use crate::syntax::ast::{self, Expr, ExprKind, Name};

impl<'a> Body<'_, 'a> {
    pub fn value(&mut self, expr: &'a Expr) -> Option<Set> {
        self.expression(expr).map(Typed::stored)
    }

    pub fn create(
        &mut self,
        entity: Option<&Name>,
        binds: Option<&'a Name>,
        with: &'a [(Name, Expr)],
    ) -> Option<StmtKind> {
        let entity = entity.and_then(|name| {
            let id = self.schema.entity(name, &mut self.context.report)?;
            if self.schema.entities[id].syntax.is_abstract {
                let message = format!("`{}` is abstract, so it can't be created", name.text);
                let help = "create a type that extends it";
                return self.fail(Problem::new(name.span, message).help(help));
            }
            Some(id)
        });
        let kind = entity.map(|entity| Kind::Objects([entity].into()));
        let mut stale = Vec::new();
        let with = with.iter().filter_map(|(name, expr)| {
            if self.is_stale_key(expr) {
                stale.extend(self.dangling_fields(kind.as_ref()?, name, expr.span)?);
                return None;
            }
            let value = self.value(expr);
            let fields = self.writable(kind.as_ref()?, name)?;
            self.check_fields(&fields, WriteOp::Assign, value.as_ref()?, expr.span)?;
            Some((*fields.first()?, value?.expr))
        });
        let with = with.collect();
        let multiplicity = Multiplicity::One;
        let ty = kind.map(|kind| Type { kind, multiplicity });
        let binds = binds.map(|name| self.variable(name, ty, Origin::Fixed));
        Some(StmtKind::Create {
            entity: entity?,
            binds,
            with,
            stale,
        })
    }

    pub fn declare(&mut self, name: &'a Name, expr: &'a Expr) -> Option<StmtKind> {
        let value = self.value(expr);
        let key = (self.frame.routine, self.frame.lets);
        self.frame.lets += 1;
        let writes = self.context.writes.get(&key).cloned().unwrap_or_default();
        let ty = value.as_ref().map(|value| Type {
            kind: match &value.kind {
                Kind::Enum(values) => Kind::Enum(values | &writes.enum_values),
                other => other.clone(),
            },
            multiplicity: if value.single && !writes.many {
                Multiplicity::AtMostOne
            } else {
                Multiplicity::Set
            },
        });
        let open_enum = value
            .as_ref()
            .is_some_and(|value| matches!(value.expr, SetExpr::Enum(_)));
        let var = self.variable(name, ty, |var| Origin::Let {
            var,
            key,
            open_enum,
        });
        Some(StmtKind::Let(var, value?.expr))
    }

    pub fn assign(
        &mut self,
        target: &'a Expr,
        op: ast::WriteOp,
        expr: &'a Expr,
    ) -> Option<StmtKind> {
        let op = match op {
            ast::WriteOp::Assign => WriteOp::Assign,
            ast::WriteOp::Add => WriteOp::Add,
            ast::WriteOp::Remove => WriteOp::Remove,
        };
        if let ExprKind::Field(owners, name) = &*target.kind
            && self.is_stale_key(expr)
        {
            return self.assign_stale_key(owners, name, op, expr.span);
        }
        let value = self.value(expr);
        match &*target.kind {
            ExprKind::Field(owners, name) => {
                let owners = self.set(owners)?;
                let fields = self.writable(&owners.kind, name)?;
                self.check_fields(&fields, op, value.as_ref()?, expr.span)?;
                Some(StmtKind::SetField {
                    owners: owners.expr,
                    fields,
                    op,
                    value: value?.expr,
                    stale: false,
                })
            }
            ExprKind::Name(name) => self.assign_variable(name, target.span, op, value, expr.span),
            _ => {
                let problem =
                    Problem::new(target.span, "`set` changes a field or a `let` variable");
                self.fail(
                    problem.help("write `S.field = E`, with parentheses round `S` if need be"),
                )
            }
        }
    }

    /// A variable or an enum value may be named `stale`, and then that is what the bare word means.
    fn is_stale_key(&self, expr: &Expr) -> bool {
        match &*expr.kind {
            ExprKind::StaleKey => true,
            ExprKind::Name(name) => {
                name == "stale"
                    && !self.frame.scope.contains_key("stale")
                    && self.schema.enum_value(name).is_none()
            }
            _ => false,
        }
    }

    fn assign_stale_key(
        &mut self,
        owners: &'a Expr,
        name: &Name,
        op: WriteOp,
        span: Span,
    ) -> Option<StmtKind> {
        let owners = self.set(owners)?;
        let fields = self.dangling_fields(&owners.kind, name, span)?;
        if op != WriteOp::Assign {
            let problem = Problem::new(span, "a stale key can't be added or removed");
            return self.fail(problem.help("write `=`"));
        }
        Some(StmtKind::SetField {
            owners: owners.expr,
            fields,
            op,
            value: SetExpr::Empty,
            stale: true,
        })
    }

    /// The fields that a name stands for, which are given the stale key at `span`.
    fn dangling_fields(&mut self, owners: &Kind, name: &Name, span: Span) -> Option<Vec<FieldId>> {
        let (schema, fields) = (self.schema, self.writable(owners, name)?);
        let dangles = |field: FieldId| {
            matches!(
                schema.fields[field].syntax.on_delete,
                Some((ast::OnDelete::Dangle, _))
            )
        };
        if let Some(&field) = fields.iter().find(|&&field| !dangles(field)) {
            let message = format!("`{}` can't hold a stale key", schema.field_name(field));
            let help = "only a field with `on_delete: dangle` can";
            return self.fail(Problem::new(span, message).help(help));
        }
        Some(fields)
    }

    /// A `let` is single only if all its writes are, later ones included. So it is taken to be
    /// single until a write shows otherwise, and then the whole body is checked again.
    fn assign_variable(
        &mut self,
        name: &str,
        target: Span,
        op: WriteOp,
        value: Option<Set>,
        span: Span,
    ) -> Option<StmtKind> {
        let local = self.frame.scope.get(name).cloned();
        if let Some(local) = &local
            && let Origin::Updated(var) = local.origin
        {
            return self.update(name, (var, local.ty.as_ref()?), op, value?, span);
        }
        let Some((
            Origin::Let {
                var,
                key,
                open_enum,
            },
            ty,
        )) = local.map(|local| (local.origin, local.ty))
        else {
            self.name(name, target)?;
            let message = format!("`{name}` can't be changed: only a variable bound by `let` can");
            return self.fail(Problem::new(target, message));
        };
        let (mut ty, value) = (ty?, value?);
        self.variables[var].reassigned = true;
        let writes = self.context.writes.entry(key).or_default();
        let before = writes.clone();
        if is_single(&ty) && ty.kind != Kind::Bool {
            writes.many |= op == WriteOp::Add || op == WriteOp::Assign && !value.single;
        }
        if let (true, Kind::Enum(own), Kind::Enum(given)) = (open_enum, &mut ty.kind, &value.kind)
            && self.schema.in_one_enum(&(&*own | given))
        {
            own.extend(given);
            writes.enum_values.extend(given);
        }
        self.widened |= *writes != before;
        ty.multiplicity = Multiplicity::Set;
        self.check_write(name, &ty, op, &value, span)?;
        Some(StmtKind::SetVar(var, op, value.expr))
    }

    fn writable(&mut self, owners: &Kind, name: &Name) -> Option<Vec<FieldId>> {
        let steps = self.steps(owners, name)?.into_iter();
        let fields = steps.map(|step| match step {
            Step::Forward(field) => Some(field),
            Step::Backward(field) => {
                let message = format!("`{}` is an inverse, which is read-only", name.text);
                let help = format!("write to `{}` instead", self.schema.field_name(field));
                self.fail(Problem::new(name.span, message).help(help))
            }
        });
        fields.collect()
    }

    fn check_fields(
        &mut self,
        fields: &[FieldId],
        op: WriteOp,
        value: &Set,
        span: Span,
    ) -> Option<()> {
        let schema = self.schema;
        fields.iter().try_for_each(|&field| {
            let ty = schema.fields[field].ty.as_ref()?;
            self.check_write(&schema.field_name(field), ty, op, value, span)
        })
    }

    /// Checks that `value`, written at `span`, may go into the `place` of type `ty`.
    pub fn check_write(
        &mut self,
        place: &str,
        ty: &Type,
        op: WriteOp,
        value: &Set,
        span: Span,
    ) -> Option<()> {
        let (message, help) = if op != WriteOp::Assign && ty.kind == Kind::Bool {
            (
                format!("`{place}` is a `bool`, which has no members to add or remove"),
                Some("write `=`"),
            )
        } else if op == WriteOp::Remove && value.kind != Kind::Bool {
            return self.common(&ty.kind, &value.kind, span).map(drop);
        } else if !self.schema.fits(&value.kind, &ty.kind) {
            let (holds, has) = (
                self.schema.describe(&ty.kind),
                self.schema.describe(&value.kind),
            );
            let help = match (&ty.kind, &value.kind) {
                (Kind::Nothing, _) => {
                    Some("give its `let` a type, as in `none(Post)` or `none(value)`")
                }
                (Kind::Objects(place), Kind::Objects(value)) if !place.is_disjoint(value) => {
                    Some("`S & T` keeps the members of `S` that have the type `T`")
                }
                _ => None,
            };
            (
                format!(
                    "`{place}` holds {holds}, but {} has the type {has}",
                    self.quote(span)
                ),
                help,
            )
        } else if is_single(ty) && op == WriteOp::Add {
            (
                format!("`+=` needs a `set` field, and `{place}` holds at most one"),
                Some("write `=`"),
            )
        } else if is_single(ty) && !value.single {
            let message = format!(
                "`{place}` holds at most one, but {} may have several members",
                self.quote(span)
            );
            (message, Some("choose one first, with `pick: x in S`"))
        } else {
            return Some(());
        };
        self.fail(Problem::new(span, message).maybe_help(help.map(str::to_owned)))
    }
}
