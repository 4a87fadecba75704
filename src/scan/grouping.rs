//! One finding for all the violated checks that have one cause.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::causes::{Cause, Deletion, Lapse, Offence};
use super::{Scan, in_code};
use crate::findings::scan::{Breach, Confidence, Finding, FindingKind, WayIn};
use crate::findings::{Caveat, CheckVerdict, Location, SpecReport, Tracking, stable_id};
use crate::verify::Options;

struct Member<'a> {
    offence: Offence<'a>,
    confidence: Confidence,
    is_way_in: bool,
    /// A bare `destroy` is, if a way in calls it and not all of them have a full verdict on the rule.
    is_reached: bool,
    shows_change: bool,
}

impl Scan {
    pub(super) fn group(&self, report: &SpecReport, options: &Options) -> Vec<Finding> {
        let mut groups: BTreeMap<(Location, String), Vec<Member<'_>>> = BTreeMap::new();
        let open = report
            .checks
            .iter()
            .filter(|it| it.partial || matches!(it.verdict, CheckVerdict::Unknown(_)));
        let open = open.filter(|it| self.is_way_in(&it.action, options));
        let open = BTreeSet::from_iter(open.map(|it| &it.property));
        for check in &report.checks {
            let CheckVerdict::Violated { counterexample } = &check.verdict else {
                continue;
            };
            let offence = self.offence(check, counterexample);
            let is_way_in = self.is_way_in(&check.action, options);
            let member = Member {
                // The ways in that call it may all see to the rule themselves.
                confidence: match is_way_in || counterexample.unreached {
                    true => self.confidence(&offence, report),
                    false => Confidence::Low,
                },
                is_way_in,
                is_reached: is_way_in
                    || !counterexample.unreached && open.contains(self.whole(&check.property)),
                shows_change: self.shows_change(&offence),
                offence,
            };
            let cause = (member.offence.place.clone(), self.subject(&member.offence));
            groups.entry(cause).or_default().push(member);
        }
        let mut findings = Vec::from_iter(
            groups
                .into_iter()
                .filter_map(|((_, subject), members)| self.finding(&subject, members)),
        );
        tell_apart(&mut findings);
        findings
    }

    /// The rules about one key are broken together, as are those that one row's callbacks would keep.
    fn subject(&self, offence: &Offence<'_>) -> String {
        let shared = || match (&offence.cause, offence.rule?) {
            (
                Cause::Deletion(Deletion {
                    lapse: Lapse::Skipped(it),
                    ..
                }),
                _,
            ) => Some(self.inventory.root(&it.owner)?.to_owned()),
            (Cause::Deletion(_), rule) => Some(format!(
                "{}.{}",
                self.inventory.root(&rule.entity)?,
                rule.columns.first()?
            )),
            _ => None,
        };
        shared().unwrap_or_else(|| self.whole(&offence.check.property).clone())
    }

    fn finding(&self, subject: &str, mut members: Vec<Member<'_>>) -> Option<Finding> {
        members.sort_by_key(|it| {
            let is_known = it.offence.check.tracking.known.is_some();
            (
                !it.is_way_in,
                !it.is_reached,
                is_known,
                !it.shows_change,
                it.confidence,
                self.cases.contains_key(&it.offence.check.property),
                it.offence.run.steps.len(),
            )
        });
        let first = members.first()?;
        let Offence {
            check, run, place, ..
        } = &first.offence;
        let kind = match first.offence.cause {
            Cause::Crash { .. } => FindingKind::Crash,
            _ if self.guesses.contains(&check.property) => FindingKind::LikelyRule,
            _ => FindingKind::Violation,
        };
        let alike = members
            .iter()
            .filter(|it| it.is_reached == first.is_reached);
        let actions: IndexSet<_> = members
            .iter()
            .map(|it| it.offence.check.action.clone())
            .collect();
        let ways_in = actions.iter().filter_map(|action| {
            let member = members
                .iter()
                .find(|it| it.is_way_in && it.offence.check.action == *action)?;
            Some(WayIn {
                action: action.clone(),
                routes: member.offence.run.routes.clone(),
                location: in_code(&member.offence.check.location),
            })
        });
        let property = self.whole(&check.property);
        let others = members
            .iter()
            .map(|it| self.whole(&it.offence.check.property));
        let others: IndexSet<_> = others.filter(|it| *it != property).cloned().collect();
        let breach = Breach {
            also_breaks: others.into_iter().collect(),
            property_location: match first.offence.cause {
                Cause::Crash { .. } => place.clone(),
                _ => in_code(&check.property_location),
            },
            story: self.story(&first.offence),
            doubts: self.doubts(&first.offence),
            fix: None,
            sql: first.offence.rule.and_then(|rule| self.broken_rows(rule)),
            run: (*run).clone(),
        };
        Some(Finding {
            tracking: Tracking {
                id: stable_id(&[kind.word(), subject, &self.listings.gist(place)]),
                ..check.tracking.clone()
            },
            kind,
            property: property.clone(),
            ways_in: ways_in.collect(),
            actions: actions.into_iter().collect(),
            location: place.clone(),
            confidence: alike.map(|it| it.confidence).min()?,
            reached: first.is_reached,
            fails: false,
            shows_change: first.shows_change,
            message: self.message(&first.offence),
            source: self.listings.line(place).trim().to_owned(),
            breach: Some(breach),
            advice: self.advice(&first.offence),
            context: self.listings.context(place),
        })
    }

    fn doubts(&self, offence: &Offence<'_>) -> Vec<Caveat> {
        let straddled = self.straddled_owner(offence).map(|owner| Caveat {
            what: format!(
                "the row that is left has to belong to more than one `{}`",
                self.inventory.class(owner)
            ),
            location: offence.place.clone(),
        });
        let unread = offence.check.partial.then(|| Caveat {
            what: "this action has code that was not read, and that may mend the rows".to_owned(),
            location: in_code(&offence.check.location),
        });
        let approximations = offence.run.approximations.iter().map(|it| Caveat {
            what: it.what.clone(),
            location: in_code(&it.location),
        });
        straddled
            .into_iter()
            .chain(unread)
            .chain(approximations)
            .collect()
    }
}

/// Where lines read the same, ever more goes into the ids: what moving code would change comes last.
fn tell_apart(findings: &mut [Finding]) {
    let marks: [fn(&Finding, usize) -> String; 3] = [
        |it, _| it.message.clone(),
        |it, _| it.actions.iter().min().cloned().unwrap_or_default(),
        |_, earlier| earlier.to_string(),
    ];
    for mark in marks {
        let ids = Vec::from_iter(findings.iter().map(|it| it.tracking.id.clone()));
        for (index, finding) in findings.iter_mut().enumerate() {
            let own = &ids[index];
            let count = |ids: &[String]| ids.iter().filter(|id| *id == own).count();
            if count(&ids) > 1 {
                finding.tracking.id = stable_id(&[own, &mark(finding, count(&ids[..index]))]);
            }
        }
    }
}
