//! Fields that are named with their type: in `S.^(A.f + B.g)`, `stale(A.f)`, `may_dangle` and `writes`.

use super::body::Body;
use super::entities::Schema;
use super::report::Report;
use super::typed::Typed;
use super::types;
use crate::model::{EntityId, FieldId, Kind, SetExpr, SetOp, Step, Written};
use crate::source::Problem;
use crate::syntax::ast::{self, Expr, Member, OnDelete};

impl Schema<'_> {
    fn member(&self, member: &Member, report: &mut Report<'_>) -> Option<(EntityId, Step)> {
        let entity = self.entity(&member.entity, report)?;
        let steps = self.steps(&Kind::Objects([entity].into()), &member.field, report)?;
        Some((entity, *steps.first()?))
    }

    fn dangling(&self, member: &Member, report: &mut Report<'_>) -> Option<(EntityId, FieldId)> {
        let help = match self.member(member, report)? {
            (entity, Step::Forward(field)) => match self.fields[field].syntax.on_delete {
                Some((OnDelete::Dangle, _)) => return Some((entity, field)),
                _ => "only a field with `on_delete: dangle` can".to_owned(),
            },
            (_, Step::Backward(field)) => {
                format!("it is the inverse of `{}`", self.field_name(field))
            }
        };
        let Member { entity, field } = member;
        let message = format!("`{}.{}` can't hold a stale key", entity.text, field.text);
        report.fail(Problem::new(field.span, message).help(help))
    }

    pub fn written(&self, written: &ast::Written, report: &mut Report<'_>) -> Option<Written> {
        let member = match written {
            ast::Written::Rows(name) => return self.entity(name, report).map(Written::Rows),
            ast::Written::Field(member) => member,
        };
        match self.member(member, report)? {
            (_, Step::Forward(field)) => Some(Written::Field(field)),
            (_, Step::Backward(field)) => {
                let message = format!("`{}` is an inverse, which is read-only", member.field.text);
                let help = format!("list `{}` instead", self.field_name(field));
                report.fail(Problem::new(member.field.span, message).help(help))
            }
        }
    }

    pub fn allow_dangling(&mut self, members: &[Member], report: &mut Report<'_>) {
        for member in members {
            let Some((entity, field)) = self.dangling(member, report) else {
                continue;
            };
            if entity != self.fields[field].owner {
                let message = format!(
                    "`{}` only inherits `{}`",
                    member.entity.text, member.field.text
                );
                let help = format!(
                    "write `{}`, which covers every type that has it",
                    self.field_name(field)
                );
                report.add(Problem::new(member.entity.span, message).help(help));
            }
            self.fields[field].may_dangle = true;
        }
    }
}

impl<'a> Body<'_, 'a> {
    pub fn stale(&mut self, member: &Member) -> Option<Typed> {
        let (entity, field) = self.schema.dangling(member, &mut self.context.report)?;
        let mut marked = SetExpr::Stale(field);
        if entity != self.schema.fields[field].owner {
            let rows = Box::new(SetExpr::All(entity));
            marked = SetExpr::Binary(SetOp::Intersection, Box::new(marked), rows);
        }
        let kind = Kind::Objects(self.schema.entities[entity].family.clone());
        Some(Typed::read(marked, kind, false))
    }

    pub fn closure_along(&mut self, from: &'a Expr, members: &[Member]) -> Option<Typed> {
        let start = self.set(from);
        let links: Vec<_> = members.iter().map(|member| self.link(member)).collect();
        let (mut steps, mut kind) = (Vec::new(), Kind::Nothing);
        for link in links {
            let (step, target) = link?;
            steps.push(step);
            kind = types::union(&kind, &target)?;
        }
        steps.sort();
        steps.dedup();
        let start = start?;
        if !matches!(start.kind, Kind::Objects(_)) {
            let (text, kind) = (self.quote(from.span), self.schema.describe(&start.kind));
            let message = format!("`.^` starts from objects, and {text} has the type {kind}");
            return self.fail(Problem::new(from.span, message));
        }
        Some(Typed::read(
            SetExpr::Closure(Box::new(start.expr), steps),
            kind,
            false,
        ))
    }

    /// A step that leads to objects, and their kind.
    fn link(&mut self, member: &Member) -> Option<(Step, Kind)> {
        let (_, step) = self.schema.member(member, &mut self.context.report)?;
        match self.reached(&[step], &member.field)? {
            kind @ Kind::Objects(_) => Some((step, kind)),
            kind => self.not_a_link(&member.field, &kind),
        }
    }
}
