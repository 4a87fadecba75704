//! Resolves names, and the fields that lead on from them.

use std::collections::BTreeSet;

use super::body::{Body, Origin};
use super::entities::Schema;
use super::report::Report;
use super::typed::Typed;
use super::types;
use crate::model::{Kind, Multiplicity, SetExpr, Step, Type};
use crate::source::{Problem, Span};
use crate::syntax::ast::{Expr, Name};
use crate::syntax::listed;

const UNSTATED_TEST: &str = "the model has no such method, or it compares strings, numbers or times; \
    write the rule with keys, booleans, enums and whether a column is empty";

pub fn is_single(ty: &Type) -> bool {
    matches!(ty.multiplicity, Multiplicity::One | Multiplicity::AtMostOne)
}

impl<'a> Body<'_, 'a> {
    pub fn name(&mut self, name: &str, span: Span) -> Option<Typed> {
        if let Some(local) = self.frame.scope.get(name) {
            let ty = local.ty.clone()?;
            let expr = match local.origin {
                Origin::Bound(id) => SetExpr::Bound(id),
                Origin::Fixed(_) | Origin::Let { .. } | Origin::Updated(_)
                    if self.place.inside_old =>
                {
                    let message = format!("`{name}` has no value yet when the action starts");
                    let help =
                        "`old` can read the action's parameters; `entry` can read any variable";
                    return self.fail(Problem::new(span, message).help(help));
                }
                Origin::Param(var)
                | Origin::Fixed(var)
                | Origin::Updated(var)
                | Origin::Let { var, .. } => SetExpr::Var(var),
            };
            let single = is_single(&ty);
            return Some(Typed::read(expr, ty.kind, single));
        }
        if let Some(&entity) = self.schema.entity_ids.get(name) {
            let kind = Kind::Objects(self.schema.entities[entity].family.clone());
            return Some(Typed::read(SetExpr::All(entity), kind, false));
        }
        if let Some(value) = self.schema.enum_value(name) {
            return Some(Typed::read(
                SetExpr::Enum(value),
                Kind::Enum([value].into()),
                true,
            ));
        }
        self.unknown_name(name, span)
    }

    fn unknown_name(&mut self, name: &str, span: Span) -> Option<Typed> {
        if name == "self" {
            let problem = Problem::new(span, "`self` has no meaning here");
            return self.fail(problem.help("use a parameter, or a variable bound by `forall`"));
        }
        if self.frame.incomplete && !name.starts_with(char::is_uppercase) {
            return None;
        }
        let known = (self.frame.scope.keys())
            .chain(self.schema.entity_ids.keys())
            .chain(self.schema.enum_values.keys())
            .chain(&["none", "true", "false"]);
        let help = match name {
            "nil" | "null" | "NULL" | "Null" | "undefined" | "empty" => {
                Some("write `none` for the empty set".to_owned())
            }
            _ if name.chars().all(|c| c.is_ascii_digit()) => {
                Some("a number can only be compared with a count, as in `count(S) >= 2`".to_owned())
            }
            _ => self.context.report.suggest(name, known.copied()),
        };
        self.fail(Problem::new(span, format!("unknown name `{name}`")).maybe_help(help))
    }

    pub fn follow(&mut self, owners: &'a Expr, name: &Name) -> Option<Typed> {
        let owners = self.set(owners)?;
        let shorthands = self.schema.shorthands_on(&owners.kind, &name.text);
        if !shorthands.is_empty() {
            return self.expand(&owners.expr, &shorthands);
        }
        let steps = self.steps(&owners.kind, name)?;
        let kind = self.reached(&steps, name)?;
        // An object has one type, so just one of the steps applies to it.
        let single = owners.single
            && steps.iter().all(|&step| match step {
                Step::Forward(field) => {
                    self.schema.fields[field].ty.as_ref().is_some_and(is_single)
                }
                Step::Backward(_) => false,
            });
        Some(Typed::read(
            SetExpr::Follow(Box::new(owners.expr), steps),
            kind,
            single,
        ))
    }

    pub fn closure(&mut self, owners: &'a Expr, name: &Name) -> Option<Typed> {
        let owners = self.set(owners)?;
        // A step may reach another type that has its own field of this name.
        let mut sources = owners.kind;
        loop {
            let steps = self.steps(&sources, name)?;
            let kind = self.reached(&steps, name)?;
            let Some(wider) = types::union(&sources, &kind) else {
                return self.not_a_link(name, &kind);
            };
            if wider == sources {
                return Some(Typed::read(
                    SetExpr::Closure(Box::new(owners.expr), steps),
                    kind,
                    false,
                ));
            }
            sources = wider;
        }
    }

    pub fn not_a_link<T>(&mut self, name: &Name, kind: &Kind) -> Option<T> {
        let (field, kind) = (&name.text, self.schema.describe(kind));
        let message = format!("`.^` needs a link to an entity, and `{field}` holds {kind}");
        self.fail(Problem::new(name.span, message))
    }

    pub fn steps(&mut self, owners: &Kind, name: &Name) -> Option<Vec<Step>> {
        self.schema.steps(owners, name, &mut self.context.report)
    }

    /// The kind of what the steps lead to.
    pub fn reached(&mut self, steps: &[Step], name: &Name) -> Option<Kind> {
        let schema = self.schema;
        let mut all = Kind::Nothing;
        for &step in steps {
            let kind = match step {
                Step::Forward(field) => schema.fields[field].ty.as_ref()?.kind.clone(),
                Step::Backward(field) => {
                    Kind::Objects(schema.entities[schema.fields[field].owner].family.clone())
                }
            };
            all = types::union(&all, &kind).or_else(|| {
                let (a, b) = (schema.describe(&all), schema.describe(&kind));
                let message = format!(
                    "`{}` holds {a} in one of these types and {b} in another",
                    name.text
                );
                self.fail(
                    Problem::new(name.span, message)
                        .help("choose a type first, as in `(S & Post)`"),
                )
            })?;
        }
        Some(all)
    }
}

impl Schema<'_> {
    /// The field or inverse of this name on each of the types that has one. Never empty.
    pub fn steps(&self, owners: &Kind, name: &Name, report: &mut Report<'_>) -> Option<Vec<Step>> {
        let word = name.text.as_str();
        let no_types = BTreeSet::new();
        let types = match owners {
            Kind::Objects(types) => types,
            _ => &no_types,
        };
        let entities = || types.iter().map(|&ty| &self.entities[ty]);
        let steps: BTreeSet<_> = entities()
            .filter_map(|entity| entity.members.get(word))
            .collect();
        if !steps.is_empty() {
            return Some(steps.into_iter().copied().collect());
        }
        if entities().any(|entity| entity.incomplete) || self.stray_inverses.contains(word) {
            return None;
        }
        let known: BTreeSet<_> = entities()
            .flat_map(|entity| entity.members.keys().copied())
            .collect();
        let help = match word.ends_with('?') {
            true => Some(UNSTATED_TEST.to_owned()),
            false => report.suggest(word, known.iter().copied()),
        };
        let help = help.or_else(|| match owners {
            Kind::Nothing => Some("give it a type, as in `none(Post)`".to_owned()),
            _ => (!known.is_empty()).then(|| format!("it has {}", listed(known))),
        });
        let message = format!("{} has no field `{word}`", self.describe(owners));
        report.fail(Problem::new(name.span, message).maybe_help(help))
    }
}
