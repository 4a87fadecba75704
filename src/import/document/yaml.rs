//! The keys of a spec's file, in the order in which they are written.

use indexmap::IndexMap;
use serde::Serialize;
use serde_saphyr::{FlowMap, FlowSeq, SpaceAfter};

pub type Map<T> = IndexMap<String, T>;

#[derive(Serialize)]
pub struct File {
    pub version: SpaceAfter<u32>,
    #[serde(skip_serializing_if = "is_empty")]
    pub entities: SpaceAfter<Map<Entity>>,
    #[serde(skip_serializing_if = "is_empty")]
    pub invariants: SpaceAfter<Map<Claim>>,
    #[serde(skip_serializing_if = "is_empty")]
    pub constraints: SpaceAfter<Map<Claim>>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub procedures: Map<SpaceAfter<Routine>>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub actions: Map<SpaceAfter<Routine>>,
}

fn is_empty<T>(section: &SpaceAfter<Map<T>>) -> bool {
    section.0.is_empty()
}

#[derive(Serialize)]
pub struct Entity {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extends: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub fields: Map<Field>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Field {
    Named(String),
    Enum(FlowSeq<Vec<String>>),
    WithOptions(FlowMap<FieldOptions>),
}

impl From<FieldOptions> for Field {
    fn from(options: FieldOptions) -> Self {
        if options.inverse.is_some() || options.on_delete.is_some() || options.at.is_some() {
            return Self::WithOptions(FlowMap(options));
        }
        match options.ty {
            Type::Named(name) => Self::Named(name),
            Type::Enum(values) => Self::Enum(FlowSeq(values)),
        }
    }
}

#[derive(Serialize)]
pub struct FieldOptions {
    #[serde(rename = "type")]
    pub ty: Type,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inverse: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_delete: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Type {
    Named(String),
    /// Always inside a [`FlowMap`], where a [`FlowSeq`] would apply to the next list as well.
    Enum(Vec<String>),
}

#[derive(Serialize)]
pub struct Claim {
    pub that: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

/// An action or a procedure.
#[derive(Default, Serialize)]
pub struct Routine {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub routes: Option<FlowSeq<Vec<String>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destroys: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reached: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_demand: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub atomic: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deferred: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub params: Option<FlowMap<Map<Type>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updates: Option<FlowMap<Map<Type>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub may_fail: Option<FlowSeq<Vec<String>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<Unread>,
    #[serde(rename = "do")]
    pub body: Vec<Step>,
}

#[derive(Serialize)]
pub struct Unread {
    pub what: String,
    pub at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writes: Option<FlowSeq<Vec<String>>>,
}

/// The first key of a statement.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Create(String),
    Delete(String),
    Set(String),
    Let(String),
    Pick(String),
    If(String),
    Maybe(Vec<Step>),
    For(String),
    Require(String),
    Raise(String),
    Try(Vec<Step>),
    Transaction(Vec<Step>),
    Lock(String),
    Call(String),
}

#[derive(Serialize)]
pub struct Step {
    #[serde(flatten)]
    pub verb: Verb,
    #[serde(rename = "as", skip_serializing_if = "Option::is_none")]
    pub binds: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with: Option<FlowMap<Map<String>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approximates: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub then: Option<Vec<Step>>,
    #[serde(rename = "else", skip_serializing_if = "Vec::is_empty")]
    pub otherwise: Vec<Step>,
    #[serde(rename = "do", skip_serializing_if = "Option::is_none")]
    pub body: Option<Vec<Step>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rescue: Option<Map<Vec<Step>>>,
}

impl From<Verb> for Step {
    fn from(verb: Verb) -> Self {
        Self {
            verb,
            binds: None,
            with: None,
            name: None,
            at: None,
            approximates: None,
            then: None,
            otherwise: Vec::new(),
            body: None,
            rescue: None,
        }
    }
}

/// A mapping on one line, unless it is empty.
pub fn flow_map<T>(map: Map<T>) -> Option<FlowMap<Map<T>>> {
    (!map.is_empty()).then_some(FlowMap(map))
}

/// A list on one line, unless it is empty.
pub fn flow_list(items: &[String]) -> Option<FlowSeq<Vec<String>>> {
    (!items.is_empty()).then(|| FlowSeq(items.to_vec()))
}

impl File {
    pub fn text(&self) -> String {
        // A line for each expression keeps the file easy to search and to compare.
        let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
        // Text, lists and maps can always be written. If not, no command accepts what stands in.
        serde_saphyr::to_string_with_options(self, options)
            .unwrap_or_else(|error| format!("unwritten: {:?}\n", error.to_string()))
    }
}
