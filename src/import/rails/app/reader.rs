//! The steps from an application's folder to an [`App`].

use std::collections::BTreeSet;
use std::path::Path;

use super::config::Config;
use super::links::Join;
use super::schema::{Schema, Table};
use super::{App, Model, ModelId};
use crate::import::ruby::{Macro, Place, index, parse_under};
use crate::import::spec::Gap;
use crate::source::{Diagnostic, Diagnostics};

pub fn read(root: &Path) -> Result<App, Diagnostics> {
    if !root.join("app/models").is_dir() {
        let error = Diagnostic::in_file(root, "this is not a Rails application");
        return Err(error
            .with_help("name the folder that has `app/models` in it")
            .into());
    }
    let mut unread = Vec::new();
    let mut files = parse_under(root, "app", &mut unread);
    let broken = unread
        .iter()
        .filter(|gap| gap.place.file.starts_with("app/models/"));
    let unread_models = broken.count();
    files.extend(parse_under(root, "lib", &mut unread));
    let settings = Config::FILES
        .map(|start| parse_under(root, start, &mut unread))
        .concat();
    let mut reader = Reader {
        config: Config::read(&settings),
        schema: Schema::read(root, &mut unread),
        sources: Vec::new(),
        joins: Vec::new(),
        app: App {
            program: index(&files, &settings, &mut unread),
            unread,
            unread_models,
            ..App::default()
        },
    };
    reader.find_models();
    reader.read_associations();
    reader.read_columns();
    reader.read_rules();
    reader.name_inverses();
    reader.read_macros();
    reader.app.unread.sort();
    reader.app.unread.dedup();
    Ok(reader.app)
}

pub struct Reader {
    pub app: App,
    pub config: Config,
    pub schema: Schema,
    /// One for each model.
    pub sources: Vec<Source>,
    pub joins: Vec<Join>,
}

/// What a model is read from.
pub struct Source {
    pub table: String,
    /// Those of its class, and of the superclasses below its parent model.
    pub macros: Vec<Macro>,
    /// How many macros its parents have.
    pub inherited: usize,
    /// Its rows record what once was, and are meant to outlive what they refer to.
    pub is_history: bool,
}

impl Reader {
    pub fn model_mut(&mut self, id: ModelId) -> &mut Model {
        &mut self.app.models[id.0]
    }

    pub fn table(&self, id: ModelId) -> Option<&Table> {
        self.schema.tables.get(&self.sources[id.0].table)
    }

    /// Its own macros with no receiver, each with its place among all that the model has.
    pub fn macros(&self, id: ModelId) -> Vec<(isize, Macro)> {
        let source = &self.sources[id.0];
        let ranked = (source.inherited.cast_signed()..).zip(source.macros.iter().cloned());
        ranked
            .filter(|(_, each)| each.call.receiver.is_none())
            .collect()
    }

    /// A model and its subclasses.
    pub fn family(&self, id: ModelId) -> Vec<ModelId> {
        self.app
            .ids()
            .filter(|&each| self.app.is_a(each, id))
            .collect()
    }

    /// Changes a model and its subclasses.
    pub fn update(&mut self, id: ModelId, mut change: impl FnMut(&mut Model)) {
        for member in self.family(id) {
            change(self.model_mut(member));
        }
    }

    pub fn skip(&mut self, place: &Place, what: impl Into<String>) {
        self.app.unread.push(Gap::new(place, what));
    }

    /// Skips something that may write when a row of this model is destroyed.
    pub fn skip_on_destroy(&mut self, id: ModelId, place: &Place, what: impl Into<String>) {
        let gap = Gap::new(place, what);
        self.update(id, |model| model.unread_on_destroy.push(gap.clone()));
        self.app.unread.push(gap);
    }
}

/// Takes the first of `wanted` that is free, or else the last with a number.
pub fn fresh_name(
    taken: &mut BTreeSet<String>,
    wanted: impl IntoIterator<Item = String>,
) -> String {
    let wanted: Vec<String> = wanted.into_iter().collect();
    let last = wanted.last().cloned().unwrap_or_default();
    let mut all = wanted
        .into_iter()
        .chain((2..).map(|number| format!("{last}_{number}")));
    all.find(|name| taken.insert(name.clone()))
        .unwrap_or_default()
}

/// Text as a name of the spec language.
pub fn word(text: &str) -> String {
    let word = text.replace(|c: char| !c.is_alphanumeric(), "_");
    match word.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        true => word,
        false => format!("_{word}"),
    }
}
