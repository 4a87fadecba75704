//! A scan as one web page, which opens on the findings with their source.

use maud::{Markup, html};

use super::phrases::{self, place};
use crate::findings::scan::{Breach, Finding, ScanReport};
use crate::findings::{Caveat, CheckVerdict};
use crate::report::html::parts::{Card, Text, code, fact, listed, prose, standing};
use crate::report::html::{controls, errors, page, stale};
use crate::report::text::checks;

pub fn render(report: &ScanReport) -> String {
    let account = phrases::account(report);
    let content = html! {
        header {
            h1 { "coexec scan" }
            @if let Some((label, text)) = account.first() { p { (label) ": " b { (text) } } }
        }
        (controls())
        main {
            (errors(&report.errors))
            @for finding in &report.findings { (card(finding, report.baseline.is_some())) }
            (stale(report.baseline.as_ref()))
            @for check in &report.unknown {
                @if let CheckVerdict::Unknown(why) = &check.verdict {
                    p.card.unknown { (prose(&checks::title(check))) ": " (prose(&why.reason)) }
                }
            }
            h2 { "What was checked" }
            dl { @for (label, text) in &account { (fact(label, prose(text))) } }
        }
    };
    page("coexec scan", &content)
}

fn card(finding: &Finding, has_baseline: bool) -> Card<'_> {
    let ways = Vec::from_iter(finding.ways_in.iter().map(phrases::way_in));
    let body = html! {
        pre.source tabindex="0" {
            @for (number, text) in &finding.context {
                @let line = Text(format!("{number:>4}  {}", text.replace('\t', "  ")));
                @if *number == finding.location.line { mark { (line) } } @else { (line) }
                "\n"
            }
        }
        dl {
            (fact("kind", html! { (phrases::label(finding)) " " (standing(&finding.tracking, has_baseline)) }))
            @if finding.reached { (listed("reached by", if ways.is_empty() { &finding.actions } else { &ways })) }
            @else { (fact("reached by", html! { (phrases::UNREACHED) })) }
            @if let Some(breach) = &finding.breach { (facts(finding, breach)) }
            (fact("advice", prose(&finding.advice)))
        }
    };
    Card {
        id: &finding.tracking.id,
        label: finding.kind.word(),
        tone: if finding.fails { "violated" } else { "unknown" },
        names: [&finding.property, &finding.location.path],
        heading: prose(&finding.message),
        location: &finding.location,
        open: finding.fails,
        body,
    }
}

fn facts(finding: &Finding, breach: &Breach) -> Markup {
    let story = &breach.story;
    html! {
        (fact("rule", html! { (code(&finding.property)) span.place { (Text(place(&breach.property_location))) } }))
        (listed("also breaks", &breach.also_breaks))
        (listed("given", &story.given))
        (fact("when", html! { (code(&story.action)) " runs" (placed(&story.steps)) }))
        (fact("then", prose(&story.outcome)))
        @if !breach.doubts.is_empty() { (fact("not certain", placed(&breach.doubts))) }
        @if let Some(fix) = &breach.fix {
            (fact("fix", html! {
                (Text(phrases::site(fix))) ", " (prose(&phrases::warrant(fix)))
                pre.source { @for line in phrases::listing(fix) { (Text(line)) "\n" } }
            }))
        }
        @if let Some(sql) = &breach.sql { (fact("broken rows", code(sql))) }
    }
}

fn placed(items: &[Caveat]) -> Markup {
    html! {
        @for item in items { div { (prose(&item.what)) span.place { (Text(place(&item.location))) } } }
    }
}
