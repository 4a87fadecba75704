//! What a run reports beside its events: above all, the code that it could not read.

use std::rc::Rc;

use super::recursion::Recursion;
use super::{DataKind, Eval, Machine};
use crate::import::document::Written;
use crate::import::ruby::{Line, Sym};
use crate::import::trace::{Site, Term};

#[derive(Clone, Debug)]
pub struct Note {
    pub guard: Term,
    pub site: Option<Site>,
    pub kind: NoteKind,
    /// In a summary, `None` stands for its caller's.
    pub label: Option<Label>,
}

/// Whose code a note is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    /// That of the way in alone.
    Own,
    /// That which many have from the class with this name.
    Shared(Sym),
}

#[derive(Clone, Debug, PartialEq)]
pub enum NoteKind {
    Gap(Gap),
    /// A write to this table, even if to columns that the spec leaves out.
    Write(Sym),
    /// A loop that writes, and whether all of it was read.
    Loop(bool),
    /// Some run has got past the filters.
    Arrival,
    /// A call that was not followed, as it is under way already.
    Cut(Recursion),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub what: Rc<str>,
    /// `None` if it may write anything.
    pub writes: Option<Rc<[Written]>>,
}

impl Note {
    pub fn gap(site: Option<Site>, what: &str) -> Self {
        Self {
            guard: Term::TRUE,
            site,
            label: None,
            kind: NoteKind::Gap(Gap {
                what: what.into(),
                writes: None,
            }),
        }
    }
}

impl Machine {
    pub fn note(&mut self, kind: NoteKind) {
        if let NoteKind::Gap(gap) = &kind {
            tracing::debug!(what = %gap.what, at = %self.whereabouts(), "gap");
        }
        match (&kind, self.site) {
            (NoteKind::Gap(gap), Some(site)) if self.is_booting => {
                self.boot_gap(site.line, gap.what.to_string())
            }
            _ => self.run.notes.push(Note {
                guard: self.guard(),
                site: self.site,
                kind,
                label: self.label,
            }),
        }
    }

    pub fn gap(&mut self, what: &str, writes: Option<Rc<[Written]>>) {
        self.note(NoteKind::Gap(Gap {
            what: what.into(),
            writes,
        }));
    }

    /// Reports a gap, and gives a result that may be anything.
    pub fn unread(&mut self, what: &str) -> Eval {
        self.gap(what, None);
        Ok(self.unknown(DataKind::Unknown))
    }

    /// Notes that the code at a line is running.
    pub(super) fn visit(&mut self, line: Line) {
        self.is_own_call = !self.sources[line.file].is_prelude;
        if self.is_own_call {
            let method = self
                .scope
                .context
                .method
                .as_ref()
                .map_or(self.slots.block, |method| method.0);
            self.site = Some(Site { line, method });
        }
    }

    pub fn labelling(&mut self, label: Label, body: impl FnOnce(&mut Self) -> Eval) -> Eval {
        let outer = (self.label.replace(label), self.endless.is_in_shared_filter);
        self.endless.is_in_shared_filter = label != Label::Own;
        let result = body(self);
        (self.label, self.endless.is_in_shared_filter) = outer;
        result
    }

    /// For the log: the application's line, and the methods that are under way.
    pub(super) fn whereabouts(&self) -> String {
        let lines = self
            .site
            .iter()
            .map(|it| it.line)
            .chain(self.calls.iter().rev().take(4).map(|it| it.key.0));
        lines
            .map(|line| self.sources.place(line).to_string())
            .collect::<Vec<_>>()
            .join(" < ")
    }
}
