//! The wording that a scan's text and its web page share.

use crate::findings::Location;
use crate::findings::scan::{Finding, FindingKind, Fix, Remedy, ScanReport, WayIn};
use crate::report::text::counted;

/// How many of a finding's ways in are named.
pub const MOST_WAYS: usize = 4;
pub const UNREACHED: &str = "nothing that was read";
/// A check's own advice may be to edit the spec, which a scan has none of.
pub const UNKNOWN_ADVICE: &str =
    "raise `--timeout` or `--budget`, try another `--seed`, or accept it with `--write-baseline`";

pub fn place(location: &Location) -> String {
    format!("{}:{}", location.path, location.line)
}

pub fn label(finding: &Finding) -> String {
    let kind = finding.kind.word().replace('_', " ");
    match finding.kind {
        FindingKind::Unread => kind,
        _ => format!("{kind}, {} confidence", finding.confidence.word()),
    }
}

pub fn way_in(way: &WayIn) -> String {
    match way.routes.first() {
        Some(route) => format!("{} ({route})", way.action),
        None => way.action.clone(),
    }
}

/// What is proved of a fix.
pub fn warrant(fix: &Fix) -> String {
    let extent = if fix.partial {
        ", for the code that was read"
    } else {
        ""
    };
    match &fix.change {
        Remedy::Edit { .. } => format!("proved to mend this and to break no other rule{extent}"),
        Remedy::Migration { raises, .. } => {
            format!("proved to stop this{extent}; the write then raises `{raises}`")
        }
    }
}

/// A diff's lines, or a migration's.
pub fn listing(fix: &Fix) -> Vec<String> {
    match &fix.change {
        Remedy::Edit { old, new, .. } => {
            let is_kept = new.lines().any(|line| line == old);
            let added = new
                .lines()
                .map(|line| format!("{} {line}", if line == old { ' ' } else { '+' }));
            (!is_kept)
                .then(|| format!("- {old}"))
                .into_iter()
                .chain(added)
                .collect()
        }
        Remedy::Migration { ruby, .. } => vec![format!("+ {ruby}")],
    }
}

pub fn site(fix: &Fix) -> String {
    match &fix.change {
        Remedy::Edit { path, line, .. } => format!("{path}:{line}"),
        Remedy::Migration { .. } => "in a migration".to_owned(),
    }
}

/// Each line of the account, with its label.
pub fn account(report: &ScanReport) -> Vec<(&'static str, String)> {
    if !report.errors.is_empty() {
        return vec![("not checked", counted(report.errors.len(), "error"))];
    }
    let (total, checks) = (&report.summary, &report.summary.checks);
    let known = report
        .findings
        .iter()
        .filter(|it| it.tracking.known.is_some())
        .count();
    let failing = report.findings.iter().filter(|it| it.fails).count();
    let tally = |parts: &[(usize, &str)]| {
        let present = parts.iter().filter(|it| it.0 > 0);
        Vec::from_iter(present.map(|(count, what)| format!("{count} {what}"))).join(", ")
    };
    let new = if report.baseline.is_some() {
        "new"
    } else {
        "to act on"
    };
    let found = tally(&[
        (failing, new),
        (known, "in the baseline"),
        (report.findings.len() - failing - known, "that fail no run"),
    ]);
    let hidden = tally(&[
        (total.hidden_unreached, "that nothing reaches"),
        (total.hidden_low_confidence, "with low confidence"),
    ]);
    let see = if report.shows_all {
        ""
    } else {
        " (`--all` shows them)"
    };
    let known_unknown = report
        .unknown
        .iter()
        .filter(|it| it.tracking.known.is_some())
        .count();
    let unknown = tally(&[
        (checks.unknown - known_unknown, "with no verdict"),
        (known_unknown, "in the baseline"),
    ]);
    let lines = [
        (
            true,
            "findings",
            if found.is_empty() {
                "none".to_owned()
            } else {
                found
            },
        ),
        (!hidden.is_empty(), "not shown", format!("{hidden}{see}")),
        (
            true,
            "proved",
            format!(
                "{} of an action against a rule, for data of any size",
                counted(checks.proved, "check")
            ),
        ),
        (
            checks.partly_checked > 0,
            "partly",
            format!(
                "{} more, for the code that was read and not for the rest",
                checks.partly_checked
            ),
        ),
        (checks.unknown > 0, "unknown", unknown),
        (
            total.unread > 0,
            "not read",
            format!(
                "{} that may write, in {}{see}",
                counted(total.unread, "place"),
                counted(total.partial_actions, "action")
            ),
        ),
        (
            total.untried_fixes > 0,
            "fixes",
            format!(
                "not tried for {}; raise `--fix-budget`",
                counted(total.untried_fixes, "finding")
            ),
        ),
    ];
    lines
        .into_iter()
        .filter(|it| it.0)
        .map(|it| (it.1, it.2))
        .collect()
}
