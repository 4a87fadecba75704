//! A scan for people: the findings, the worst first, and then the account.

use super::phrases::{self, MOST_WAYS, place};
use crate::findings::CheckVerdict;
use crate::findings::scan::{Breach, Finding, FindingKind, ScanReport};
use crate::report::text::page::{Page, Tone, two_columns};
use crate::report::text::{baseline, checks};

/// How many are told without `--all`.
const MOST_UNKNOWN: usize = 5;
const MOST_DOUBTS: usize = 2;

pub fn render(report: &ScanReport, has_color: bool) -> String {
    let mut page = Page::new(has_color);
    let shown = report
        .findings
        .iter()
        .filter(|it| report.shows_all || it.tracking.known.is_none());
    for finding in shown {
        page.gap();
        page.accent(if finding.fails {
            Tone::Bad
        } else {
            Tone::Quiet
        });
        let known = if finding.tracking.known.is_some() {
            "known "
        } else {
            ""
        };
        page.line(
            0,
            &format!("{known}{}: {}", phrases::label(finding), finding.message),
        );
        page.line(1, &format!("--> {}", place(&finding.location)));
        page.line(1, &format!("  | {}", finding.source));
        body(&mut page, finding);
    }
    unknown(&mut page, report);
    for entry in report.baseline.iter().flat_map(|it| &it.stale) {
        page.gap();
        page.accent(Tone::Doubt);
        page.line(0, &baseline::stale_title(entry));
    }
    page.gap();
    page.finish() + &account(report)
}

pub fn account(report: &ScanReport) -> String {
    let mut page = Page::default();
    for (label, text) in phrases::account(report) {
        page.sentence(0, label, &text);
    }
    page.finish()
}

/// What stands under a finding's line of code.
pub fn detail(finding: &Finding) -> String {
    let mut page = Page::default();
    page.line(1, &phrases::label(finding));
    body(&mut page, finding);
    page.finish()
}

fn body(page: &mut Page, finding: &Finding) {
    let mut ways = Vec::from_iter(finding.ways_in.iter().take(MOST_WAYS).map(phrases::way_in));
    match finding.ways_in.len().checked_sub(MOST_WAYS) {
        Some(more @ 1..) => ways.push(format!("and {more} more")),
        _ if !ways.is_empty() => {}
        _ if finding.reached => ways.push(finding.actions.join(", ")),
        _ => ways.push(phrases::UNREACHED.to_owned()),
    }
    page.labelled(1, "reached by", ways);
    if let Some(breach) = &finding.breach {
        self::breach(page, finding, breach);
    }
    match finding.breach.as_ref().and_then(|it| it.fix.as_ref()) {
        Some(fix) => {
            page.sentence(
                1,
                "fix",
                &format!("{}, {}", phrases::site(fix), phrases::warrant(fix)),
            );
            page.labelled(1, "", phrases::listing(fix));
            if finding.kind == FindingKind::LikelyRule {
                page.sentence(1, "advice", &finding.advice);
            }
        }
        None => page.sentence(1, "advice", &finding.advice),
    }
    page.labelled(
        1,
        "broken rows",
        finding.breach.iter().filter_map(|it| it.sql.clone()),
    );
}

fn breach(page: &mut Page, finding: &Finding, breach: &Breach) {
    if finding.kind != FindingKind::Crash {
        page.labelled(
            1,
            "rule",
            [format!(
                "{} ({})",
                finding.property,
                place(&breach.property_location)
            )],
        );
    }
    page.list(1, "also breaks", &breach.also_breaks);
    let story = &breach.story;
    page.list(1, "given", &story.given);
    let steps = story
        .steps
        .iter()
        .map(|it| (place(&it.location), it.what.clone()));
    let lines = [format!("{} runs", story.action)].into_iter();
    page.labelled(1, "when", lines.chain(two_columns(steps.collect())));
    page.sentence(1, "then", &story.outcome);
    let doubts = breach
        .doubts
        .iter()
        .take(MOST_DOUBTS)
        .map(|it| format!("{}  {}", place(&it.location), it.what));
    let more = breach
        .doubts
        .len()
        .checked_sub(MOST_DOUBTS)
        .filter(|&it| it > 0);
    page.labelled(
        1,
        "not certain",
        doubts.chain(more.map(|it| format!("and {it} more"))),
    );
}

fn unknown(page: &mut Page, report: &ScanReport) {
    let new = report
        .unknown
        .iter()
        .filter(|it| it.tracking.known.is_none());
    for check in new.take(if report.shows_all {
        usize::MAX
    } else {
        MOST_UNKNOWN
    }) {
        if let CheckVerdict::Unknown(why) = &check.verdict {
            page.gap();
            page.accent(Tone::Doubt);
            page.line(0, &checks::title(check));
            page.line(1, &format!("--> {}", place(&check.location)));
            page.sentence(1, "reason", &why.reason);
            page.sentence(1, "advice", phrases::UNKNOWN_ADVICE);
        }
    }
}
