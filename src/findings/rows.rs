//! Stores, as rows with names.

use std::fmt;

use serde::{Serialize, Serializer};

/// One live object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// For example `User#1`.
    pub id: String,
    #[serde(rename = "type")]
    pub entity: String,
    /// Every stored field, in the order declared.
    #[serde(serialize_with = "as_map")]
    pub fields: Vec<Binding>,
    /// The fields that are marked as holding a stale key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stale: Vec<String>,
}

/// A field or a parameter, with what it holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    pub name: String,
    pub value: Value,
}

/// What a field or a variable holds. In JSON it is null, a boolean, a string or an array.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    None,
    Bool(bool),
    /// The id of a [`Row`].
    Row(String),
    /// An opaque value such as `value#1`. Different names are different values.
    Opaque(String),
    Enum(String),
    /// A set or a list.
    Many(Vec<Value>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Bool(truth) => truth.fmt(f),
            Self::Row(name) | Self::Opaque(name) | Self::Enum(name) => f.write_str(name),
            Self::Many(members) => {
                let members: Vec<_> = members.iter().map(Self::to_string).collect();
                write!(f, "[{}]", members.join(", "))
            }
        }
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.value)
    }
}

pub(super) fn as_map<S: Serializer>(bindings: &[Binding], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(bindings.iter().map(|b| (&b.name, &b.value)))
}
