//! Translates a Rails application.
//!
//! `boot` runs its files over the prelude, `models` makes entities of what they declared, `store`
//! gives the prelude its reads and writes, and `entries` evaluates each way in.

mod autoload;
mod boot;
mod budget;
mod entries;
mod json;
mod models;
mod prelude;
mod rules;
mod schema_files;
mod settings;
mod sketch;
mod store;
mod templates;

use std::collections::BTreeSet;
use std::path::Path;

use super::document::{Document, Note};
use super::place::Place;
use super::{Import, ImportCoverage, ImportOptions, Tally, Unread, way_to};
use crate::source::{Diagnostics, on_stack_of};

/// Evaluation recurses as deep as the application's calls do.
const STACK_BYTES: usize = 1 << 30;

/// Reads the Rails application in `app_dir`, without running it, and returns its spec.
///
/// Nothing is written. `spec_path` is where the spec will be kept, since it names the Ruby files
/// from there.
pub fn import_rails(
    app_dir: impl AsRef<Path>,
    spec_path: impl AsRef<Path>,
) -> Result<Import, Diagnostics> {
    import_rails_with(app_dir, spec_path, &ImportOptions::default())
}

/// [`import_rails`], with options.
pub fn import_rails_with(
    app_dir: impl AsRef<Path>,
    spec_path: impl AsRef<Path>,
    options: &ImportOptions,
) -> Result<Import, Diagnostics> {
    let (app_dir, spec_path) = (app_dir.as_ref(), spec_path.as_ref());
    on_stack_of(STACK_BYTES, app_dir, || {
        let mut app = boot::boot(app_dir, options)?;
        let read = entries::read(&mut app, options);
        let models = app.host.models();
        let (invariants, constraints, left_out) = rules::claims(&mut app.machine, &models);
        let mut unread: BTreeSet<(Place, String)> = read.gaps;
        unread.extend(app.gaps);
        unread.extend(models.gaps.iter().cloned());
        let unreached = read
            .unreached
            .into_iter()
            .filter(|it| unread.iter().all(|gap| gap.0 != it.0));
        let lists = [
            ("Not read:", Vec::from_iter(unread.iter().cloned())),
            ("Rules that are not checked:", left_out),
            ("Writes that no way in reaches:", unreached.collect()),
        ];
        let notes = lists.iter().map(|(heading, items)| Note {
            heading: (*heading).to_owned(),
            items: items.clone(),
        });
        let document = Document {
            invariants,
            constraints,
            actions: read.actions,
            notes: notes.filter(|note| !note.items.is_empty()).collect(),
            ..models.document()
        };
        let [unread, _, unreached] = lists.map(|it| it.1.into_iter().map(listed).collect());
        let tally = |[read, unread]: [usize; 2]| Tally { read, unread };
        Ok(Import {
            text: document.write("coexec import rails", &way_to(app_dir, spec_path)),
            coverage: ImportCoverage {
                models: tally(models.counts),
                associations: tally(models.association_counts),
                writing_actions: tally(read.controller_counts),
                jobs_and_tasks: tally(read.other_counts),
                loops: tally(read.loop_counts),
                unread,
                unreached,
            },
        })
    })
}

fn listed((place, what): (Place, String)) -> Unread {
    Unread {
        file: place.file.to_string(),
        line: place.line,
        what,
    }
}
