//! What one statement did to each row.

use super::names::Names;
use crate::findings::{Change, ChangeKind};
use crate::interpreter::{Atom, Event, EventKind, Fact};

pub fn changes(names: &mut Names<'_>, event: &Event) -> Vec<Change> {
    let (model, delta, mut found) = (names.model, &event.delta, Vec::new());
    match &event.kind {
        EventKind::Created(row) => found.push((row, ChangeKind::Created)),
        EventKind::Wrote { .. } => {
            for fact in delta.created.iter().chain(&delta.deleted) {
                if let Fact::Field(field, row, _) | Fact::Stale(field, row) = fact {
                    found.push((row, ChangeKind::Written(model.fields[*field].name.clone())));
                }
            }
        }
        EventKind::Deleted(deletion) => {
            let named = deletion.named.iter().map(|row| (row, false));
            let cascaded = deletion.cascaded.iter().map(|link| (&link.owner, true));
            let rows = named.chain(cascaded);
            found.extend(rows.map(|(row, is_cascade)| (row, ChangeKind::Deleted { is_cascade })));
            let dangling = delta.deleted.iter().filter_map(|fact| match fact {
                Fact::Field(field, row, Atom::Object(target)) => {
                    let stale = Fact::Stale(*field, row.clone());
                    delta
                        .created
                        .contains(&stale)
                        .then_some((row, *field, target))
                }
                _ => None,
            });
            let restricting =
                (deletion.restricted.iter()).map(|it| (&it.owner, it.field, &it.target));
            for (row, field, target) in dangling.chain(restricting) {
                let (field, target) = (model.fields[field].name.clone(), names.object(target));
                found.push((row, ChangeKind::Stranded { field, target }));
            }
        }
        _ => {}
    }
    let named = |(row, kind)| Change {
        row: names.object(row),
        kind,
    };
    found.into_iter().map(named).collect()
}
