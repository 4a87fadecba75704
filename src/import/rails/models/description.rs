//! What the prelude says of each model, once all files have been loaded.

use serde::Deserialize;

use crate::import::eval::{BootGap, ClassId, Machine, Reach, Value, line_of};
use crate::import::inventory::Dependent;
use crate::import::rails::json::to_json;
use crate::import::ruby::Line;

#[derive(Clone, Debug, Deserialize)]
pub struct Described {
    #[serde(skip)]
    pub class: Option<ClassId>,
    pub table: String,
    pub inheritance_column: Option<String>,
    pub primary_key: Option<String>,
    /// Its rows record what once was, and are meant to outlive what they refer to.
    pub is_history: bool,
    pub has_default_scope: bool,
    /// Those of its superclasses too.
    pub associations: Vec<Association>,
    pub enums: Vec<Enum>,
    pub validations: Vec<Validation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Macro {
    BelongsTo,
    HasOne,
    HasMany,
    HasAndBelongsToMany,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Association {
    pub name: String,
    pub kind: Macro,
    pub at: At,
    /// Whether it is known which rows it holds.
    pub is_read: bool,
    pub is_through: bool,
    /// Whether a scope orders or narrows its rows, and whether one narrows them.
    pub is_scoped: bool,
    pub is_narrowed: bool,
    /// For a polymorphic one, those that it lists.
    pub targets: Vec<String>,
    pub foreign_key: Option<String>,
    pub foreign_type: Option<String>,
    pub primary_key: Option<String>,
    pub join_table: Option<String>,
    /// The rest is told only to a scan.
    #[serde(default)]
    pub only_sorts: bool,
    pub dependent: Option<Dependent>,
    /// The model that it goes through, and that model's two keys.
    pub joins: Option<(String, Vec<String>)>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Enum {
    pub column: String,
    /// Each label, with what the database holds for it.
    pub members: Vec<(String, serde_json::Value)>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Validation {
    /// Among all of the application's.
    pub number: i64,
    pub at: At,
    pub is_uniqueness: bool,
    /// Columns or associations.
    pub names: Vec<String>,
    pub allows_nil: bool,
    pub allows_blank: bool,
    pub has_condition: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct At(Option<i64>);

impl At {
    pub fn line(self) -> Line {
        self.0
            .and_then(|number| line_of(&Value::Int(number)))
            .unwrap_or_default()
    }
}

/// Superclasses first.
pub fn describe(machine: &mut Machine) -> Vec<Described> {
    let mut found = Vec::new();
    let mut classes = Vec::new();
    machine.at_top_level(|m| {
        let all = m.call(&Value::Class(m.builtin.coexec), "models", [])?;
        classes.extend(m.items(&all).into_iter().filter_map(|it| {
            if let Value::Class(class) = it.value {
                Some(class)
            } else {
                None
            }
        }));
        Ok(all)
    });
    classes.sort_by_cached_key(|&it| {
        (
            machine.classes.lineage(it).count(),
            machine.classes[it].name.text(),
        )
    });
    for class in classes {
        let mut described = None;
        machine.at_top_level(|m| {
            let value = m.call(&Value::Class(class), "__describe", [])?;
            let json = to_json(m, &value);
            described = Described::deserialize(&json)
                .inspect_err(|error| tracing::debug!(%error, %json))
                .ok();
            Ok(value)
        });
        match described {
            Some(described) => found.push(Described {
                class: Some(class),
                ..described
            }),
            None => {
                let what = format!(
                    "the model `{}`, whose declarations are computed",
                    machine.classes[class].name
                );
                let (reach, line) = (Reach::Class(class), machine.classes[class].line);
                machine.boot_gaps.push(BootGap { reach, line, what });
            }
        }
    }
    found
}
