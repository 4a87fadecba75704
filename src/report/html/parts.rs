//! The small pieces that every section is made of.

use std::fmt::Display;

use maud::{Markup, Render, html};

use crate::findings::{Check, CheckVerdict, Location, Method, Tracking};
use crate::source::printable;

/// A user's words, with control characters spelt out as they are in a terminal.
pub struct Text<T>(pub T);

impl<T: Display> Render for Text<T> {
    fn render_to(&self, page: &mut String) {
        printable(&self.0.to_string()).render_to(page);
    }
}

/// A check's verdict, the most pressing first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Violated,
    Unknown,
    Proved,
    Unaffected,
}

impl Verdict {
    pub const ALL: [Self; 4] = [
        Self::Violated,
        Self::Unknown,
        Self::Proved,
        Self::Unaffected,
    ];

    pub fn of(check: &Check) -> Self {
        match check.verdict {
            CheckVerdict::Violated { .. } => Self::Violated,
            CheckVerdict::Unknown(_) => Self::Unknown,
            CheckVerdict::Proved if check.method == Method::Unaffected => Self::Unaffected,
            CheckVerdict::Proved => Self::Proved,
        }
    }

    pub fn is_finding(self) -> bool {
        self < Self::Proved
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Violated => "violated",
            Self::Unknown => "unknown",
            Self::Proved => "proved",
            Self::Unaffected => "unaffected",
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Violated => "✗",
            Self::Unknown => "?",
            Self::Proved => "✓",
            Self::Unaffected => "·",
        }
    }
}

/// Sorts what is new before what a baseline knows, and that before the proofs.
pub fn urgency(check: &Check) -> Urgency {
    let verdict = Verdict::of(check);
    let is_settled = check.tracking.known.is_some() || !verdict.is_finding();
    Urgency {
        is_settled,
        verdict,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Urgency {
    is_settled: bool,
    verdict: Verdict,
}

impl Urgency {
    pub fn is_finding(self) -> bool {
        self.verdict.is_finding()
    }
}

/// Where a finding stands to the baseline, if there is one.
pub fn standing(tracking: &Tracking, has_baseline: bool) -> Markup {
    html! {
        @if let Some(known) = &tracking.known {
            span.standing {
                "known" @if let Some(reason) = &known.reason { ": " (Text(reason.trim())) }
            }
        } @else if has_baseline {
            strong.standing { "new" }
        }
    }
}

pub fn code(text: impl Display) -> Markup {
    html! { code { (Text(text)) } }
}

/// A message, with what it has in backticks set as code.
pub fn prose(message: &str) -> Markup {
    let pieces: Vec<_> = message.split('`').collect();
    html! {
        @if pieces.len() % 2 == 0 { (Text(message)) } @else {
            @for (index, piece) in pieces.iter().enumerate() {
                @if index % 2 == 0 { (Text(piece)) } @else { (code(piece)) }
            }
        }
    }
}

pub fn fact(label: &str, content: Markup) -> Markup {
    html! { dt { (label) } dd { (content) } }
}

/// A fact that lists its items, or nothing if there are none.
pub fn listed(label: &str, items: &[impl Display]) -> Markup {
    html! {
        @if !items.is_empty() {
            (fact(label, html! {
                @for (index, item) in items.iter().enumerate() {
                    @if index > 0 { ", " }
                    (code(item))
                }
            }))
        }
    }
}

/// One finding or loop, which folds away to its heading.
pub struct Card<'a> {
    /// The stable id, so that a link to it outlives the run.
    pub id: &'a str,
    pub label: &'a str,
    /// The class that colours it.
    pub tone: &'a str,
    /// What the filter looks in.
    pub names: [&'a str; 2],
    pub heading: Markup,
    pub location: &'a Location,
    pub open: bool,
    pub body: Markup,
}

impl Render for Card<'_> {
    fn render(&self) -> Markup {
        html! {
            details.card.(self.tone) id=(self.id) open[self.open] data-names=(Text(self.names.join(" "))) {
                summary {
                    span.badge { (self.label) } " " (self.heading) " "
                    span.place { (Text(self.location)) }
                }
                (self.body)
            }
        }
    }
}
