//! Code that a spec leaves out.

use std::collections::BTreeSet;

use super::{Action, EntityId, FieldId, Model, OnDelete, Relation};
use crate::source::Span;

/// Code that may write, and that the spec leaves out.
#[derive(Clone, Debug)]
pub struct Unread {
    pub what: String,
    pub span: Span,
    /// `None` if it may write anything.
    pub writes: Option<Vec<Written>>,
}

/// One item of `writes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Written {
    /// Creating, deleting or changing any row of the type.
    Rows(EntityId),
    Field(FieldId),
}

impl Model {
    /// All that an action's unread code may write. `None` if that is anything.
    pub fn unread_writes(&self, action: &Action) -> Option<BTreeSet<Relation>> {
        let (mut entities, mut fields) = (BTreeSet::new(), BTreeSet::new());
        for unread in &action.unread {
            for written in unread.writes.as_ref()? {
                match *written {
                    Written::Rows(entity) => entities.extend(&self.entities[entity].concrete),
                    Written::Field(field) => drop(fields.insert(field)),
                }
            }
        }
        fields.extend(entities.iter().flat_map(|&id| &self.entities[id].fields));
        let mut writes = self.footprint_of_deleting(entities).writes;
        for field in fields {
            writes.insert(Relation::Field(field));
            if self.fields[field].on_delete == OnDelete::Dangle {
                writes.insert(Relation::Stale(field));
            }
        }
        Some(writes)
    }
}
