//! Users' text, inside XML.

use crate::source::printable;

/// For the content of an element. What XML can't hold at all is spelt out.
pub fn escape(text: &str) -> String {
    printable(text)
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

/// For a value between double quotes.
pub fn attribute(text: &str) -> String {
    escape(text).replace('"', "&quot;")
}
