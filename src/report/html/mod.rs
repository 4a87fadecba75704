//! The report as one web page that needs no other file.

use maud::{DOCTYPE, html};

use crate::findings::Report;

pub fn render(report: &Report) -> String {
    let text = super::text::render(report);
    let page = html! { (DOCTYPE) meta charset="utf-8"; title { "coexec" } pre { (text) } };
    page.into_string() + "\n"
}
