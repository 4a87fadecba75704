//! The searches for warnings, and what the cache keeps of them.

use super::memory::{Memory, SavedWarning};
use super::vacuity::Vacuity;
use super::{ActionContext, Loops, hints, use_after_delete, vacuity};
use crate::cache::{Fingerprint, SavedStart};
use crate::explain;
use crate::findings::Warning;
use crate::model::statements;

#[derive(Clone, Copy, Hash)]
pub enum Lint {
    Hints,
    UseAfterDelete,
    Vacuity,
}

impl Lint {
    /// `None` if the budget ends first.
    pub fn run(
        self,
        context: &ActionContext,
        loops: &Loops,
        memory: Option<&Memory>,
    ) -> Option<Vec<Warning>> {
        let (model, action) = (context.spec.model, context.action);
        let (warnings, saved): (Vec<_>, Option<Vec<_>>) = match self {
            Self::Hints => {
                let warnings = hints::check(context, loops);
                let saved = warnings.is_empty().then(Vec::new);
                (warnings, saved)
            }
            Self::UseAfterDelete => {
                let all = statements(&action.body);
                let found = use_after_delete::check(context, loops, &all);
                let saved = found.iter().map(|(place, it)| {
                    let start = SavedStart::new(model, action, &it.start)?;
                    Some(SavedWarning::UseAfterDelete(*place, start))
                });
                let explained = (found.iter())
                    .map(|(place, it)| explain::use_after_delete(model, action, all[*place], it));
                (explained.collect(), saved.collect())
            }
            Self::Vacuity => {
                let found = vacuity::check_action(context, loops);
                let saved = found.iter().map(|it| match it {
                    Vacuity::Proved => SavedWarning::NeverCommits,
                    Vacuity::Possible => SavedWarning::PossiblyVacuous,
                });
                let warnings = Vec::from_iter(found.map(|it| it.warning(context)));
                (warnings, Some(saved.collect()))
            }
        };
        if context.spec.is_over_budget() {
            return None;
        }
        if let (Some(memory), Some(saved)) = (memory, saved) {
            memory
                .added()
                .lints
                .insert(self.key(context, memory), saved);
        }
        Some(warnings)
    }

    pub fn recall(self, context: &ActionContext, memory: &Memory) -> Option<Vec<Warning>> {
        let (model, action) = (context.spec.model, context.action);
        let saved = memory.known().lints.get(&self.key(context, memory))?;
        let warning = |saved: &SavedWarning| match saved {
            SavedWarning::NeverCommits => Some(Vacuity::Proved.warning(context)),
            SavedWarning::PossiblyVacuous => Some(Vacuity::Possible.warning(context)),
            SavedWarning::UseAfterDelete(place, start) => {
                let stmt = *statements(&action.body).get(*place)?;
                let found =
                    use_after_delete::replay(context, stmt, &start.resolve(model, action)?, None)?;
                Some(explain::use_after_delete(model, action, stmt, &found))
            }
        };
        saved.iter().map(warning).collect()
    }

    fn key(self, context: &ActionContext, memory: &Memory) -> Fingerprint {
        let all = statements(&context.action.body).into_iter();
        let allowed = Vec::from_iter(all.map(|stmt| stmt.allows_use_after_delete));
        Fingerprint::of(&(self, memory.limits, allowed))
    }
}
