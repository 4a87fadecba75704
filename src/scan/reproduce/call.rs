//! The Ruby that runs an action with a run's arguments.

use std::collections::BTreeMap;

use super::values::{Pair, Values, hash, string};
use crate::findings::{Counterexample, Value};
use crate::import::inventory::Source;
use crate::scan::rows::entity_of;
use crate::scan::{JARS, Scan};
use crate::source::printable;

impl Scan {
    pub(in crate::scan) fn arguments<'a>(
        &'a self,
        run: &'a Counterexample,
    ) -> impl Iterator<Item = (&'a Source, &'a Value)> {
        let params = self
            .inventory
            .actions
            .get(&run.action)
            .into_iter()
            .flat_map(|it| &it.params);
        params.zip(run.arguments.iter().map(|it| &it.value))
    }

    /// Its lines.
    pub(super) fn call(&self, run: &Counterexample, values: &Values<'_>) -> Vec<String> {
        let rows = self.arguments(run).filter_map(|pair| match pair {
            (Source::Other, Value::Row(id)) => {
                let (_, key) = values.id(run.row_before(id)?)?;
                Some(format!(
                    "{}.unscoped.find({key})",
                    self.inventory.class(entity_of(id))
                ))
            }
            _ => None,
        });
        let (rows, action) = (Vec::from_iter(rows), &run.action);
        let given = self
            .arguments(run)
            .filter(|it| matches!(it.0, Source::Request(_)));
        let given = Vec::from_iter(given.filter_map(|it| values.argument(it.1)));
        let is_destroy = self
            .inventory
            .actions
            .get(action)
            .is_some_and(|it| it.destroys.is_some());
        let line = match (
            action.split_once('#'),
            action.strip_prefix("rake "),
            rows.first(),
        ) {
            (.., Some(row)) if is_destroy => format!("{row}.destroy"),
            (_, Some(task), _) => {
                let invoke = format!("Rake::Task[{}].invoke({})", string(task), given.join(", "));
                return vec!["Rails.application.load_tasks".to_owned(), invoke];
            }
            (Some((class, "perform")), ..) => {
                format!("{class}.new.perform({})", [rows, given].concat().join(", "))
            }
            (Some((class, method)), ..) if class.ends_with("Controller") => {
                let notes = rows.iter().map(|row| {
                    format!("# The run also has {row} at hand, as if it were signed in.")
                });
                return notes
                    .chain([self.request(class, method, run, values)])
                    .collect();
            }
            _ => format!(
                "skip {}",
                string(&format!("run {} here", printable(action)))
            ),
        };
        vec![line]
    }

    fn request(
        &self,
        class: &str,
        method: &str,
        run: &Counterexample,
        values: &Values<'_>,
    ) -> String {
        let mut given: BTreeMap<&str, Option<String>> = BTreeMap::new();
        let mut arguments = Vec::from_iter(self.arguments(run));
        // One parameter can be both a row's id and a value.
        arguments.sort_by_key(|it| !matches!(it.1, Value::Row(_)));
        for (source, value) in arguments {
            if let Source::Request(path) = source
                && *value != Value::None
            {
                let column = path.rsplit('.').next().unwrap_or(path);
                let text = values
                    .emptied(column, value)
                    .or_else(|| values.argument(value));
                given.entry(path.trim_start_matches('.')).or_insert(text);
            }
        }
        let is_outer = |path: &str| {
            given.keys().any(|it| {
                it.strip_prefix(path)
                    .is_some_and(|rest| rest.starts_with('.'))
            })
        };
        let mut parts: BTreeMap<&str, Vec<Pair>> = BTreeMap::new();
        for (&path, value) in given
            .iter()
            .filter(|it| !it.0.is_empty() && !is_outer(it.0))
        {
            let (part, key) = path
                .split_once('.')
                .filter(|it| JARS.contains(&it.0))
                .unwrap_or(("params", path));
            parts
                .entry(part)
                .or_default()
                .extend(value.clone().map(|value| (key.to_owned(), value)));
        }
        let verb = run
            .routes
            .first()
            .and_then(|it| it.split([' ', '|']).next());
        let verb = verb
            .filter(|it| ["GET", "PUT", "PATCH", "DELETE"].contains(it))
            .unwrap_or("POST");
        let parts = parts
            .iter()
            .filter(|it| !it.1.is_empty())
            .map(|(part, pairs)| format!(", {part}: {}", hash(pairs)));
        format!(
            "request({class}, {}, {}{})",
            string(method),
            string(verb),
            String::from_iter(parts)
        )
    }
}
