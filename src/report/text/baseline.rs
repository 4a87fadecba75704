//! What a baseline has to say: its known findings in brief, and its stale entries.

use super::page::{Page, Tone};
use super::{checks, loops};
use crate::findings::{Known, Report, SpecReport, StaleEntry, Topic};

pub fn known(page: &mut Page, spec: &SpecReport) {
    page.gap();
    for check in &spec.checks {
        if let Some(known) = &check.tracking.known {
            line(page, &checks::title(check), known);
        }
    }
    for each in &spec.loops {
        if let Some(known) = &each.tracking.known {
            line(page, &loops::title(each), known);
        }
    }
}

fn line(page: &mut Page, title: &str, known: &Known) {
    let reason = (known.reason.as_ref()).map_or(String::new(), |why| format!(" ({})", why.trim()));
    page.accent(Tone::Quiet);
    page.line(0, &format!("known, {title}{reason}"));
}

pub fn stale(page: &mut Page, report: &Report) {
    for entry in report.baseline.iter().flat_map(|baseline| &baseline.stale) {
        page.gap();
        page.accent(Tone::Doubt);
        page.line(0, &stale_title(entry));
        page.line(1, &format!("--> {}", entry.location));
    }
}

pub fn stale_title(entry: &StaleEntry) -> String {
    let StaleEntry { spec, action, .. } = entry;
    let (_, name) = entry.topic.parts();
    if matches!(entry.topic, Topic::Unread(_)) {
        return format!("stale: this is no longer unread: {name}; `--write-baseline` drops it");
    }
    format!("stale: `{action}` in {spec} has no finding on `{name}`; `--write-baseline` drops it")
}
