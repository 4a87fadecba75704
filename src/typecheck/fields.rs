//! Fields and inverses: their options, and the entities that have them.

use std::collections::BTreeSet;

use super::entities::Schema;
use super::report::Report;
use super::table;
use crate::model::{EntityId, Field, FieldId, Kind, Multiplicity, OnDelete, Step, Table, Type};
use crate::source::Problem;
use crate::syntax::ast::{self, Name, Prefix};

pub struct FieldInfo<'a> {
    pub syntax: &'a ast::Field,
    pub owner: EntityId,
    pub ty: Option<Type>,
    pub may_dangle: bool,
}

impl<'a> Schema<'a> {
    pub fn declare_fields(&mut self, report: &mut Report<'_>) {
        for owner in self.entities.ids() {
            for syntax in &self.entities[owner].syntax.fields {
                let ty = self.field_type(syntax, report);
                let id = self.fields.push(FieldInfo {
                    syntax,
                    owner,
                    ty,
                    may_dangle: false,
                });
                let family = self.entities[owner].family.clone();
                self.add_member(&family, &syntax.name, Step::Forward(id), report);
            }
        }
        for id in self.fields.ids() {
            let field = &self.fields[id];
            let Some(inverse) = &field.syntax.inverse else {
                continue;
            };
            if let Some(Kind::Objects(targets)) = field.ty.clone().map(|ty| ty.kind) {
                self.add_member(&targets, inverse, Step::Backward(id), report);
            } else {
                self.stray_inverses.insert(&inverse.text);
            }
        }
    }

    fn field_type(&self, field: &ast::Field, report: &mut Report<'_>) -> Option<Type> {
        let syntax = field.ty.as_ref()?;
        if syntax.prefix == Some(Prefix::List) {
            let problem = Problem::new(syntax.span, "a field can't be a `list`");
            return report
                .fail(problem.help("write `set`; only an action's parameter has repeats"));
        }
        let ty = self.resolve(syntax, Multiplicity::AtMostOne, report)?;
        if ty.kind == Kind::Bool {
            for (option, span) in [("required", field.required), ("unique", field.unique)] {
                let Some(span) = span else { continue };
                let problem = Problem::new(span, format!("a `bool` can't be `{option}`"));
                report.add(problem.help("it is always true or false"));
            }
        }
        if !matches!(ty.kind, Kind::Objects(_)) {
            let inverse = field.inverse.as_ref().map(|name| ("inverse", name.span));
            let on_delete = field.on_delete.map(|(_, span)| ("on_delete", span));
            for (option, span) in inverse.into_iter().chain(on_delete) {
                let (name, kind) = (&field.name.text, self.describe(&ty.kind));
                let message =
                    format!("`{option}` needs a link to an entity, and `{name}` holds {kind}");
                report.add(Problem::new(span, message));
            }
        }
        Some(ty)
    }

    fn add_member(
        &mut self,
        types: &BTreeSet<EntityId>,
        name: &'a Name,
        step: Step,
        report: &mut Report<'_>,
    ) {
        let mut clash = None;
        for &entity in types {
            let first = *self.entities[entity]
                .members
                .entry(&name.text)
                .or_insert(step);
            if first != step {
                clash = clash.or(Some((entity, first)));
            }
        }
        let Some((entity, first)) = clash else { return };
        let first = match first {
            Step::Forward(id) => Some(&self.fields[id].syntax.name),
            Step::Backward(id) => self.fields[id].syntax.inverse.as_ref(),
        };
        let entity = &self.entities[entity].syntax.name.text;
        let message = format!(
            "`{entity}` has two fields or inverses named `{}`",
            name.text
        );
        let help =
            first.map(|first| format!("the other is at {}", report.sources.location(first.span)));
        report.add(Problem::new(name.span, message).maybe_help(help));
    }

    /// `Post.author`, after the type that declares it.
    pub fn field_name(&self, id: FieldId) -> String {
        let field = &self.fields[id];
        let owner = &self.entities[field.owner].syntax.name;
        format!("{}.{}", owner.text, field.syntax.name.text)
    }

    /// Only for a spec with no errors, in which every field has a type.
    pub fn model_fields(&self) -> Table<FieldId, Field> {
        table(self.fields.iter().filter_map(|(_, field)| {
            let syntax = field.syntax;
            Some(Field {
                name: syntax.name.text.clone(),
                owner: field.owner,
                ty: self.model_type(field.ty.as_ref()?),
                inverse: syntax.inverse.as_ref().map(|name| name.text.clone()),
                on_delete: match syntax.on_delete.map(|(rule, _)| rule) {
                    None | Some(ast::OnDelete::Nullify) => OnDelete::Nullify,
                    Some(ast::OnDelete::Cascade) => OnDelete::Cascade,
                    Some(ast::OnDelete::Restrict) => OnDelete::Restrict,
                    Some(ast::OnDelete::Dangle) => OnDelete::Dangle,
                },
                may_dangle: field.may_dangle,
                span: syntax.name.span,
            })
        }))
    }
}
