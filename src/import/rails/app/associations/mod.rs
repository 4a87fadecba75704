//! `belongs_to`, `has_many`, `has_one` and `has_and_belongs_to_many`.

mod options;

use super::links::Key;
use super::reader::Reader;
use super::{LinkId, ModelId, Route};
use crate::import::rails::inflect::{camelize, underscore};
use crate::import::ruby::{Call, Kind, Macro, Node};

pub const MACROS: [&str; 5] = [
    "belongs_to",
    "delegated_type",
    "has_many",
    "has_one",
    "has_and_belongs_to_many",
];

/// The options that say which rows an association holds.
#[rustfmt::skip]
const ROUTING: [&str; 9] = [
    "class_name", "foreign_key", "primary_key", "as", "through", "source", "source_type",
    "join_table", "query_constraints",
];

/// Why an association was not read.
type Doubt = &'static str;
type Found = Result<(Route, Vec<ModelId>), Doubt>;

const NO_MODEL: Doubt = "whose class is not among the models";

struct Declared {
    model: ModelId,
    rank: isize,
    name: String,
    source: Macro,
    found: Found,
}

pub fn is_belongs_to(call: &Call) -> bool {
    MACROS[..2].contains(&&*call.name)
}

fn is_polymorphic(call: &Call) -> bool {
    call.flag("polymorphic") == Some(true) || call.name == "delegated_type"
}

/// A class as a string, a constant or `Constant.name`.
fn class_name(node: &Node) -> Option<&str> {
    match &node.kind {
        Kind::Call(call) if matches!(&*call.name, "name" | "to_s") => {
            call.receiver.as_ref()?.constant()
        }
        _ => node.text().or(node.constant()),
    }
}

fn is_computed(call: &Call) -> bool {
    let is_literal = |value: &Node| class_name(value).is_some() || matches!(value.kind, Kind::Nil);
    let is_spread = |part: &&Node| matches!(part.kind, Kind::Splat(_));
    ROUTING
        .iter()
        .filter_map(|key| call.option(key))
        .any(|value| !is_literal(value))
        || call
            .arguments
            .iter()
            .skip(1)
            .any(|argument| match argument.kind {
                Kind::Hash(_) => argument.parts().iter().any(is_spread),
                Kind::Lambda(_) | Kind::Nil => false,
                _ => true,
            })
}

impl Reader {
    pub fn read_associations(&mut self) {
        let mut all = self.declarations();
        // The side that holds the key comes first, as it names the link.
        for holds_key in [true, false] {
            for position in 0..all.len() {
                let (each, call) = (&all[position], &all[position].source.call);
                if is_belongs_to(call) == holds_key && call.option("through").is_none() {
                    all[position].found = self.direct(each, &all);
                }
            }
        }
        self.read_foreign_keys();
        for each in all
            .iter_mut()
            .filter(|each| is_polymorphic(&each.source.call))
        {
            if let Ok((Route::Forward(link), targets)) = &mut each.found {
                targets.clone_from(&self.app.link(*link).targets);
            }
        }
        // One may go through another, in any order.
        while let Some((position, found)) = all.iter().enumerate().find_map(|(position, each)| {
            each.found.as_ref().err()?;
            Some((position, self.through(each, &all)?))
        }) {
            all[position].found = Ok(found);
        }
        for each in all {
            self.add_association(each);
        }
    }

    fn declarations(&mut self) -> Vec<Declared> {
        let mut all: Vec<Declared> = Vec::new();
        for model in self.app.ids() {
            for (rank, mut source) in self.macros(model) {
                if !MACROS.contains(&&*source.call.name) {
                    continue;
                }
                for argument in &mut source.call.arguments {
                    *argument = self.app.program.literal(argument, &source.scope);
                }
                let Some(name) = source.call.text_at(0).map(str::to_owned) else {
                    self.app.associations_unread += 1;
                    self.skip_on_destroy(
                        model,
                        &source.place,
                        "an association with a computed name",
                    );
                    continue;
                };
                let found = Err("which goes through one that was not read");
                all.push(Declared {
                    model,
                    rank,
                    name,
                    source,
                    found,
                });
            }
        }
        all
    }

    fn declared<'a>(&self, all: &'a [Declared], of: ModelId, name: &str) -> Option<&'a Declared> {
        let mut lineage = self.app.lineage(of);
        lineage.find_map(|id| {
            all.iter()
                .rfind(|each| each.model == id && each.name == name)
        })
    }

    fn target(&self, each: &Declared) -> Option<ModelId> {
        let call = &each.source.call;
        if let Some(class) = call.option("class_name").and_then(class_name) {
            return self.find_model(class, each.model);
        }
        let singular = self.config.singularize(&each.name);
        let names = match call.name.as_str() {
            "belongs_to" | "has_one" => vec![&*each.name],
            _ => vec![
                &*singular,
                each.name.strip_suffix('s').unwrap_or(&each.name),
            ],
        };
        names
            .iter()
            .find_map(|name| self.find_model(&camelize(name), each.model))
    }

    fn direct(&mut self, each: &Declared, all: &[Declared]) -> Found {
        let call = &each.source.call;
        if is_computed(call) {
            return Err("whose options are computed");
        }
        if is_belongs_to(call) {
            let targets = match is_polymorphic(call) {
                true => self.polymorphic_targets(each, all),
                false => vec![self.target(each).ok_or(NO_MODEL)?],
            };
            if targets.is_empty() {
                return Err("as no model says that it is a target");
            }
            let link = self.link(&key_of(each), &targets, &each.source.place)?;
            return Ok((Route::Forward(link), targets));
        }
        let target = self.target(each).ok_or(NO_MODEL)?;
        let route = match call.name.as_str() {
            "has_and_belongs_to_many" => self.join(each.model, target, &each.source)?,
            _ => Route::Backward(self.backward(each, target, all)?),
        };
        Ok((route, vec![target]))
    }

    fn polymorphic_targets(&self, key: &Declared, all: &[Declared]) -> Vec<ModelId> {
        let mut targets = Vec::new();
        let mut classes = Vec::new();
        for each in all {
            let says = |option| each.source.call.text_option(option) == Some(&key.name);
            let holds_these = || {
                (self.target(each)).is_some_and(|it| self.app.root(it) == self.app.root(key.model))
            };
            if (says("as") || says("inverse_of")) && holds_these() {
                targets.push(each.model);
            }
            if says("source") {
                classes.extend(
                    each.source
                        .call
                        .text_option("source_type")
                        .map(str::to_owned),
                );
            }
        }
        let mut lists: Vec<&Node> = key.source.call.option("types").into_iter().collect();
        for each in &self.sources[key.model.0].macros {
            if each.call.text_at(0) == Some(&format!("{}_type", key.name)) {
                let list = each.call.option("inclusion").or(each.call.option("in"));
                lists.extend(list.map(|list| list.get("in").unwrap_or(list)));
            }
        }
        for list in lists {
            let list = self.app.program.literal(list, &key.source.scope);
            classes.extend(list.texts().into_iter().map(str::to_owned));
        }
        targets.extend(
            classes
                .iter()
                .filter_map(|class| self.find_model(class, key.model)),
        );
        targets
    }

    fn backward(
        &mut self,
        each: &Declared,
        of: ModelId,
        all: &[Declared],
    ) -> Result<LinkId, Doubt> {
        let call = &each.source.call;
        let inverse = (call.text_option("inverse_of"))
            .and_then(|name| self.declared(all, of, name))
            .filter(|inverse| is_belongs_to(&inverse.source.call));
        let role = call.text_option("as");
        let column = (call.text_option("foreign_key").map(str::to_owned))
            .or(role.map(|role| format!("{role}_id")))
            .or(inverse.map(|inverse| key_of(inverse).column))
            .unwrap_or_else(|| self.usual_key(each.model));
        if let Some(primary) = call.text_option("primary_key").filter(|&key| key != "id") {
            let is_other_side = |other: &Declared| {
                self.app.is_a(of, other.model)
                    && other.source.call.text_option("primary_key") == Some(primary)
                    && is_belongs_to(&other.source.call)
                    && key_of(other).column == column
            };
            let own_key = self
                .table(each.model)
                .and_then(|table| table.key.as_deref());
            if own_key != Some(primary) && !all.iter().any(is_other_side) {
                return Err("which matches a column that is not the primary key");
            }
        }
        let type_column = (call.text_option("foreign_type").map(str::to_owned))
            .or(role.map(|role| format!("{role}_type")));
        let key = Key {
            holder: of,
            name: None,
            column,
            type_column,
        };
        self.link(&key, &[each.model], &each.source.place)
    }

    /// `post_id` for `Blog::Post`.
    pub fn usual_key(&self, id: ModelId) -> String {
        let class = self.app.model(id).class.rsplit("::").next();
        format!("{}_id", underscore(class.unwrap_or_default()))
    }

    fn through(&self, each: &Declared, all: &[Declared]) -> Option<(Route, Vec<ModelId>)> {
        let call = Some(&each.source.call).filter(|call| !is_computed(call))?;
        let first = self.declared(all, each.model, call.text_option("through")?)?;
        let middle = *first.found.as_ref().ok()?.1.first()?;
        let singular = self.config.singularize(&each.name);
        let names = call
            .text_option("source")
            .map_or(vec![&*singular, &each.name], |it| vec![it]);
        let second = names
            .iter()
            .find_map(|name| self.declared(all, middle, name))?;
        let mut targets = second.found.as_ref().ok()?.1.clone();
        if let Some(class) = call.option("source_type").and_then(class_name) {
            targets = vec![self.find_model(class, each.model)?];
        }
        Some((
            Route::Through(first.name.clone(), second.name.clone()),
            targets,
        ))
    }
}

fn key_of(each: &Declared) -> Key {
    let (call, name) = (&each.source.call, &each.name);
    let column = |option, suffix| {
        (call.text_option(option)).map_or_else(|| format!("{name}_{suffix}"), str::to_owned)
    };
    Key {
        holder: each.model,
        name: Some(name.clone()),
        column: column("foreign_key", "id"),
        type_column: is_polymorphic(call).then(|| column("foreign_type", "type")),
    }
}
