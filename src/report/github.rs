//! The report as workflow commands, which GitHub Actions shows on the lines that they name.

use super::notices::{self, Level, Notice};
use super::text;
use crate::findings::Report;
use crate::paths;
use crate::source::printable;

/// GitHub's runner drops what follows so many UTF-16 units of a message.
const LONGEST: usize = 4096;
const CUT: &str = "\n  … the text report has the rest …\n";

pub fn render(report: &Report) -> String {
    commands(&notices::all(report)) + &text::totals(report) + "\n"
}

/// Known findings are left out, since GitHub shows only the first few annotations of a step.
pub fn commands(notices: &[Notice<'_>]) -> String {
    let new = notices.iter().filter(|notice| notice.known.is_none());
    new.map(command).collect()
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
        data(&shortened(&notice.message())),
    )
}

/// Without its middle if it is too long, since how a run ends matters most.
fn shortened(message: &str) -> String {
    let units = Vec::from_iter(message.encode_utf16());
    if units.len() <= LONGEST {
        return message.to_owned();
    }
    let half = (LONGEST - CUT.len()) / 2;
    let [head, tail] = [&units[..half], &units[units.len() - half..]].map(String::from_utf16_lossy);
    let head = head.rsplit_once('\n').map_or(&*head, |(lines, _)| lines);
    let tail = tail.split_once('\n').map_or(&*tail, |(_, lines)| lines);
    [head, CUT, tail].concat()
}

fn data(text: &str) -> String {
    let text = text.replace('%', "%25");
    printable(&text.replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
