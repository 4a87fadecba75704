//! The inventory of an application, from its models and its spec.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::boot::App;
use super::crashes;
use super::lessons::Lessons;
use super::models::{self, GuessKind, Macro, Models, Role};
use crate::import::document::{self, Document};
use crate::import::inventory::{
    Action, Association, Column, Content, Inventory, Key, Model, Rule, RuleKind, Table,
    is_for_length,
};
use crate::import::place::Place;
use crate::import::ruby::Sym;
use crate::model::{EntityId, FieldId, OnDelete};

pub fn inventory(app: &mut App, document: &Document) -> Inventory {
    let models = app.host.models();
    let name = |entity: EntityId| models.entities[entity].name.clone();
    let mut associations = associations(app, &models);
    let tables = models.tables.iter().map(|(&entity, table)| {
        let columns = table.columns.iter().map(|(&own, column)| {
            let found = associations.remove(&(entity, own.to_string()));
            (
                own.to_string(),
                self::column(&models, column, found.unwrap_or_default()),
            )
        });
        let table = Table {
            name: table.name.to_string(),
            primary_key: table.primary_key.map(|it| it.to_string()),
            columns: columns.collect(),
        };
        (name(entity), table)
    });
    let classes = models.classes.iter().map(|(entity, &class)| {
        let class = &app.machine.classes[class];
        let model = Model {
            class: class.name.to_string(),
            place: app.machine.sources.place(class.line),
            lineage: models.lineage(entity).map(name).collect(),
        };
        (name(entity), model)
    });
    let actions = document.actions.iter();
    Inventory {
        models: classes.collect(),
        tables: tables.collect(),
        rules: rules(&models),
        shorthands: BTreeMap::new(),
        actions: (actions.map(|it| (it.name.clone(), action(&models, it)))).collect(),
        is_on_mysql: app.is_on_mysql,
        lessons: Lessons::of(&app.host, app.classes),
    }
}

/// What is declared about one column.
#[derive(Default)]
struct Declared {
    referred: Option<String>,
    associations: Vec<Association>,
}

/// By table and column.
fn associations(app: &mut App, models: &Models) -> BTreeMap<(EntityId, String), Declared> {
    let (machine, mut found) = (&mut app.machine, BTreeMap::<_, Declared>::new());
    for model in app.host.described.borrow().iter() {
        let Some(owner) = model.class.and_then(|it| machine.classes[it].entity) else {
            continue;
        };
        for each in model.associations.iter().filter(|it| !it.is_through) {
            let target = each.targets.first().and_then(|it| machine.class_named(it));
            let target = target.and_then(|it| machine.classes[it].entity);
            match (each.kind, each.foreign_key.clone(), target) {
                (Macro::BelongsTo, Some(column), _) if each.primary_key.is_some() => {
                    let declared = found.entry((models.root(owner), column)).or_default();
                    declared.referred.clone_from(&each.primary_key);
                }
                (Macro::HasMany | Macro::HasOne, Some(column), Some(target)) => {
                    let declared = found.entry((models.root(target), column)).or_default();
                    declared.associations.push(Association {
                        owner: models.entities[owner].name.clone(),
                        target: models.entities[target].name.clone(),
                        name: each.name.clone(),
                        place: machine.sources.place(each.at.line()),
                        dependent: each.dependent,
                        is_narrowed: each.is_narrowed && !each.only_sorts,
                    });
                }
                _ => {}
            }
        }
    }
    found
}

fn column(models: &Models, column: &models::Column, declared: Declared) -> Column {
    let role = &column.as_read().role;
    let name = |field: FieldId| models.fields[field].name.clone();
    let content = match role {
        Role::Type => Content::Class,
        &Role::Key(Some(field), type_column) => Content::Key(Key {
            place: models.fields[field].place.clone().unwrap_or_default(),
            type_column: type_column.map(|it| it.to_string()),
            referred: declared.referred,
            targets: (models.targets(field).iter())
                .map(|&it| models.entities[it].name.clone())
                .collect(),
            inverse: models.fields[field].inverse.clone(),
            associations: declared.associations,
        }),
        Role::Enum(_, members) => Content::Enum(
            (members.iter().filter(|it| it.is_listed()))
                .map(|it| (models.enum_values[it.id].clone(), it.stored.to_string()))
                .collect(),
        ),
        _ => Content::Plain,
    };
    Column {
        kind: column.kind.clone(),
        is_not_null: column.is_not_null,
        has_default: column.default.is_some(),
        is_identity: column.is_identity,
        field: role.field().map(name),
        companion: role.companion().map(name),
        content,
    }
}

fn rules(models: &Models) -> IndexMap<String, Rule> {
    let rule = |entity: EntityId, columns: &[Sym], kind, place: &Place| Rule {
        entity: models.entities[entity].name.clone(),
        columns: columns.iter().map(Sym::to_string).collect(),
        kind,
        is_conditional: false,
        place: place.clone(),
        guessed_from: None,
    };
    let mut all = IndexMap::new();
    for (&entity, table) in &models.tables {
        for (&name, column) in &table.columns {
            let Some(id) = column.role.field() else {
                continue;
            };
            let field = &models.fields[id];
            let of_key = match field.on_delete {
                OnDelete::Dangle => Some(("resolves", RuleKind::Resolves)),
                OnDelete::Restrict => Some(("restrict", RuleKind::ForeignKey)),
                OnDelete::Nullify | OnDelete::Cascade => None,
            };
            if let Some(((ending, kind), place)) = of_key.zip(field.place.as_ref()) {
                let property = format!("{}.{}.{ending}", models.entities[entity].name, field.name);
                all.insert(property, rule(entity, &[name], kind, place));
            }
            if column.is_not_null {
                let not_null = rule(entity, &[name], RuleKind::NotNull, &column.place);
                all.insert(models.not_null_name(entity, id), not_null);
            }
        }
        for index in table.indexes.iter().filter(|it| it.is_modelled) {
            let unique = rule(
                entity,
                &index.columns,
                RuleKind::UniqueIndex,
                &index.source.place,
            );
            all.insert(index.name.clone(), unique);
        }
    }
    for each in &models.rules {
        let column_of = |field| {
            let columns = models.table(each.entity).columns.iter();
            let own = columns.filter(|it| {
                it.1.and_its_mirror()
                    .any(|it| it.role.field() == Some(field))
            });
            Vec::from_iter(own.map(|it| *it.0))
        };
        let (columns, kind) = match each.kind {
            models::RuleKind::Present(field) => (column_of(field), RuleKind::Present),
            models::RuleKind::HasOne(field, owner) => {
                let owner = models.entities[owner].name.clone();
                (column_of(field), RuleKind::HasOne { owner })
            }
            models::RuleKind::Unique {
                ref columns,
                allows_nil,
                allows_blank,
            } => {
                let (nulls_skipped, skips_blank) =
                    (usize::from(allows_nil || allows_blank), allows_blank);
                (
                    columns.clone(),
                    RuleKind::Unique {
                        nulls_skipped,
                        skips_blank,
                    },
                )
            }
        };
        let stated = Rule {
            is_conditional: each.condition.is_some(),
            ..rule(each.entity, &columns, kind, &each.place)
        };
        all.insert(each.name.clone(), stated);
    }
    for guess in &models.guesses {
        let kind = match guess.kind {
            GuessKind::Unique => RuleKind::Unique {
                nulls_skipped: guess.columns.len(),
                skips_blank: false,
            },
            GuessKind::SameOwner { .. } => RuleKind::SameOwner,
        };
        let guessed = Rule {
            guessed_from: Some(guess.ground),
            ..rule(guess.entity, &guess.columns, kind, &guess.place)
        };
        all.insert(guess.name.clone(), guessed);
    }
    all
}

fn action(models: &Models, action: &document::Action) -> Action {
    let mut crashes = BTreeSet::new();
    crashes::gather(&action.body, &mut crashes);
    // The spec picks a set of enum values, as it has no type for one.
    let params = action.params.iter().filter(|it| {
        let ty = &action.variables[it.var].ty;
        !(ty.is_set && matches!(ty.members, document::Members::Enum(_)))
    });
    Action {
        routes: action.routes.clone(),
        destroys: action.destroys.map(|it| models.entities[it].name.clone()),
        is_reached: action.is_reached,
        is_long: action.is_abridged || action.unread.iter().any(|it| is_for_length(&it.what)),
        params: params.map(|it| it.source.clone()).collect(),
        crashes,
    }
}
