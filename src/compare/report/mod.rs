//! Renders a [`Comparison`] as a table, JSON, CSV or plots.

mod figures;
mod plot;
mod sheet;
mod table;
#[cfg(test)]
mod tests;

use serde::Serialize;

use crate::findings::{ComparedCheck, Comparison};
use crate::report::{Format, json};
use crate::source::Diagnostic;
use figures::{Figures, SpeedUp};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    rows: Vec<Row<'a>>,
    summary: Figures,
    errors: &'a [Diagnostic],
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    check: &'a ComparedCheck,
    speed_up: Option<SpeedUp>,
}

impl Comparison {
    /// The rows and their summary, ending in a newline. Formats that only checks have give text.
    pub fn render(&self, format: Format) -> String {
        if format != Format::Json {
            return table::render(self);
        }
        let rows = self.rows.iter().map(|check| Row {
            check,
            speed_up: SpeedUp::of(check),
        });
        json::pretty(&Document {
            version: 1,
            rows: rows.collect(),
            summary: Figures::of(&self.rows),
            errors: &self.errors,
        })
    }

    /// The rows, under a header.
    pub fn to_csv(&self) -> String {
        sheet::render(&self.rows)
    }

    /// A scatter plot and a cactus plot of the solver's times, as one image.
    pub fn to_svg(&self) -> String {
        plot::render(&self.rows)
    }
}
