//! The report as one JSON object.

use serde::Serialize;

use crate::findings::{Report, Summary};

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    report: &'a Report,
    summary: Summary,
}

pub fn render(report: &Report) -> String {
    let summary = report.summary();
    let document = Document { report, summary };
    pretty(&document)
}

#[expect(
    clippy::expect_used,
    reason = "every key is a string, and nothing else can fail"
)]
pub fn pretty(document: &impl Serialize) -> String {
    serde_json::to_string_pretty(document).expect("a report is plain data") + "\n"
}
