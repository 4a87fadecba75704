//! Properties or covers proved together, by one query with no quantifier.

use std::iter;

use super::{Cover, Prover, Rules};
use crate::model::{Action, Property, StmtId};
use crate::slicing::Outline;
use crate::solver::{Answer, Purpose, Request, Tactic};
use crate::symbolic::{self, LoopDeletes, Query};

pub struct Instantiated<'a> {
    action: &'a Action,
    property: Property,
    assumed: Rules,
}

impl Prover<'_> {
    /// One answer for each property, which Z3 gives up on if one of its cases takes so many conflicts.
    pub fn prove_together<'a>(
        &self,
        outline: &Outline<'a>,
        properties: &[Property],
        deletes: LoopDeletes,
        conflicts: u32,
    ) -> Vec<Option<Instantiated<'a>>> {
        let query = symbolic::query(outline, properties, deletes, self.limits.deadline);
        let answers = self.refute(query, conflicts);
        Vec::from_iter(properties.iter().zip(answers).map(|(property, assumed)| {
            Some(Instantiated {
                action: outline.action,
                property: property.clone(),
                assumed: assumed?,
            })
        }))
    }

    /// Those of the loops in which no iteration can disturb another, from any store between two.
    pub fn cover_together<'a>(
        &self,
        outline: &Outline<'a>,
        loops: &[StmtId],
        conflicts: u32,
    ) -> Vec<Cover<'a>> {
        let query = symbolic::query_for_covers(outline, loops, self.limits.deadline);
        let answers = loops.iter().zip(self.refute(query, conflicts));
        Vec::from_iter(answers.filter_map(|(&id, assumed)| {
            Some(Cover::granted(outline.action, [id].into(), assumed?))
        }))
    }

    /// For each claim in turn, the rules that its proof assumes, if it has one. Past the last there is none.
    fn refute(&self, query: Option<Query>, conflicts: u32) -> impl Iterator<Item = Option<Rules>> {
        let mut proofs = Vec::new();
        if let Some(query) = query {
            let groups = || query.cases.iter().flatten();
            let tactic = Tactic::Cases { conflicts };
            let request = Request {
                read: groups().flatten().cloned().collect(),
                group_sizes: groups().map(Vec::len).collect(),
                ..Request::new(query.script, Purpose::Cases, tactic, self.limits)
            };
            let answer = (!request.read.is_empty()).then(|| self.solver.solve(&request).answer);
            let mut may_hold = match answer {
                Some(Answer::Sat(values)) => values.into_iter(),
                _ => Vec::new().into_iter(),
            };
            proofs.extend(query.cases.iter().map(|cases| {
                let is_proved = cases.as_ref().is_some_and(|cases| {
                    let own = may_hold.by_ref().take(cases.len());
                    own.filter(|may_hold| !may_hold).count() == cases.len()
                });
                is_proved.then(|| query.assumed.clone())
            }));
        }
        proofs.into_iter().chain(iter::repeat(None))
    }
}

impl<'a> Instantiated<'a> {
    pub(super) fn assumed(&self) -> &Rules {
        &self.assumed
    }

    pub(super) fn about(&self) -> (&'a Action, &Property) {
        (self.action, &self.property)
    }
}
