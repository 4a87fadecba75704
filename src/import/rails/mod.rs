//! Translates a Rails application.

mod app;
mod code;
mod inflect;
mod store;

use std::path::Path;

use super::spec::{Gap, yaml};
use super::{Import, ImportCoverage, Tally, Unread, way_to};
use crate::source::Diagnostics;

/// Reads the Rails application in `app_dir`, without running it, and returns its spec.
///
/// Nothing is written. `spec_path` is where the spec will be kept, since it names the Ruby files
/// from there.
pub fn import_rails(
    app_dir: impl AsRef<Path>,
    spec_path: impl AsRef<Path>,
) -> Result<Import, Diagnostics> {
    let app = app::read(app_dir.as_ref())?;
    let code = code::translate(&app);
    let mut spec = store::spec(&app);
    spec.procedures.extend(code.procedures);
    spec.actions.extend(code.actions);

    let mut gaps = code.unread;
    gaps.extend(app.unread.iter().cloned());
    gaps.sort();
    gaps.dedup();
    let text = yaml::render(&spec, &gaps, &way_to(app_dir.as_ref(), spec_path.as_ref()));

    let tally = |read, unread| Tally { read, unread };
    let partial_actions = code.writing_actions.saturating_sub(code.full_actions);
    let coverage = ImportCoverage {
        models: tally(app.models.len(), app.unread_models),
        associations: tally(app.associations_read, app.associations_unread),
        writing_actions: tally(code.full_actions, partial_actions),
        loops: tally(code.loops_read, code.loops_unread),
        unread: gaps.into_iter().map(unread).collect(),
    };
    Ok(Import { text, coverage })
}

fn unread(gap: Gap) -> Unread {
    Unread {
        file: gap.place.file.to_string(),
        line: gap.place.line,
        what: gap.what,
    }
}
