//! The report as workflow commands, which GitHub Actions shows on the lines that they name.

use super::notices::{self, Level, Notice};
use super::text::{self, page::printable};
use crate::findings::Report;
use crate::paths;

/// Known findings are left out, since GitHub shows only the first few annotations of a step.
pub fn render(report: &Report) -> String {
    let notices = notices::all(report);
    let new = notices.iter().filter(|notice| notice.known.is_none());
    new.map(command).collect::<String>() + &text::totals(report) + "\n"
}

fn command(notice: &Notice<'_>) -> String {
    let level = match notice.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    format!(
        "::{level} file={},line={},col={},title={}::{}\n",
        property(&paths::in_project(&notice.location.path)),
        notice.location.line,
        notice.location.column,
        property(&format!("coexec: {}", notice.rule.replace('_', " "))),
        data(&notice.message()),
    )
}

fn data(text: &str) -> String {
    let text = text.replace('%', "%25");
    printable(&text.replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
