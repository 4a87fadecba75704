//! Properties proved together, by one query with no quantifier.

use super::{Prover, Rules};
use crate::model::{Action, Property};
use crate::slicing::Outline;
use crate::solver::{Answer, Purpose, Request, Tactic};
use crate::symbolic::{self, LoopDeletes};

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
        let Some(query) = symbolic::query(outline, properties, deletes, self.limits.deadline)
        else {
            return properties.iter().map(|_| None).collect();
        };
        let groups = || query.cases.iter().flatten();
        let request = Request {
            read: groups().flatten().cloned().collect(),
            group_sizes: groups().map(Vec::len).collect(),
            ..Request::new(
                query.script,
                Purpose::Cases,
                Tactic::Cases { conflicts },
                self.limits,
            )
        };
        let answer = (!request.read.is_empty()).then(|| self.solver.solve(&request).answer);
        let mut may_hold = match answer {
            Some(Answer::Sat(values)) => values.into_iter(),
            _ => Vec::new().into_iter(),
        };
        let proofs = query.cases.iter().zip(properties).map(|(cases, property)| {
            let is_proved = cases.as_ref().is_some_and(|cases| {
                let own = may_hold.by_ref().take(cases.len());
                own.filter(|may_hold| !may_hold).count() == cases.len()
            });
            is_proved.then(|| Instantiated {
                action: outline.action,
                property: property.clone(),
                assumed: query.assumed.clone(),
            })
        });
        proofs.collect()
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
