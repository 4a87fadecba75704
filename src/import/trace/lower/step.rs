//! A statement to be, with terms for its operands.

use crate::import::ruby::Sym;
use crate::import::trace::{EventKind, Site, Tally, Term};

pub struct Step {
    /// All must hold. Those of the loops round it are not repeated.
    pub guard: Vec<Term>,
    /// The events before this one have happened.
    pub position: u32,
    pub site: Site,
    pub kind: StepKind,
    /// What every run that gets past it has shown.
    pub facts: Vec<Term>,
}

pub enum StepKind {
    /// A write or a lock. A `delete` that a foreign key stops ends the action.
    Do(EventKind),
    /// A delete that the code outlives, should a foreign key stop it.
    TryDelete {
        rows: Term,
        is_expected: bool,
    },
    /// `is_void` if nothing has been committed, so that a run which stops here did nothing.
    Require {
        condition: Term,
        is_void: bool,
    },
    /// `goes_on` if the code may still write after it.
    Raise {
        name: Sym,
        goes_on: bool,
    },
    Loop {
        domain: Term,
        name: Sym,
    },
    /// The tally with this number, of the loop that ends at this position.
    Tally(usize, Tally),
    /// Ends the loop early.
    Leave,
    LoopEnd,
    Begin,
    /// Undoes the innermost transaction, and goes on after it.
    Rollback,
    End,
}

impl Step {
    /// Its operands, apart from its guard.
    pub fn operands(&self) -> Vec<Term> {
        let mut found = Vec::new();
        self.kind.mapped(&mut |term| {
            found.push(term);
            term
        });
        found
    }
}

impl StepKind {
    pub fn mapped(&self, map: &mut dyn FnMut(Term) -> Term) -> Self {
        match *self {
            Self::Do(ref event) => Self::Do(event.mapped(0, map)),
            Self::TryDelete { rows, is_expected } => Self::TryDelete {
                rows: map(rows),
                is_expected,
            },
            Self::Require { condition, is_void } => Self::Require {
                condition: map(condition),
                is_void,
            },
            Self::Raise { name, goes_on } => Self::Raise { name, goes_on },
            Self::Loop { domain, name } => Self::Loop {
                domain: map(domain),
                name,
            },
            Self::Tally(number, Tally { when, rows }) => Self::Tally(
                number,
                Tally {
                    when: map(when),
                    rows: rows.map(map),
                },
            ),
            Self::Leave => Self::Leave,
            Self::LoopEnd => Self::LoopEnd,
            Self::Begin => Self::Begin,
            Self::Rollback => Self::Rollback,
            Self::End => Self::End,
        }
    }
}
