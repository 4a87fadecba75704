//! Code that may write and was not read, as findings.

use std::collections::BTreeMap;

use super::{Scan, in_code};
use crate::findings::scan::{Confidence, Finding, FindingKind, WayIn};
use crate::findings::{Location, PartialAction, SpecReport, Tracking, stable_id};
use crate::import::inventory::is_for_length;

const ADVICE: &str = "no proof covers it: check it by eye, and accept it with `--write-baseline`";

struct Gap<'a> {
    /// It has no line number and no path, so that moving the code keeps it.
    name: String,
    what: &'a str,
    location: Location,
    actions: Vec<&'a PartialAction>,
}

impl Gap<'_> {
    /// The line on which an action's steps run out shifts with any change, so a baseline also has
    /// such a gap under each of its actions.
    fn aliases(&self) -> Vec<String> {
        let actions = self.actions.iter().filter(|_| is_for_length(self.what));
        Vec::from_iter(actions.map(|it| format!("{}: {}", self.what, it.action)))
    }

    fn tracking(&self, report: &SpecReport) -> Tracking {
        let known = |name: &String| report.unread.get(name)?.known.clone();
        let by_action = || {
            self.aliases()
                .iter()
                .map(known)
                .collect::<Option<Vec<_>>>()?
                .pop()
        };
        Tracking {
            known: known(&self.name).or_else(by_action),
            ..tracking_of(&self.name)
        }
    }
}

fn tracking_of(name: &str) -> Tracking {
    Tracking {
        id: stable_id(&[FindingKind::Unread.word(), name]),
        ..Tracking::default()
    }
}

impl Scan {
    fn gaps<'a>(&self, report: &'a SpecReport) -> Vec<Gap<'a>> {
        let mut places: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for partial in &report.partial_actions {
            for caveat in &partial.unread {
                let place = (in_code(&caveat.location), caveat.what.as_str());
                places.entry(place).or_default().push(partial);
            }
        }
        let mut seen: BTreeMap<String, usize> = BTreeMap::new();
        let gaps = places.into_iter().map(|((location, what), actions)| {
            let whole = actions.iter().find(|it| in_code(&it.location) == location);
            let code = whole.map_or_else(|| self.listings.gist(&location), |it| it.action.clone());
            let mut name = format!("{what}: {code}");
            let count = seen.entry(name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                name += &format!(" ({count})");
            }
            Gap {
                name,
                what,
                location,
                actions,
            }
        });
        gaps.collect()
    }

    pub(super) fn name_unread(&self, report: &SpecReport) -> BTreeMap<String, Tracking> {
        let names = self
            .gaps(report)
            .into_iter()
            .flat_map(|gap| gap.aliases().into_iter().chain([gap.name]));
        names
            .map(|name| (name.clone(), tracking_of(&name)))
            .collect()
    }

    pub(super) fn unread(&self, report: &SpecReport) -> Vec<Finding> {
        let each = self.gaps(report).into_iter().map(|gap| {
            let known = |partial: &PartialAction| self.inventory.actions.get(&partial.action);
            let reached = gap
                .actions
                .iter()
                .filter(|it| known(it).is_none_or(|it| it.is_reached));
            let ways_in = reached
                .clone()
                .filter(|it| known(it).is_none_or(|it| it.destroys.is_none()));
            let ways_in = ways_in.map(|partial| WayIn {
                action: partial.action.clone(),
                routes: known(partial)
                    .map(|it| it.routes.clone())
                    .unwrap_or_default(),
                location: in_code(&partial.location),
            });
            Finding {
                tracking: gap.tracking(report),
                kind: FindingKind::Unread,
                property: gap.what.to_owned(),
                actions: gap.actions.iter().map(|it| it.action.clone()).collect(),
                confidence: Confidence::Low,
                reached: reached.count() > 0,
                fails: false,
                shows_change: true,
                message: format!("This may write, and was not read: {}", gap.what),
                source: self.listings.line(&gap.location).trim().to_owned(),
                ways_in: ways_in.collect(),
                breach: None,
                advice: ADVICE.to_owned(),
                context: self.listings.context(&gap.location),
                location: gap.location.clone(),
            }
        });
        each.collect()
    }
}
