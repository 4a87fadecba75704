//! Renders a [`Report`] in each output format.

mod comparison;
mod html;
mod json;
#[cfg(test)]
mod tests;
mod text;

use crate::findings::{Report, RunReport};

/// An output format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For people. It counts the report's errors, which have their own rendering.
    Text,
    /// One object, for programs.
    Json,
}

impl Report {
    /// The whole report, ending in a newline.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self),
            Format::Json => json::render(self),
        }
    }
}

impl RunReport {
    /// The whole report, ending in a newline. Formats that only checks have give text.
    pub fn render(&self, format: Format) -> String {
        if format == Format::Json {
            json::pretty(self)
        } else {
            text::runs::render(self)
        }
    }
}
