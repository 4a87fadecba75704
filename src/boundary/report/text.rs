//! Two versions compared: each verdict in brief, then the evidence, then totals.

use crate::findings::{
    BoundaryAction, BoundaryReport, BoundaryVerdict, ClientVerdict, Clients, Divergence, ShownBy,
    Spread, TraceRelation, Traces,
};
use crate::report::phrases;
use crate::report::text::page::{Page, Tone, two_columns};
use crate::report::text::{checks, counted, rows, tally, undecided, warning};

pub const CLIENT_TITLE: &str = "spreads: a client can tell the versions apart";

pub fn render(report: &BoundaryReport, has_color: bool) -> String {
    let mut page = Page::new(has_color);
    overview(&mut page, report);
    for each in &report.actions {
        let (_, tone) = label(&each.verdict);
        let is_interrupted =
            matches!(&each.verdict, BoundaryVerdict::Unknown(why) if why.is_interrupted);
        if (tone != Tone::Good || each.traces.is_some()) && !is_interrupted {
            page.gap();
            page.accent(tone);
            page.line(0, &title(each));
            page.line(1, &format!("--> {}", each.location));
            evidence(&mut page, each);
        }
    }
    if let Some(clients) = &report.clients
        && clients.verdict == ClientVerdict::Spreads
    {
        page.gap();
        page.accent(Tone::Bad);
        page.line(0, CLIENT_TITLE);
        client(&mut page, clients);
    }
    for each in &report.warnings {
        warning(&mut page, each);
    }
    if let Some(types) = &report.suggested_boundary {
        let added = types.iter().filter(|name| !report.affected.contains(name));
        let flags: Vec<_> = added.map(|name| format!("--affected {name}")).collect();
        page.gap();
        page.line(0, &format!("a boundary that holds: {}", types.join(", ")));
        page.prose(
            1,
            "advice",
            &format!("if that is intended, add `{}`", flags.join(" ")),
        );
    }
    page.gap();
    page.line(0, &totals(report));
    page.finish()
}

fn overview(page: &mut Page, report: &BoundaryReport) {
    page.line(0, &format!("{} -> {}", report.old, report.new));
    match report.affected.as_slice() {
        [] => page.prose(1, "affected", "no type"),
        types => page.list(1, "affected", types),
    }
    page.list(1, "untouched", &report.untouched_columns);
    for each in &report.actions {
        let (label, tone) = label(&each.verdict);
        let how = match &each.verdict {
            BoundaryVerdict::Bounded { shown_by } => format!(" ({})", ground(*shown_by)),
            BoundaryVerdict::Spreads { reaches, .. } if !reaches.is_empty() => {
                format!(" (to {})", reaches.join(", "))
            }
            _ => String::new(),
        };
        page.accent(tone);
        page.prose(1, label, &format!("{}{how}", each.action));
    }
    if let Some(clients) = &report.clients {
        if clients.verdict == ClientVerdict::Spreads {
            page.accent(Tone::Bad);
            page.prose(1, "SPREADS", "a client of the affected types");
        } else {
            let calls = counted(clients.depth as usize, "call");
            let text = format!("no difference found in up to {calls}; this is not a proof");
            page.prose(1, "clients", &text);
            notes(page, clients);
        }
    }
    page.list(1, "only in old", &report.only_in_old);
    page.list(1, "only in new", &report.only_in_new);
    // Without methods nobody looks for traces, so their absence needs no excuse.
    let has_traces = report.actions.iter().any(|each| each.traces.is_some());
    if !report.trace_condition.applies && (has_traces || report.clients.is_some()) {
        page.prose(
            1,
            "note",
            "the trace condition does not apply, so stores are compared:",
        );
        for reason in &report.trace_condition.reasons {
            page.prose(1, "", reason);
        }
    }
}

fn label(verdict: &BoundaryVerdict) -> (&'static str, Tone) {
    match verdict {
        BoundaryVerdict::Bounded { .. } => ("bounded", Tone::Good),
        BoundaryVerdict::Spreads { .. } => ("SPREADS", Tone::Bad),
        BoundaryVerdict::Unknown(_) => ("UNKNOWN", Tone::Doubt),
    }
}

fn ground(shown_by: ShownBy) -> &'static str {
    match shown_by {
        ShownBy::Traces => "equivalent traces",
        ShownBy::Stores => "matching stores",
        ShownBy::Proof => "proved for stores of every size",
        ShownBy::Unchanged => "unchanged",
    }
}

pub fn title(each: &BoundaryAction) -> String {
    let action = &each.action;
    match &each.verdict {
        BoundaryVerdict::Bounded { .. } => format!("bounded: `{action}` stays inside the boundary"),
        BoundaryVerdict::Spreads {
            evidence: Spread::BrokenCoupling(_),
            ..
        } => format!("spreads: `{action}` can break the coupling"),
        BoundaryVerdict::Spreads { reaches, .. } if reaches.is_empty() => {
            format!("spreads: `{action}` can tell the versions apart")
        }
        BoundaryVerdict::Spreads { reaches, .. } => {
            format!(
                "spreads: the change to `{action}` reaches `{}`",
                reaches.join("`, `")
            )
        }
        BoundaryVerdict::Unknown(_) => {
            format!("unknown: whether `{action}` stays inside the boundary")
        }
    }
}

/// What stands under that title.
pub fn detail(each: &BoundaryAction) -> String {
    let mut page = Page::default();
    evidence(&mut page, each);
    page.finish()
}

/// What stands under [`CLIENT_TITLE`].
pub fn client_detail(clients: &Clients) -> String {
    let mut page = Page::default();
    client(&mut page, clients);
    page.finish()
}

fn evidence(page: &mut Page, each: &BoundaryAction) {
    if let Some(found) = &each.traces {
        traces(page, found);
    }
    match &each.verdict {
        BoundaryVerdict::Bounded { .. } => {}
        BoundaryVerdict::Spreads { evidence, .. } => match evidence {
            Spread::Difference(runs) => divergence(page, runs),
            Spread::BrokenCoupling(run) => {
                page.prose(1, "coupling", &run.claim);
                checks::run(page, run, &each.location);
            }
        },
        BoundaryVerdict::Unknown(why) => undecided(page, why),
    }
}

fn divergence(page: &mut Page, runs: &Divergence) {
    for (version, run) in [("old", &runs.old), ("new", &runs.new)] {
        page.line(1, &format!("the {version} version"));
        page.list(1, "  arguments", &run.arguments);
        rows::store(page, "  before", &run.before);
        rows::changes(page, "  after", &run.before, &run.after, &[]);
        page.prose(1, "  outcome", phrases::outcome(run.outcome, false));
    }
    for (index, difference) in runs.differences.iter().enumerate() {
        page.prose(1, if index == 0 { "so" } else { "" }, difference);
    }
}

fn client(page: &mut Page, clients: &Clients) {
    page.labelled(1, "calls", clients.calls.iter().cloned());
    if let Some(found) = &clients.traces {
        traces(page, found);
    }
    notes(page, clients);
}

fn notes(page: &mut Page, clients: &Clients) {
    for note in &clients.notes {
        page.prose(1, "note", note);
    }
}

fn traces(page: &mut Page, traces: &Traces) {
    let length = traces.old.len().max(traces.new.len());
    let digits = length.to_string().len();
    let mut table = vec![(format!("{:digits$}  old", ""), "new".to_owned())];
    table.extend((1..=length).map(|number| {
        let [old, new] = [&traces.old, &traces.new]
            .map(|trace| trace.get(number - 1).map_or("(ended)", String::as_str));
        let mark = match traces.relation == TraceRelation::PartAt(number) {
            true => "  <-- they part here",
            false => "",
        };
        (format!("{number:>digits$}  {old}"), format!("{new}{mark}"))
    }));
    page.labelled(1, "traces", two_columns(table));
    if let TraceRelation::Bijection(pairs) = &traces.relation {
        let pairs = pairs.iter().map(|(old, new)| format!("{old} = {new}"));
        page.list(1, "bijection", &pairs.collect::<Vec<_>>());
    }
}

fn totals(report: &BoundaryReport) -> String {
    let verdicts = [
        (Tone::Good, "bounded"),
        (Tone::Bad, "spreading"),
        (Tone::Doubt, "unknown"),
    ];
    let counts = verdicts.map(|(tone, word)| {
        let alike = report
            .actions
            .iter()
            .filter(|each| label(&each.verdict).1 == tone);
        (alike.count(), word)
    });
    let clients = report
        .clients
        .as_ref()
        .map(|clients| match clients.verdict {
            ClientVerdict::Spreads => "; a client tells the versions apart".to_owned(),
            ClientVerdict::NoDifferenceFound => {
                format!(
                    "; no difference found by clients to depth {}",
                    clients.depth
                )
            }
        });
    let mut totals = tally("action", &counts) + &clients.unwrap_or_default();
    if !report.warnings.is_empty() {
        totals += &format!("; {}", counted(report.warnings.len(), "warning"));
    }
    totals
}
