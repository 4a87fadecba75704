//! Tries the changes that might mend a finding, on the application as it would be after each.

mod candidates;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::Scan;
use crate::api::Batch;
use crate::findings::scan::{Finding, Fix, ScanReport};
use crate::findings::{Check, CheckVerdict, Report, Scope, SpecReport};
use crate::import::Trial;
use crate::import::inventory::RuleKind;
use crate::model::{Action, EntityId};
use crate::verify::Options;
use candidates::Candidate;

/// As good as no limit, yet safe to add to the clock.
const LONGEST: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The time has run out.
struct Late;

struct Workshop<'a> {
    scan: &'a Scan,
    verdicts: &'a SpecReport,
    /// With no filter.
    options: Options,
    deadline: Instant,
}

impl Scan {
    /// Gives a fix to each finding that one is proved for, the worst first, while the time lasts.
    pub fn mend(&self, found: &mut ScanReport, report: &Report, options: &Options, time: Duration) {
        let deadline = Instant::now() + time.min(LONGEST);
        let Some(verdicts) = report.specs.first() else {
            return;
        };
        let options = Options {
            actions: Vec::new(),
            properties: Vec::new(),
            emit_smt: None,
            ..options.clone()
        };
        let workshop = Workshop {
            scan: self,
            verdicts,
            options,
            deadline,
        };
        for finding in found
            .findings
            .iter_mut()
            .filter(|it| it.tracking.known.is_none())
        {
            match (workshop.fix(finding), &mut finding.breach) {
                (Ok(fix), Some(breach)) => breach.fix = fix,
                (Ok(_), None) => {}
                (Err(Late), _) => found.summary.untried_fixes += 1,
            }
        }
    }
}

impl Workshop<'_> {
    fn fix(&self, finding: &Finding) -> Result<Option<Fix>, Late> {
        let Some(breach) = &finding.breach else {
            return Ok(None);
        };
        let Some(check) = self
            .members(finding)
            .into_iter()
            .find(|it| it.action == breach.run.action)
        else {
            return Ok(None);
        };
        for candidate in self.scan.candidates(&self.scan.offence(check, &breach.run)) {
            if let Some(partial) = self.prove(finding, &candidate)? {
                return Ok(Some(Fix {
                    change: candidate.remedy,
                    partial,
                }));
            }
        }
        Ok(None)
    }

    /// If the change mends the finding and breaks nothing, whether any unread code bears on that.
    fn prove(&self, finding: &Finding, candidate: &Candidate) -> Result<Option<bool>, Late> {
        let scan = self.scan;
        if Instant::now() >= self.deadline {
            return Err(Late);
        }
        let mut actions = self.bystanders(candidate);
        actions.extend(finding.actions.iter().cloned());
        let trial = Trial {
            edits: vec![candidate.edit.clone()],
            actions: actions.clone(),
            lessons: scan.inventory.lessons.clone(),
        };
        let Ok(changed) = Scan::read_as(&scan.app, &scan.options, &scan.named, Some(trial)) else {
            return Ok(None);
        };
        let names = changed.spec.action_names();
        if !finding.actions.iter().all(|it| names.contains(it)) {
            return Ok(None);
        }
        let options = actions.iter().fold(self.options.clone(), Options::action);
        let Some(after) = self.check(&changed, options)? else {
            return Ok(None);
        };
        let own = self.own_checks(finding);
        for check in after
            .checks
            .iter()
            .filter(|it| it.verdict != CheckVerdict::Proved)
        {
            if own.contains(&(&check.action, &check.property))
                || !(self.is_intended(&changed, check, candidate) || self.failed_before(check)?)
            {
                return Ok(None);
            }
        }
        // Code that only the change makes unread might be all that it does.
        let was_partial = |name: &String| scan.action(name).is_some_and(|it| !it.unread.is_empty());
        let is_read = after
            .partial_actions
            .iter()
            .all(|it| was_partial(&it.action));
        Ok(is_read.then_some(!after.partial_actions.is_empty()))
    }

    /// The violated checks that a finding stands for, those of its own rule first.
    fn members(&self, finding: &Finding) -> Vec<&Check> {
        let scan = self.scan;
        let others = finding.breach.iter().flat_map(|it| &it.also_breaks);
        let rules = BTreeSet::from_iter(others.chain([&finding.property]));
        let members = self.verdicts.checks.iter().filter(|check| {
            let CheckVerdict::Violated { counterexample } = &check.verdict else {
                return false;
            };
            rules.contains(scan.whole(&check.property))
                && scan.offence(check, counterexample).place == finding.location
        });
        let mut members = Vec::from_iter(members);
        members.sort_by_key(|it| *scan.whole(&it.property) != finding.property);
        members
    }

    /// The actions and properties that must come to hold. A rule may still fail in another of its cases.
    fn own_checks(&self, finding: &Finding) -> BTreeSet<(&String, &String)> {
        let members = self.members(finding).into_iter();
        let mut own = BTreeSet::from_iter(members.map(|it| (&it.action, &it.property)));
        for (action, property) in own.clone() {
            if let Some(whole) = self.scan.cases.get(property) {
                own.remove(&(action, whole));
            }
        }
        own
    }

    /// A guess is no rule, and a new index is there to refuse a write.
    fn is_intended(&self, changed: &Scan, check: &Check, candidate: &Candidate) -> bool {
        let rule = changed.inventory.rules.get(&check.property);
        let is_new = !self.scan.inventory.rules.contains_key(&check.property);
        changed.guesses.contains(&check.property)
            || candidate.is_index()
                && is_new
                && rule.is_some_and(|it| it.kind == RuleKind::UniqueIndex)
    }

    fn failed_before(&self, check: &Check) -> Result<bool, Late> {
        let (action, property) = (&check.action, &check.property);
        // What was only unknown may have held.
        let is_no_better = |old: &Check| match old.verdict {
            CheckVerdict::Proved => false,
            CheckVerdict::Violated { .. } => true,
            CheckVerdict::Unknown(_) => matches!(check.verdict, CheckVerdict::Unknown(_)),
        };
        if let Some(old) = find(self.verdicts, action, property) {
            return Ok(is_no_better(old));
        }
        // The run's filters may have left it out.
        let report = self.check(
            self.scan,
            self.options.clone().action(action).property(property),
        )?;
        Ok(report.is_some_and(|it| find(&it, action, property).is_some_and(is_no_better)))
    }

    fn check(&self, scan: &Scan, options: Options) -> Result<Option<SpecReport>, Late> {
        let left = self
            .deadline
            .checked_duration_since(Instant::now())
            .ok_or(Late)?;
        let batch = Batch::new(Scope::Check)
            .spec(&scan.spec, options)
            .budget(left);
        let report = batch.run(|_| {}).pop().and_then(Result::ok);
        if Instant::now() < self.deadline {
            Ok(report)
        } else {
            Err(Late)
        }
    }

    /// The actions that the change can bear on.
    fn bystanders(&self, candidate: &Candidate) -> BTreeSet<String> {
        let (model, inventory) = (&self.scan.spec.model, &self.scan.inventory);
        let is_in = |table: &Option<String>, entity: EntityId| {
            table.as_ref().is_some_and(|it| {
                inventory.root(it) == inventory.root(&model.entities[entity].name)
            })
        };
        let affected = model.actions.iter().filter(|(_, action)| {
            let footprint = model.footprint(action, &action.body);
            let owners = footprint.assigns.iter().map(|&it| model.fields[it].owner);
            footprint
                .deletes
                .iter()
                .any(|&it| is_in(&candidate.deleted, it))
                || owners
                    .chain(footprint.creates.iter().copied())
                    .any(|it| is_in(&candidate.written, it))
        });
        affected.map(|it| it.1.name.clone()).collect()
    }
}

impl Scan {
    pub(super) fn action(&self, name: &str) -> Option<&Action> {
        Some(
            self.spec
                .model
                .actions
                .iter()
                .find(|it| it.1.name == name)?
                .1,
        )
    }
}

fn find<'a>(report: &'a SpecReport, action: &str, property: &str) -> Option<&'a Check> {
    report
        .checks
        .iter()
        .find(|it| it.action == action && it.property == property)
}
