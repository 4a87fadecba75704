//! From evidence to the verdicts that a report has.

use std::ptr;

use super::{
    Bounded, Cover, Instantiated, Interference, Piecewise, Proof, Recalled, Replayed, Unaffected,
    Violation,
};
use crate::encode::Goal;
use crate::explain;
use crate::findings::{
    BoundaryVerdict, CheckVerdict, ClientVerdict, LoopVerdict, Spread, Undecided,
};
use crate::interpreter::Run;
use crate::model::{Action, Property, StmtId};

/// What is known of one property of one action.
pub enum Evidence<'a> {
    Unaffected(Unaffected<'a>),
    Piecewise(Piecewise<'a>),
    Instantiated(Instantiated<'a>),
    Proof(Proof<'a>),
    Recalled(Recalled<'a>),
    Violation(Box<Replayed<'a, Violation>>),
    Nothing(Undecided),
}

impl Evidence<'_> {
    pub(super) fn proves(&self, action: &Action, property: &Property) -> bool {
        let (of, about) = match self {
            Self::Unaffected(spared) => spared.about(),
            Self::Piecewise(proof) => proof.about(),
            Self::Instantiated(proof) => proof.about(),
            Self::Recalled(proof) => proof.about(),
            Self::Proof(proof) => match proof.goal() {
                Goal::Violates(about) => (proof.statement().action, about),
                _ => return false,
            },
            Self::Violation(_) | Self::Nothing(_) => return false,
        };
        ptr::eq(of, action) && about == property
    }

    pub fn verdict(self, action: &Action, property: &Property) -> CheckVerdict {
        let is_ours = |(of, about): (&Action, &Property)| ptr::eq(of, action) && about == property;
        match self {
            _ if self.proves(action, property) => CheckVerdict::Proved,
            Self::Violation(found) if is_ours((found.about().1, &found.property)) => {
                let run = explain::counterexample(found.about().0, action, property, &found.run);
                let counterexample = Box::new(run);
                CheckVerdict::Violated { counterexample }
            }
            Self::Nothing(why) => CheckVerdict::Unknown(why),
            _ => CheckVerdict::Unknown(Undecided::of_a_bug()),
        }
    }
}

impl Cover<'_> {
    pub fn verdicts(&self) -> impl Iterator<Item = (StmtId, LoopVerdict)> {
        (self.loops().iter()).map(|&id| (id, LoopVerdict::Coexecutable))
    }
}

impl Replayed<'_, Interference> {
    pub fn verdict(&self) -> (StmtId, LoopVerdict) {
        let (model, action) = self.about();
        let witness = Box::new(explain::witness(model, action, self.of_loop, &self.witness));
        (self.of_loop, LoopVerdict::Interfering { witness })
    }
}

impl Bounded {
    pub fn verdict(&self) -> BoundaryVerdict {
        let shown_by = self.shown_by();
        BoundaryVerdict::Bounded { shown_by }
    }
}

/// For a run of each version that `evidence` describes.
pub fn spreads(_: [&Replayed<Run>; 2], reaches: Vec<String>, evidence: Spread) -> BoundaryVerdict {
    BoundaryVerdict::Spreads { reaches, evidence }
}

/// For each version's run of a client's last call.
pub fn client_spreads(_: [&Replayed<Run>; 2]) -> ClientVerdict {
    ClientVerdict::Spreads
}
