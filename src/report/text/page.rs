//! Lines of text for a terminal. All text output passes through here, and is made printable.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::source::printable;

/// Where lists and sentences wrap.
const WIDTH: usize = 100;
/// Where the content beside a label starts, after the indent.
const LABEL_WIDTH: usize = 14;
/// A longer cell doesn't push its whole column to the right.
const WIDEST_COLUMN: usize = 56;

#[derive(Default)]
pub struct Page {
    text: String,
    has_color: bool,
    accent: Option<Tone>,
}

/// What a colour says.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tone {
    Good,
    Bad,
    Doubt,
    Quiet,
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Good => AnsiColor::Green.on_default(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
            Self::Doubt => AnsiColor::Yellow.on_default().bold(),
            Self::Quiet => Style::new().dimmed(),
        }
    }
}

impl Page {
    pub fn new(has_color: bool) -> Self {
        Self {
            has_color,
            ..Self::default()
        }
    }

    /// Colours the first word of the next line.
    pub fn accent(&mut self, tone: Tone) {
        self.accent = Some(tone);
    }

    pub fn line(&mut self, indent: usize, text: &str) {
        let text = inert(printable(text).trim_end());
        let style = self.accent.take().filter(|_| self.has_color);
        let style = style.map_or(Style::new(), Tone::style);
        let (word, rest) = text.split_at(text.find(' ').unwrap_or(text.len()));
        let indent = "  ".repeat(indent);
        self.text += &format!("{indent}{style}{word}{style:#}{rest}\n");
    }

    /// Ends a paragraph, if one has begun.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Lines in a column, with a label beside the first.
    pub fn labelled(
        &mut self,
        indent: usize,
        label: &str,
        lines: impl IntoIterator<Item = String>,
    ) {
        self.marked(
            indent,
            label,
            lines.into_iter().map(|line| format!("  {line}")),
        );
    }

    /// The same, for lines whose first two characters hang to the left of the column.
    pub fn marked(
        &mut self,
        indent: usize,
        mut label: &str,
        lines: impl IntoIterator<Item = String>,
    ) {
        for line in lines {
            self.line(indent, &format!("{label:<0$}{line}", LABEL_WIDTH - 2));
            label = "";
        }
    }

    /// Items with commas between, on as few lines as they fit. With none, it writes nothing.
    pub fn list(&mut self, indent: usize, label: &str, items: &[impl ToString]) {
        let last = items.len().saturating_sub(1);
        let pieces = items
            .iter()
            .enumerate()
            .map(|(index, item)| item.to_string() + if index < last { "," } else { "" });
        self.fill(indent, label, pieces);
    }

    /// A sentence, broken at spaces.
    pub fn prose(&mut self, indent: usize, label: &str, text: &str) {
        self.fill(indent, label, text.split(' ').map(str::to_owned));
    }

    /// The same, but never inside backticks, as what they hold may be for pasting.
    pub fn sentence(&mut self, indent: usize, label: &str, text: &str) {
        let mut is_code = false;
        let pieces = text.split(|c| {
            is_code ^= c == '`';
            c == ' ' && !is_code
        });
        self.fill(indent, label, pieces.map(str::to_owned));
    }

    fn fill(&mut self, indent: usize, label: &str, pieces: impl Iterator<Item = String>) {
        let room = WIDTH - LABEL_WIDTH - 2 * indent;
        let mut lines: Vec<String> = Vec::new();
        for piece in pieces {
            match lines.last_mut() {
                Some(last) if width(last) + width(&piece) < room => {
                    last.push(' ');
                    last.push_str(&piece);
                }
                _ => lines.push(piece),
            }
        }
        self.labelled(indent, label, lines);
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// Joins each pair, with the second parts lined up.
pub fn two_columns(rows: Vec<(String, String)>) -> Vec<String> {
    let widths = rows.iter().map(|(left, _)| width(left));
    let column = widths.filter(|&w| w <= WIDEST_COLUMN).max().unwrap_or(0);
    rows.into_iter()
        .map(|(left, right)| {
            let padding = " ".repeat(column.saturating_sub(width(&left)) + 2);
            left + &padding + &right
        })
        .collect()
}

/// Joins each row's cells in columns: the first flush left, and the others flush right.
pub fn grid(rows: &[Vec<String>]) -> Vec<String> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        let widths = cells.map(|cell| width(cell));
        widths.filter(|&w| w <= WIDEST_COLUMN).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..columns).map(widest).collect();
    let pad = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column].saturating_sub(width(cell)));
        match column {
            0 => format!("{cell}{padding}"),
            _ => format!("  {padding}{cell}"),
        }
    };
    let join = |row: &Vec<String>| row.iter().enumerate().map(pad).collect();
    rows.iter().map(join).collect()
}

/// CI runners obey a log line that starts with `::`, even after spaces, or that holds `##[`.
fn inert(line: &str) -> String {
    let line = line.replace("##[", "##\\[").replace("##vso[", "##vso\\[");
    match line.trim_start().starts_with("::") {
        true => line.replacen("::", "\\::", 1),
        false => line,
    }
}

fn width(text: &str) -> usize {
    printable(text).width()
}
