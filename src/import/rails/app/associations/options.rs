//! What an association does beside naming its rows: `dependent:`, scopes and extensions.

use std::rc::Rc;

use super::{Declared, is_belongs_to, is_computed};
use crate::import::rails::app::reader::Reader;
use crate::import::rails::app::{Association, Dependent, Route};
use crate::import::ruby::{Call, Kind, Macro, Node, Routine};

impl Reader {
    pub(super) fn add_association(&mut self, each: Declared) {
        let Macro { place, call, .. } = &each.source;
        let dependent = match call.text_option("dependent") {
            Some("destroy" | "destroy_async") => Some(Dependent::Destroy),
            Some("delete" | "delete_all") => Some(Dependent::Delete),
            Some("nullify") => Some(Dependent::Nullify),
            Some("restrict" | "restrict_with_exception") => Some(Dependent::RestrictWithException),
            Some("restrict_with_error") => Some(Dependent::RestrictWithError),
            _ => None,
        };
        if dependent.is_none()
            && call
                .option("dependent")
                .is_some_and(|it| it.literal_truth() != Some(false))
        {
            self.skip_on_destroy(
                each.model,
                place,
                format!("`dependent:` of `{}`", each.name),
            );
        }
        for hook in [
            "before_add",
            "after_add",
            "before_remove",
            "after_remove",
            "extend",
        ] {
            if call.option(hook).is_some() {
                self.skip(place, format!("`{hook}:` of `{}`", each.name));
            }
        }
        match each.found {
            Ok(_) => self.app.associations_read += 1,
            Err(doubt) => {
                self.app.associations_unread += 1;
                let what = format!("the association `{}`, {doubt}", each.name);
                match dependent.is_some() || is_computed(call) {
                    true => self.skip_on_destroy(each.model, place, what),
                    false => self.skip(place, what),
                }
            }
        }
        let definition = |node: &Node| match &node.kind {
            Kind::Def(name, _, routine) => Some((name.clone(), routine.clone())),
            _ => None,
        };
        let (route, targets) = each.found.unwrap_or((Route::Unread, Vec::new()));
        let association = Association {
            name: each.name,
            place: place.clone(),
            rank: each.rank,
            declared_by: each.model,
            route,
            targets,
            is_collection: !is_belongs_to(call) && call.name != "has_one",
            scope: call
                .arguments
                .get(1)
                .and_then(Node::as_lambda)
                .cloned()
                .or_else(|| old_scope(call)),
            dependent,
            extensions: call
                .block
                .iter()
                .flat_map(Node::descendants)
                .filter_map(definition)
                .collect(),
        };
        self.update(each.model, |model| {
            model.associations.push(association.clone())
        });
    }
}

/// `conditions: c` is `-> { where(c) }`.
fn old_scope(call: &Call) -> Option<Rc<Routine>> {
    let conditions = call.option("conditions")?;
    Some(
        conditions
            .place
            .call(None, "where", vec![conditions.clone()])
            .into_routine(),
    )
}
