//! Translates a Rails application.
//!
//! `boot` runs its files over the prelude, `models` makes entities of what they declared, `store`
//! gives the prelude its reads and writes, and `entries` evaluates each way in, in the order of an `agenda`.

mod agenda;
mod autoload;
mod boot;
mod budget;
mod clues;
mod crashes;
mod entries;
mod gather;
mod json;
mod lessons;
mod models;
mod prelude;
mod require;
mod rules;
mod schema_files;
mod settings;
mod sketch;
mod stocktaking;
mod store;
mod templates;
mod turns;

use std::collections::BTreeSet;
use std::path::Path;
use std::thread;

use super::document::{Document, Note};
use super::inventory::Inventory;
use super::layout::{self, Role};
use super::place::Place;
use super::{Brief, Import, ImportCoverage, ImportOptions, Tally, Unread, way_to};
use crate::source::{Diagnostic, Diagnostics, on_stack_of, start_on_stack_of};
use agenda::{Board, Share};
use boot::App;
pub use lessons::Lessons;

/// With so many files of code, two machines share the work. It is not by the number of cores,
/// since the spec depends on who does what.
pub const MANY_FILES: usize = 60;

const COMMAND: &str = "coexec import rails";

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
        let (mut app, shares) = evaluate(app_dir, options, None)?;
        let (document, coverage) = compose(&mut app, shares);
        let text = document.write(COMMAND, &way_to(app_dir, spec_path));
        Ok(Import { text, coverage })
    })
}

/// The text of a spec that would be in the application's folder, with a scan's guesses and
/// shorthands among its invariants, and what its names stand for.
pub fn survey_rails(
    app_dir: &Path,
    options: &ImportOptions,
    brief: &Brief,
) -> Result<(String, Inventory), Diagnostics> {
    on_stack_of(STACK_BYTES, app_dir, || {
        let (mut app, shares) = evaluate(app_dir, options, Some(brief))?;
        let (mut document, _) = compose(&mut app, shares);
        let mut inventory = stocktaking::inventory(&mut app, &document);
        let (machine, models) = (&mut app.machine, app.host.models());
        document.invariants.extend(rules::guesses(machine, &models));
        let described = app.host.described.borrow();
        for (entity, word, claim) in rules::shorthands(machine, &models, &described, &brief.words) {
            let entity = models.entities[entity].name.clone();
            (inventory.shorthands).insert(claim.name.clone(), (entity, word));
            document.invariants.push(claim);
        }
        Ok((document.write(COMMAND, ""), inventory))
    })
}

fn compose(app: &mut App, shares: Vec<Share>) -> (Document, ImportCoverage) {
    let read = gather::gather(shares, &mut app.machine.classes);
    let models = app.host.models();
    let (invariants, constraints, left_out) = rules::claims(&mut app.machine, &models);
    let mut unread: BTreeSet<(Place, String)> = read.gaps;
    unread.extend(app.gaps.iter().chain(&models.gaps).cloned());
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
    let coverage = ImportCoverage {
        models: tally(models.counts),
        associations: tally(models.association_counts),
        writing_actions: tally(read.controller_counts),
        jobs_and_tasks: tally(read.other_counts),
        loops: tally(read.loop_counts),
        unread,
        unreached,
    };
    (document, coverage)
}

/// Each machine boots the application for itself, on a thread of its own. Gives the first.
fn evaluate(
    app_dir: &Path,
    options: &ImportOptions,
    brief: Option<&Brief>,
) -> Result<(App, Vec<Share>), Diagnostics> {
    let layout = layout::survey(app_dir, &options.exclude)?;
    let is_large = layout
        .files
        .iter()
        .filter(|it| it.role == Role::Code)
        .count()
        >= MANY_FILES;
    let (first, others) = turns::seats(usize::from(is_large), Board::default());
    let work = |seat| -> Result<_, Diagnostics> {
        let mut app = boot::boot(app_dir, layout.clone(), brief)?;
        app.machine.set_summary_threshold(options.summary_threshold);
        let share = agenda::work(&mut app, seat, options, brief);
        let changed =
            || Diagnostic::in_file(app_dir, "its files changed while they were being read");
        Ok((app, share.ok_or_else(changed)?))
    };
    thread::scope(|scope| {
        let helpers = Vec::from_iter(
            others
                .into_iter()
                .map(|seat| start_on_stack_of(STACK_BYTES, scope, app_dir, || Ok(work(seat)?.1))),
        );
        let (app, own) = work(first)?;
        let shares = helpers.into_iter().map(|finish| finish());
        Ok((
            app,
            [Ok(own)]
                .into_iter()
                .chain(shares)
                .collect::<Result<_, _>>()?,
        ))
    })
}

fn listed((place, what): (Place, String)) -> Unread {
    Unread {
        file: place.file.to_string(),
        line: place.line,
        what,
    }
}
