//! Raw SQL, which is understood only where it compares a key or leaves the spec's fields alone.

use super::attributes::Attribute;
use super::translator::Translator;
use super::value::{Arguments, Relation, Value};
use crate::import::rails::app::ModelId;
use crate::import::rails::inflect;
use crate::import::ruby::{Call, Kind, Node};

impl Translator<'_> {
    /// Keeps the text that a local is given, in case it is run as SQL.
    pub fn note_sql(&mut self, target: &Node, value: &Node) {
        if let Kind::Local(name) = &target.kind {
            let texts = self
                .texts
                .entry((self.frame.home, name.clone()))
                .or_default();
            texts.push(written(value).unwrap_or_default());
        }
    }

    /// Whether a call runs a `SELECT`, or an `UPDATE` of columns that the spec leaves out.
    pub fn is_harmless_sql(&mut self, call: &Call) -> bool {
        let runs_sql = call.name == "execute" || call.name.starts_with("exec_");
        let sql = call
            .arguments
            .first()
            .filter(|_| runs_sql)
            .and_then(|node| match &node.kind {
                Kind::Local(name) => {
                    match self.texts.get(&(self.frame.home, name.clone()))?.as_slice() {
                        [only] => Some(only.clone()),
                        _ => None,
                    }
                }
                _ => written(node),
            });
        let Some(sql) = sql else {
            return false;
        };
        let sql = sql.to_lowercase();
        let mut words = words(&sql);
        match (words.next(), words.next(), words.next()) {
            (Some("select"), ..) => true,
            (Some("update"), Some(table), Some("set")) => {
                let model = self
                    .app
                    .model_of(&inflect::camelize(&inflect::singularize(table)));
                let model = model.filter(|&model| !self.assigns_a_field(&[model], &sql));
                self.touch(model.as_slice());
                model.is_some()
            }
            _ => false,
        }
    }

    /// `where("user_id = ?", user.id)`, which no row meets if the key is nil.
    pub fn compared_in_sql(&mut self, rows: &Relation, arguments: &Arguments) -> Option<Relation> {
        let [Value::Text(sql), key @ Value::Key(_, held)] = &*arguments.values else {
            return None;
        };
        let (column, _) = sql.split_once('=').filter(|(_, rest)| rest.trim() == "?")?;
        let row = self.name("row");
        let condition = self.matches(&rows.models, &row, column.trim(), key)?;
        let condition = condition.and(held.clone().some());
        Some(rows.clone().narrowed(|set| set.filter(&row, condition)))
    }

    /// Whether `field =` follows `SET`, a comma or the start.
    pub fn assigns_a_field(&self, models: &[ModelId], sql: &str) -> bool {
        let targets = sql
            .split(',')
            .flat_map(|part| part.split_inclusive("set"))
            .filter_map(|part| {
                let (target, _) = part.split_once('=')?;
                let mut words = words(target);
                words.next_back().filter(|_| words.count() <= 1)
            });
        let mut attributes = targets.map(|name| Attribute::find(self.app, models, name));
        attributes.any(|attribute| attribute.and_then(Attribute::field).is_some())
            || sql.contains(&format!("{HOLE} ="))
    }
}

/// Stands for what is interpolated.
const HOLE: &str = "_hole_";

fn words(sql: &str) -> impl DoubleEndedIterator<Item = &str> {
    sql.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

fn written(node: &Node) -> Option<String> {
    match &node.kind {
        Kind::Text(text) => Some(text.clone()),
        Kind::Interpolated(parts) => Some(
            parts
                .iter()
                .map(|part| written(part).unwrap_or(HOLE.to_owned()))
                .collect(),
        ),
        Kind::Call(call) if matches!(&*call.name, "squish" | "strip") => {
            written(call.receiver.as_ref()?)
        }
        _ => None,
    }
}
