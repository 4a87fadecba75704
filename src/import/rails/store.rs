//! The entities of an application, and the rules that its models and database declare.

use std::collections::BTreeSet;

use super::app::{App, ColumnKind, Link, ModelId, OnDelete, Rule, fresh_name};
use crate::import::spec::{Claim, Entity, Expr, Field, Op, Spec, Type};

/// A spec with no actions yet.
pub fn spec(app: &App) -> Spec {
    let mut spec = Spec::default();
    let mut names = BTreeSet::new();
    let variables = variables(app);
    for id in app.ids() {
        let model = app.model(id);
        spec.entities.push(entity(app, id));
        let rows = Rows {
            app,
            id,
            variables: &variables,
        };
        for each in model
            .validations
            .iter()
            .filter(|each| each.declared_by == id)
        {
            let name = each.rule.name(&model.entity, ["required", "unique"]);
            spec.invariants.push(Claim {
                name: fresh_name(&mut names, [name]),
                formula: rows.formula(&each.rule),
                place: each.place.clone(),
            });
        }
        for each in model.constraints.iter().filter(|_| model.parent.is_none()) {
            spec.constraints.push(Claim {
                name: each.name.clone(),
                formula: rows.formula(&each.rule),
                place: each.place.clone(),
            });
        }
    }
    spec
}

/// Two names that no enum value has.
fn variables(app: &App) -> [String; 2] {
    let mut taken = BTreeSet::new();
    for column in app.models.iter().flat_map(|model| &model.columns) {
        if let Some(ColumnKind::Enum(values)) = &column.kind {
            taken.extend(values.iter().map(|value| value.name.clone()));
        }
    }
    ["row", "other"].map(|name| fresh_name(&mut taken, [name.to_owned()]))
}

/// The root of a hierarchy has every field, as its table has every column.
fn entity(app: &App, id: ModelId) -> Entity {
    let model = app.model(id);
    let links = model
        .links
        .iter()
        .map(|&link| link_field(app, app.link(link)));
    let columns = model.columns.iter().filter_map(|column| {
        let ty = match column.kind.as_ref()? {
            ColumnKind::Value => Type::Written("value".to_owned()),
            ColumnKind::Bool => Type::Written("bool".to_owned()),
            ColumnKind::Enum(values) => {
                Type::Enum(values.iter().map(|it| it.name.clone()).collect())
            }
        };
        Some(Field {
            name: column.name.clone(),
            ty,
            inverse: None,
            on_delete: None,
            place: None,
        })
    });
    Entity {
        name: model.entity.clone(),
        extends: model.parent.map(|parent| app.model(parent).entity.clone()),
        fields: links
            .chain(columns)
            .filter(|_| model.parent.is_none())
            .collect(),
    }
}

fn link_field(app: &App, link: &Link) -> Field {
    let targets = link.targets.iter().map(|&id| app.model(id).entity.as_str());
    let targets = targets.collect::<Vec<_>>().join(" | ");
    Field {
        name: link.field.clone(),
        ty: Type::Written(if link.is_many {
            format!("set {targets}")
        } else {
            targets
        }),
        inverse: Some(link.inverse.clone()),
        on_delete: match link.on_delete {
            OnDelete::Nullify => None,
            OnDelete::Cascade => Some("cascade"),
            OnDelete::Restrict => Some("restrict"),
            OnDelete::Dangle => Some("dangle"),
        },
        place: Some(link.place.clone()),
    }
}

/// The rows of one model.
struct Rows<'a> {
    app: &'a App,
    id: ModelId,
    variables: &'a [String; 2],
}

impl Rows<'_> {
    fn formula(&self, rule: &Rule) -> Expr {
        let [row, other] = self.variables;
        let read = |variable: &str, field: &str| Expr::var(variable).field(field);
        let (fields, exempt) = match rule {
            Rule::Present(field) => {
                let rows = self.not_stale(std::slice::from_ref(field));
                return rows.forall(row, read(row, field).some());
            }
            Rule::Unique {
                fields,
                exempt_if_empty,
            } => (fields, exempt_if_empty),
        };
        let filled = exempt.iter().map(|field| read(row, field).some());
        let agree = fields.iter().map(|field| {
            let (left, right) = (read(row, field), read(other, field));
            let column = self.app.model(self.id).column(field);
            if column.is_none_or(|column| column.kind != Some(ColumnKind::Bool)) {
                return left.op(Op::Equal, right);
            }
            let forwards = left.clone().op(Op::Implies, right.clone());
            forwards.and(right.op(Op::Implies, left))
        });
        let same = Expr::var(row).op(Op::Equal, Expr::var(other));
        let claim = Expr::all(filled.chain(agree)).op(Op::Implies, same);
        let rows = self.not_stale(fields);
        rows.clone().forall(row, rows.forall(other, claim))
    }

    /// A key that dangles reads as empty here, but the database still holds it.
    fn not_stale(&self, fields: &[String]) -> Expr {
        let model = self.app.model(self.id);
        let links = model.links.iter().map(|&link| self.app.link(link));
        links
            .filter(|link| link.on_delete == OnDelete::Dangle && fields.contains(&link.field))
            .fold(Expr::word(&model.entity), |rows, link| {
                let owner = &self.app.model(link.owner).entity;
                rows.op(
                    Op::Difference,
                    Expr::word(format!("stale({owner}.{})", link.field)),
                )
            })
    }
}
