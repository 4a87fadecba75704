//! What there is to do for one action's loops, and what has come of it.

use std::sync::OnceLock;
use std::time::Duration;

use crate::findings::{LoopReport, Scope, Undecided};
use crate::slicing::Outline;
use crate::verify::memory::Memory;
use crate::verify::{ActionContext, Loops};

pub struct LoopWork<'a> {
    /// A long action's covers are costly, and its checks seldom need them. So they get more than
    /// the cheap attempts only for a check that is still open, and then one time limit for all.
    is_spared: bool,
    /// What the cheap attempts make of them.
    first: OnceLock<Loops<'a>>,
    /// Only where those leave one open.
    last: OnceLock<Option<Loops<'a>>>,
}

impl<'a> LoopWork<'a> {
    pub fn new(context: &ActionContext, scope: Scope) -> Self {
        Self {
            is_spared: scope == Scope::Check && context.is_long() && context.spec.options.shortcuts,
            first: OnceLock::new(),
            last: OnceLock::new(),
        }
    }

    pub fn begin<'o>(
        &self,
        context: &ActionContext<'a>,
        memory: Option<&Memory>,
        outline: impl FnOnce() -> &'o Outline<'a>,
    ) where
        'a: 'o,
    {
        let attempt = || {
            let loops = context.try_loops(outline());
            remember(context, memory, &loops);
            loops
        };
        let recalled = memory.and_then(|it| context.recall_loops(it));
        self.first.get_or_init(|| recalled.unwrap_or_else(attempt));
    }

    pub fn first(&self) -> Option<&Loops<'a>> {
        self.first.get()
    }

    /// Whether the report waits for [`Self::finish`].
    pub fn is_open(&self) -> bool {
        self.known().is_none() && !self.is_spared
    }

    /// `None` if the budget ends first.
    pub fn finish(
        &self,
        context: &ActionContext<'a>,
        memory: Option<&Memory>,
    ) -> Option<&Loops<'a>> {
        let first = self.first()?;
        if first.is_settled() {
            return Some(first);
        }
        let finish = || {
            let end = (self.is_spared).then(|| context.spec.deadline(Duration::ZERO));
            let loops = context.finish_loops(first, end);
            remember(context, memory, &loops);
            Some(loops).filter(|_| !context.spec.is_over_budget())
        };
        self.last.get_or_init(finish).as_ref()
    }

    /// For a search for warnings, which is worth no costly cover.
    pub fn for_a_lint(
        &self,
        context: &ActionContext<'a>,
        memory: Option<&Memory>,
    ) -> Option<&Loops<'a>> {
        match self.is_spared {
            true => self.first(),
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
