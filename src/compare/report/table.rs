//! A comparison for people: each spec's rows, then unrolling, then the summary.

use super::figures::{Bound, Figures, Gains, Share, SpeedUp, Totals};
use crate::findings::{ComparedCheck, Comparison, Measurement};
use crate::report::text::counted;
use crate::report::text::page::{Page, grid};

const HEADER: [&str; 10] = [
    "",
    "coexecution",
    "seconds",
    "resources",
    "cover",
    "sequential",
    "seconds",
    "resources",
    "speed-up",
    "auto",
];

pub fn render(comparison: &Comparison) -> String {
    let mut page = Page::default();
    let rows = &comparison.rows;
    for rows in rows.chunk_by(|a, b| a.location.path == b.location.path) {
        page.gap();
        spec(&mut page, rows);
    }
    let figures = Figures::of(rows);
    unrolling(&mut page, &figures);
    applicable(&mut page, &figures);
    interfering(&mut page, &figures);
    page.gap();
    let mut parts = vec![format!(
        "{} that a loop can affect",
        counted(rows.len(), "check")
    )];
    let faults = [
        (figures.contradictions, "contradiction"),
        (comparison.errors.len(), "error"),
    ];
    parts.extend(
        faults
            .iter()
            .filter(|(n, _)| *n > 0)
            .map(|&(n, noun)| counted(n, noun)),
    );
    page.line(0, &parts.join("; "));
    page.finish()
}

fn spec(page: &mut Page, rows: &[ComparedCheck]) {
    let mut lines = vec![HEADER.map(str::to_owned).to_vec()];
    for rows in rows.chunk_by(|a, b| a.action == b.action) {
        lines.push(vec![rows[0].action.clone()]);
        lines.extend(rows.iter().map(cells));
    }
    page.line(0, &rows[0].location.path);
    write_grid(page, &lines);
}

fn cells(row: &ComparedCheck) -> Vec<String> {
    let mut coexecution = measured(&row.coexecution);
    if row.interfering {
        coexecution = ["interfering", "-", "-"].map(str::to_owned);
    }
    let mut cells = vec![format!("  {}", row.property)];
    cells.extend(coexecution);
    cells.push(format!("{:.3}", row.cover.seconds));
    cells.extend(measured(&row.sequential));
    cells.extend([factor(SpeedUp::of(row)), verdict(&row.auto)]);
    cells
}

fn measured(run: &Measurement) -> [String; 3] {
    let seconds = seconds(run.effort.seconds, run.timed_out);
    [verdict(run), seconds, run.effort.resources.to_string()]
}

fn verdict(run: &Measurement) -> String {
    if run.timed_out {
        "time-out"
    } else {
        run.verdict.word()
    }
    .to_owned()
}

fn seconds(seconds: f64, is_lower_bound: bool) -> String {
    format!("{}{seconds:.3}", if is_lower_bound { "≥" } else { "" })
}

fn factor(speed_up: Option<SpeedUp>) -> String {
    let Some(SpeedUp { factor, bound }) = speed_up else {
        return "-".to_owned();
    };
    let sign = match bound {
        Bound::Exact => "",
        Bound::Lower => "≥",
        Bound::Upper => "≤",
    };
    format!("{sign}{factor:.*}×", usize::from(factor < 100.0))
}

fn unrolling(page: &mut Page, figures: &Figures) {
    if figures.unroll.is_empty() {
        return;
    }
    let header = ["k", "violated", "time-outs", "seconds", "resources"];
    let mut lines = vec![header.map(str::to_owned).to_vec()];
    lines.extend(figures.unroll.iter().map(|each| {
        let total = &each.totals;
        vec![
            each.k.to_string(),
            total.violated.to_string(),
            total.timed_out.to_string(),
            seconds(total.seconds, total.timed_out > 0),
            total.resources.to_string(),
        ]
    }));
    page.gap();
    page.line(
        0,
        "unrolling to k iterations, which can never prove, over all checks",
    );
    write_grid(page, &lines);
}

fn applicable(page: &mut Page, figures: &Figures) {
    let group = &figures.applicable;
    if group.rows == 0 {
        return;
    }
    let share = |share: &Share| {
        let sign = if share.is_lower_bound { "≥" } else { "" };
        format!("{sign}{}", percent(share.rows, group.rows))
    };
    let gains = |label: &str, gains: &Gains| {
        let (ten, more) = (share(&gains.at_least_10), share(&gains.at_least_10000));
        vec![label.to_owned(), factor(gains.median), ten, more]
    };
    page.gap();
    page.line(
        0,
        &format!("{} with no interfering loop", counted(group.rows, "check")),
    );
    let models = [
        ("coexecution", &group.coexecution),
        ("sequential", &group.sequential),
    ];
    verdicts(page, group.rows, models);
    page.gap();
    let header = ["speed-up", "median", "at least 10×", "at least 10,000×"];
    let lines = [
        header.map(str::to_owned).to_vec(),
        gains("with cover checks", &figures.with_cover),
        gains("without", &figures.without_cover),
    ];
    write_grid(page, &lines);
    if group.sequential.unknown > 0 {
        page.line(
            1,
            "≥ marks a lower bound: the sequential model had no verdict by then",
        );
    }
}

fn interfering(page: &mut Page, figures: &Figures) {
    let group = &figures.interfering;
    if group.rows == 0 {
        return;
    }
    let checks = counted(group.rows, "check");
    page.gap();
    page.line(
        0,
        &format!("{checks} with an interfering loop, where coexecution doesn't apply"),
    );
    verdicts(
        page,
        group.rows,
        [("auto", &group.auto), ("sequential", &group.sequential)],
    );
}

fn verdicts(page: &mut Page, rows: usize, models: [(&str, &Totals); 2]) {
    let header = ["model", "proved", "violated", "inconclusive", "seconds"];
    let mut lines = vec![header.map(str::to_owned).to_vec()];
    lines.extend(models.map(|(name, total)| {
        vec![
            name.to_owned(),
            total.proved.to_string(),
            total.violated.to_string(),
            percent(total.unknown, rows),
            seconds(total.seconds, total.timed_out > 0),
        ]
    }));
    write_grid(page, &lines);
}

fn percent(part: usize, whole: usize) -> String {
    format!("{part} ({:.0}%)", 100.0 * part as f64 / whole as f64)
}

fn write_grid(page: &mut Page, lines: &[Vec<String>]) {
    for line in grid(lines) {
        page.line(1, &line);
    }
}
