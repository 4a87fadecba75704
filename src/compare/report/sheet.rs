//! A comparison as CSV.

use super::figures::{Bound, SpeedUp, largest_unrolling};
use crate::findings::{ComparedCheck, Effort, Measurement};
use crate::source::printable;

#[expect(
    clippy::expect_used,
    reason = "records of one length, made of strings, are written to memory"
)]
pub fn render(rows: &[ComparedCheck]) -> String {
    let sizes = largest_unrolling(rows);
    let header = header(sizes);
    let mut writer = csv::Writer::from_writer(Vec::new());
    let records = rows.iter().map(record);
    for mut cells in std::iter::once(header.clone()).chain(records) {
        cells.resize(header.len(), String::new());
        let written = writer.write_record(cells.iter().map(|cell| inert(printable(cell))));
        written.expect("a record fits the header");
    }
    let bytes = writer.into_inner().expect("memory can be written");
    String::from_utf8_lossy(&bytes).into_owned()
}

fn header(sizes: usize) -> Vec<String> {
    let own =
        "file action property interfering speed_up speed_up_bound cover_seconds cover_resources";
    let models = ["coexecution", "sequential", "auto"].map(str::to_owned);
    let models = (models.into_iter()).chain((1..=sizes).map(|size| format!("unroll_{size}")));
    let measured = models.flat_map(|model| {
        ["verdict", "timed_out", "seconds", "resources"].map(|key| format!("{model}_{key}"))
    });
    own.split(' ').map(str::to_owned).chain(measured).collect()
}

fn record(row: &ComparedCheck) -> Vec<String> {
    let speed_up = SpeedUp::of(row);
    let bound = speed_up.map_or("", |speed_up| match speed_up.bound {
        Bound::Exact => "exact",
        Bound::Lower => "lower",
        Bound::Upper => "upper",
    });
    let mut cells = vec![
        row.location.path.clone(),
        row.action.clone(),
        row.property.clone(),
        row.interfering.to_string(),
        speed_up.map_or_else(String::new, |speed_up| format!("{:.3}", speed_up.factor)),
        bound.to_owned(),
    ];
    cells.extend(costs(row.cover));
    let models = [&row.coexecution, &row.sequential, &row.auto];
    for Measurement {
        verdict,
        effort,
        timed_out,
    } in models.into_iter().chain(&row.unroll)
    {
        cells.extend([verdict.word().to_owned(), timed_out.to_string()]);
        cells.extend(costs(*effort));
    }
    cells
}

fn costs(effort: Effort) -> [String; 2] {
    [
        format!("{:.6}", effort.seconds),
        effort.resources.to_string(),
    ]
}

/// Keeps a spreadsheet from running a name as a formula.
fn inert(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        return format!("'{cell}");
    }
    cell
}
