//! Imports a Rails application, and turns the verdicts on it into findings that a team can act on.

mod account;
mod assembly;
mod cases;
mod causes;
mod confidence;
mod fixes;
mod grouping;
mod guards;
mod listings;
mod owners;
mod reproduce;
mod rows;
mod sql;
mod story;
mod suggestions;
mod unread;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::api::Spec;
use crate::findings::scan::{Confidence, FindingKind, ScanReport};
use crate::findings::{CheckVerdict, Location, Report, SpecReport};
use crate::import::inventory::{Ground, Inventory, Place};
use crate::import::{self, ImportOptions, Trial};
use crate::paths;
use crate::source::{Diagnostics, on_deep_stack};
use crate::verify::Options;
use assembly::OwnRules;
use listings::Listings;

/// What a path in a request can start with, other than a parameter's name.
const JARS: [&str; 4] = ["session", "cookies", "signed", "encrypted"];

/// An application that has been read, with its team's rules.
pub struct Scan {
    app: PathBuf,
    options: ImportOptions,
    named: Vec<String>,
    spec: Spec,
    inventory: Inventory,
    /// The guesses that the team has neither adopted nor dismissed.
    guesses: BTreeSet<String>,
    /// The checks that are only one case of a rule, each with that rule.
    cases: BTreeMap<String, String>,
    owners: Vec<String>,
    listings: Listings,
}

impl Scan {
    /// Where a team keeps its rules, in the application's folder.
    pub const RULES: &str = "coexec.yaml";

    /// The `named` actions are followed further than the rest.
    ///
    /// # Errors
    /// The application or its rules can't be read.
    pub fn read(
        app: &Path,
        options: &ImportOptions,
        named: &[String],
    ) -> Result<Self, Diagnostics> {
        Self::read_as(app, options, named, None)
    }

    fn read_as(
        app: &Path,
        given: &ImportOptions,
        named: &[String],
        trial: Option<Trial>,
    ) -> Result<Self, Diagnostics> {
        on_deep_stack(app, || {
            let rules = OwnRules::read(app)?;
            let mut options = given.clone();
            options.exclude.extend(rules.excluded());
            let brief = import::Brief {
                words: rules.words(),
                named: named.iter().cloned().collect(),
                trial,
            };
            let (text, mut inventory) = import::survey_rails(app, &options, &brief)?;
            inventory.rules.extend(guards::candidates(&inventory));
            let (mut model, guesses) = rules.join(app, &text, &inventory)?;
            let cases = cases::add_postconditions(&mut model, &mut inventory);
            let mut options = ImportOptions::default();
            options.exclude.clone_from(&given.exclude);
            Ok(Self {
                app: app.to_owned(),
                options,
                named: named.to_vec(),
                spec: Spec { model },
                owners: owners::guess(&inventory),
                inventory,
                guesses,
                cases,
                listings: Listings::default(),
            })
        })
    }

    /// The files that a scan of this folder would read, as far as can be told without one.
    pub fn inputs(app: &Path, excluded: &[String]) -> Vec<PathBuf> {
        let mut files = import::rails_files(app, excluded);
        files.push(app.join(Self::RULES));
        files
    }

    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The verdicts, as a baseline is held against them.
    pub fn gather(&self, mut report: SpecReport) -> SpecReport {
        // A baseline drops the entries of a spec whose file is gone, and the imported one has none.
        report.path = paths::tidied(&self.app.join("app")).display().to_string();
        let refuted = BTreeSet::from_iter(self.guesses.iter().filter(|guess| {
            let ground = self
                .inventory
                .rules
                .get(*guess)
                .and_then(|it| it.guessed_from);
            ground == Some(Ground::CommonGuard) && !guards::is_habit(guess, &report)
        }));
        report.checks.retain(|check| match check.verdict {
            _ if refuted.contains(&check.property) => false,
            CheckVerdict::Violated { .. } => true,
            // A case that is left out of a baseline would seem new once it is decided.
            CheckVerdict::Unknown(_) => !self.guesses.contains(&check.property),
            CheckVerdict::Proved => !self.cases.contains_key(&check.property),
        });
        report.unread = self.name_unread(&report);
        report
    }

    /// The findings in a gathered report, which `options` gave.
    pub fn interpret(&self, report: &Report, options: &Options, shows_all: bool) -> ScanReport {
        let mut found = ScanReport::failed(self.app.display().to_string(), report.errors.clone());
        (found.baseline, found.shows_all) = (report.baseline.clone(), shows_all);
        let Some(spec) = report.specs.first() else {
            return found;
        };
        self.take_account(&mut found, spec, options);
        let mut all = self.group(spec, options);
        all.extend(self.unread(spec));
        for mut finding in all {
            let is_unread = finding.kind == FindingKind::Unread;
            let is_sure = finding.reached && finding.confidence != Confidence::Low;
            // Beside a baseline, a change has brought it: that is evidence too.
            let is_new = found.baseline.is_some()
                && finding.tracking.known.is_none()
                && finding.shows_change;
            let is_news = is_new && finding.reached && finding.kind != FindingKind::LikelyRule;
            finding.fails = (is_sure || is_news) && finding.tracking.known.is_none();
            let account = &mut found.summary;
            account.unread += usize::from(is_unread);
            match (is_sure || is_news || shows_all, finding.reached) {
                (true, _) => found.findings.push(finding),
                _ if is_unread => {}
                (false, true) => account.hidden_low_confidence += 1,
                (false, false) => account.hidden_unreached += 1,
            }
        }
        found.findings.sort_by_cached_key(|it| {
            let rank = (
                !it.fails,
                it.kind == FindingKind::Unread,
                !it.reached,
                it.confidence,
                it.kind,
            );
            (rank, it.location.clone(), it.property.clone())
        });
        found
    }

    /// Whether a request, a job or a task is this action, or the user has asked for it by name.
    fn is_way_in(&self, action: &str, options: &Options) -> bool {
        options.actions.iter().any(|named| named == action)
            || (self.inventory.actions.get(action))
                .is_none_or(|it| it.is_reached && it.destroys.is_none())
    }

    /// The rule that a property is, or is a case of.
    fn whole<'a>(&'a self, property: &'a String) -> &'a String {
        self.cases.get(property).unwrap_or(property)
    }

    fn locate(&self, place: &Place) -> Location {
        Location {
            path: paths::tidied(&self.app.join(&*place.file))
                .display()
                .to_string(),
            line: place.line.max(1) as usize,
            column: 1,
            in_spec: None,
        }
    }
}

/// Without its place in the imported spec, which is in no file.
fn in_code(location: &Location) -> Location {
    Location {
        in_spec: None,
        ..location.clone()
    }
}
