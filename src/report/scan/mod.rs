//! Renders a [`ScanReport`] in each output format.

mod html;
mod phrases;
mod text;

use super::notices::{Level, Notice};
use super::{Format, github, json, junit, sarif};
use crate::findings::scan::{Finding, FindingKind, ScanReport};

impl ScanReport {
    /// [`Format::Text`], with a terminal's colour codes.
    pub fn render_colored(&self) -> String {
        text::render(self, true)
    }

    /// The whole report, ending in a newline.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self, false),
            Format::Json => json::pretty(self),
            // GitHub refuses a log that says that the run failed.
            Format::Sarif => sarif::log(&self.new_notices(), true, false),
            Format::Junit => self.junit(),
            Format::Github => github::commands(&self.new_notices()) + &text::account(self),
            Format::Html => html::render(self),
        }
    }

    /// GitHub would show a known finding as an open alert, whatever SARIF says of it.
    fn new_notices(&self) -> Vec<Notice<'_>> {
        let errors = self.errors.iter().map(Notice::of_error);
        let all = errors.chain(self.findings.iter().map(of_finding));
        let all = all.chain(self.unknown.iter().filter_map(Notice::of_check));
        all.chain(self.stale())
            .filter(|it| it.known.is_none())
            .collect()
    }

    fn stale(&self) -> impl Iterator<Item = Notice<'_>> {
        self.baseline
            .iter()
            .flat_map(|it| &it.stale)
            .map(Notice::of_stale)
    }

    fn junit(&self) -> String {
        let errors = self.errors.iter().map(|it| {
            (
                "the application is read".to_owned(),
                &it.location,
                Some(Notice::of_error(it)),
            )
        });
        let findings = self.findings.iter().map(|it| {
            let name = format!("{} {} ({})", it.kind.word(), it.property, it.tracking.id);
            (name, &it.location, Some(of_finding(it)))
        });
        let unknown = self.unknown.iter().map(|it| {
            (
                format!("{} keeps {}", it.action, it.property),
                &it.location,
                Notice::of_check(it),
            )
        });
        let sound = self
            .actions
            .iter()
            .filter(|it| it.checks.violated + it.checks.unknown == 0);
        let sound = sound.map(|it| {
            let title = "only partly checked, as some of its code was not read".to_owned();
            let notice = Notice {
                level: Level::Note,
                ..Notice::new("", "partial_model", title, &it.location)
            };
            (
                format!("{} keeps every rule", it.action),
                &it.location,
                it.partial.then_some(notice),
            )
        });
        let cases = errors.chain(findings).chain(unknown).chain(sound);
        junit::single_suite(&self.application, cases, self.stale().collect())
    }
}

fn of_finding(finding: &Finding) -> Notice<'_> {
    let ways_in = finding.ways_in.iter().take(phrases::MOST_WAYS);
    let ways_in = ways_in.map(|it| (format!("reached by `{}`", it.action), &it.location));
    let steps = finding.breach.iter().flat_map(|it| &it.story.steps);
    let rule = finding
        .breach
        .iter()
        .filter(|_| finding.kind != FindingKind::Crash);
    let rule = rule.map(|it| {
        (
            format!("the rule `{}`", finding.property),
            &it.property_location,
        )
    });
    Notice {
        level: if finding.fails {
            Level::Error
        } else {
            Level::Note
        },
        detail: text::detail(finding),
        related: rule
            .chain(ways_in)
            .chain(steps.map(|it| (it.what.clone(), &it.location)))
            .collect(),
        known: finding.tracking.known.as_ref(),
        ..Notice::new(
            &finding.tracking.id,
            finding.kind.word(),
            finding.message.clone(),
            &finding.location,
        )
    }
}
