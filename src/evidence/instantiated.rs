//! Properties proved together, by one query with no quantifier.

use super::{Prover, Rules};
use crate::model::{Action, Property};
use crate::slicing::Outline;
use crate::solver::{Answer, Purpose, Request, Tactic};
use crate::symbolic::{self, Case};

pub struct Instantiated<'a> {
    action: &'a Action,
    property: Property,
    assumed: Rules,
}

impl Prover<'_> {
    /// One answer for each property, which Z3 gives up on after so many conflicts.
    pub fn prove_together<'a>(
        &self,
        outline: &Outline<'a>,
        properties: &[Property],
        conflicts: u32,
    ) -> Vec<Option<Instantiated<'a>>> {
        let Some(query) = symbolic::query(outline, properties, self.limits.deadline) else {
            return properties.iter().map(|_| None).collect();
        };
        let flags = query.cases.iter().filter_map(|case| match case {
            Case::Flag(name) => Some(name.clone()),
            Case::Impossible | Case::Unsaid => None,
        });
        let request = Request {
            read: flags.collect(),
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
        let proofs = query.cases.iter().zip(properties).map(|(case, property)| {
            let is_proved = match case {
                Case::Impossible => true,
                Case::Flag(_) => may_hold.next() == Some(false),
                Case::Unsaid => false,
            };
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
