//! Counts what was proved, partly checked and left open.

use indexmap::IndexMap;

use super::{Scan, in_code};
use crate::findings::scan::{ScanReport, ScannedAction, Verdicts};
use crate::findings::{Check, CheckVerdict, Location, Method, SpecReport};
use crate::verify::Options;

impl Scan {
    pub(super) fn take_account(
        &self,
        found: &mut ScanReport,
        report: &SpecReport,
        options: &Options,
    ) {
        let mut actions: IndexMap<&str, ScannedAction> = IndexMap::new();
        let blank = |action: &str, location: &Location| ScannedAction {
            action: action.to_owned(),
            location: in_code(location),
            checks: Verdicts::default(),
            partial: false,
        };
        let checks = report.checks.iter().filter(|check| {
            let is_reached = self
                .inventory
                .actions
                .get(&check.action)
                .is_none_or(|it| it.is_reached);
            (is_reached || self.is_way_in(&check.action, options))
                && check.method != Method::Unaffected
                && !self.guesses.contains(&check.property)
                && !self.cases.contains_key(&check.property)
        });
        for check in checks {
            let action = actions
                .entry(&check.action)
                .or_insert_with(|| blank(&check.action, &check.location));
            count(&mut action.checks, check);
            count(&mut found.summary.checks, check);
            if matches!(check.verdict, CheckVerdict::Unknown(_)) {
                found.unknown.push(Check {
                    location: in_code(&check.location),
                    property_location: in_code(&check.property_location),
                    ..check.clone()
                });
            }
        }
        for partial in &report.partial_actions {
            let action = actions
                .entry(&partial.action)
                .or_insert_with(|| blank(&partial.action, &partial.location));
            action.partial = true;
        }
        found.summary.partial_actions = report.partial_actions.len();
        found.actions = actions.into_values().collect();
    }
}

fn count(verdicts: &mut Verdicts, check: &Check) {
    *match check.verdict {
        CheckVerdict::Proved if check.partial => &mut verdicts.partly_checked,
        CheckVerdict::Proved => &mut verdicts.proved,
        CheckVerdict::Violated { .. } => &mut verdicts.violated,
        CheckVerdict::Unknown(_) => &mut verdicts.unknown,
    } += 1;
}
