//! What there is to do for one action's loops, and what has come of it.

use std::cell::LazyCell;
use std::sync::OnceLock;

use crate::findings::{LoopReport, Scope, Undecided};
use crate::model::Property;
use crate::slicing::Outline;
use crate::verify::memory::Memory;
use crate::verify::{ActionContext, Loops};

pub struct LoopWork<'a> {
    /// Checks seldom need the covers that are costly. So those get more than the cheapest attempts
    /// only for a check that is still open, and then half of its time for all.
    is_spared: bool,
    /// Whether even those cheap attempts are kept short, and to the loops that the checks read from.
    is_choosy: bool,
    /// What the cheap attempts make of them.
    first: OnceLock<Loops<'a>>,
    /// Only where those leave one open.
    last: OnceLock<Option<Loops<'a>>>,
}

impl<'a> LoopWork<'a> {
    pub fn new(context: &ActionContext, scope: Scope) -> Self {
        let is_choosy = scope == Scope::Check && context.has_costly_covers();
        Self {
            is_spared: is_choosy || scope == Scope::Check && context.has_loose_loops(),
            is_choosy,
            first: OnceLock::new(),
            last: OnceLock::new(),
        }
    }

    /// For the sake of these checks.
    pub fn begin<'o>(
        &self,
        context: &ActionContext<'a>,
        memory: Option<&Memory>,
        open: &[Property],
        outline: impl FnOnce() -> &'o Outline<'a>,
    ) -> &Loops<'a>
    where
        'a: 'o,
    {
        let attempt = || {
            let outline = outline();
            let wanted = || open.iter().flat_map(|it| outline.inputs(it)).collect();
            let end = self.is_choosy.then(|| context.spec.early_deadline());
            let loops = context.try_loops(outline, self.is_choosy.then(wanted).as_ref(), end);
            remember(context, memory, &loops);
            loops
        };
        let recalled = || memory.and_then(|it| context.recall_loops(it));
        self.first.get_or_init(|| match context.loops.is_empty() {
            true => Loops::new(context),
            false => recalled().unwrap_or_else(attempt),
        })
    }

    pub fn is_spared(&self) -> bool {
        self.is_spared
    }

    pub fn first(&self) -> Option<&Loops<'a>> {
        self.first.get()
    }

    /// Whether the report waits for [`Self::for_a_report`].
    pub fn is_open(&self) -> bool {
        self.first().is_none() || self.known().is_none() && !self.is_spared
    }

    /// `None` if the budget ends first.
    pub fn finish(
        &self,
        context: &ActionContext<'a>,
        memory: Option<&Memory>,
    ) -> Option<&Loops<'a>> {
        let outline = LazyCell::new(|| context.outline());
        let first = self.begin(context, memory, &[], || &*outline);
        if first.is_settled() {
            return Some(first);
        }
        let finish = || {
            let end =
                (self.is_spared).then(|| context.spec.deadline(context.spec.options.timeout / 2));
            let loops = context.finish_loops(first, end);
            remember(context, memory, &loops);
            Some(loops).filter(|_| !context.spec.is_over_budget())
        };
        self.last.get_or_init(finish).as_ref()
    }

    /// For the loops' own verdicts and the search for warnings, which are worth no costly cover.
    pub fn for_a_report(
        &self,
        context: &ActionContext<'a>,
        memory: Option<&Memory>,
    ) -> Option<&Loops<'a>> {
        let outline = LazyCell::new(|| context.outline());
        match self.is_spared {
            true => Some(self.begin(context, memory, &[], || &*outline)),
            false => self.finish(context, memory),
        }
    }

    fn known(&self) -> Option<&Loops<'a>> {
        let first = self.first().filter(|loops| loops.is_settled());
        first.or_else(|| self.last.get()?.as_ref())
    }

    /// Those that are not yet decided are unknown, for this reason.
    pub fn reports(&self, context: &ActionContext<'a>, why: &Undecided) -> Vec<LoopReport> {
        let best = self.known().or(self.first());
        match best {
            Some(loops) if loops.is_settled() => loops.reports(context),
            Some(_) if self.is_spared => {
                Loops::left_open(context, best, &Undecided::of_a_spared_loop()).reports(context)
            }
            _ => Loops::left_open(context, best, why).reports(context),
        }
    }
}

/// What is left open after the budget has ended was not tried in full.
fn remember(context: &ActionContext, memory: Option<&Memory>, loops: &Loops) {
    if let Some(memory) = memory.filter(|_| !context.spec.is_over_budget()) {
        context.remember_loops(memory, loops);
    }
}
