//! What a spec leaves out or approximates.

use indexmap::IndexMap;

use super::page::Page;
use crate::findings::{Caveat, PartialAction};

pub const APPROXIMATE: &str = "the real code may not allow this run, which goes through";

/// What follows a verdict.
pub fn mark(is_partial: bool) -> &'static str {
    if is_partial { " (partial model)" } else { "" }
}

pub fn title(partial: &PartialAction) -> String {
    format!(
        "partial model: `{}` has code that may write and was not read",
        partial.action
    )
}

/// What stands under that heading.
pub fn detail(partial: &PartialAction) -> String {
    let mut page = Page::default();
    unread(&mut page, 1, partial);
    page.finish()
}

pub fn unread(page: &mut Page, indent: usize, partial: &PartialAction) {
    page.labelled(indent, "not read", lines(&partial.unread));
}

pub fn approximations(page: &mut Page, caveats: &[Caveat]) {
    if !caveats.is_empty() {
        page.prose(1, "approximate", APPROXIMATE);
        page.labelled(1, "", lines(caveats));
    }
}

/// Those with the same words in one file share a line.
pub fn lines(caveats: &[Caveat]) -> Vec<String> {
    let mut alike: IndexMap<_, Vec<String>> = IndexMap::new();
    for Caveat { what, location } in caveats {
        let numbers = alike.entry((what, &location.path)).or_default();
        numbers.push(location.line.to_string());
    }
    let line = |((what, path), numbers): (_, Vec<String>)| {
        format!("{path}:{}: {what}", numbers.join(", "))
    };
    alike.into_iter().map(line).collect()
}
