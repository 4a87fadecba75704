//! Renders a [`Report`] in each output format.

mod github;
mod html;
pub mod json;
pub mod junit;
pub mod notices;
pub mod phrases;
pub mod sarif;
mod sarif_rules;
mod scan;
#[cfg(test)]
mod tests;
pub mod text;
pub mod xml;

use crate::findings::{Report, RunReport};

/// An output format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For people. It counts the report's errors, which have their own rendering.
    Text,
    /// One object, for programs.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// JUnit XML, for a CI system's list of tests.
    Junit,
    /// Workflow commands, which GitHub Actions turns into annotations.
    Github,
    /// One page that needs no other file.
    Html,
}

impl Report {
    /// [`Format::Text`], with a terminal's colour codes.
    pub fn render_colored(&self) -> String {
        text::styled(self, true)
    }

    /// The whole report, ending in a newline.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self),
            Format::Json => json::render(self),
            Format::Sarif => sarif::render(self),
            Format::Junit => junit::render(self),
            Format::Github => github::render(self),
            Format::Html => html::render(self),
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
