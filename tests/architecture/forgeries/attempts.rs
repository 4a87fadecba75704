//! Ways to a verdict without its evidence, tried from inside the crate.
//!
//! Each line that ends in `//~ TEXT` must get an error with that text, and no other line may.

use crate::encode::{LoopInvariants, LoopModel, LoopModels, SearchPlan};
use crate::evidence::{
    Bounded, Conjecture, Cover, EmptyTypes, Evidence, Piecewise, Proof, ProofPlan, Prover,
    Recalled, Receipt, Replayed, Unaffected, Unsat, Violation,
};
use crate::findings::ShownBy;
use crate::interpreter::{Run, Start};
use crate::model::{Action, Model, StmtId};
use crate::solver::Answer;
use crate::verify::ActionContext;

fn make_evidence_from_nothing() {
    let _ = Unsat {}; //~ private fields
    let _ = Proof {}; //~ private fields
    let _ = Piecewise {}; //~ private fields
    let _ = Recalled {}; //~ private fields
    let _ = Receipt {}; //~ private fields
    let _ = Cover::granted; //~ is private
    let _ = Cover {}; //~ private fields
    let _ = Unaffected {}; //~ private fields
    let _ = Replayed::<Run> {}; //~ private fields
    let _ = Bounded(ShownBy::Proof); //~ private fields
    let _ = EmptyTypes(Default::default(), Default::default()); //~ private fields
    let _ = Proof::default(); //~ no function or associated item
    let _ = Cover::default(); //~ no function or associated item
}

fn take_any_unsat_for_a_proof(answer: Answer, part: Unsat) {
    let _ = Proof::new(&LoopInvariants::default(), &[answer]); //~ mismatched types
    let _ = Evidence::Proof(part); //~ mismatched types
}

fn prove_under_a_plan_that_loses_runs(
    context: &ActionContext,
    search: &SearchPlan,
    any: &LoopModels,
) {
    let goal = || crate::encode::Goal::Commits;
    context.decide(goal(), "", search, &|_, _| Some(())); //~ mismatched types
    context.decide(goal(), "", any, &|_, _| Some(())); //~ mismatched types
}

fn coexecute_without_a_cover(mut plan: ProofPlan, id: StmtId, one_check: Proof) {
    let _ = ProofPlan {}; //~ private fields
    plan.models.set(id, LoopModel::Coexecute); //~ is private
    plan.coexecute(&id); //~ mismatched types
    plan.coexecute(&one_check); //~ mismatched types
}

fn get_round_the_refusal_of_recursion(conjecture: Conjecture, prover: Prover) {
    let _ = Conjecture::stated; //~ is private
    let _ = conjecture.0; //~ is private
    let _ = Prover::unsatisfiable; //~ is private
}

fn report_a_run_that_was_not_replayed(model: &Model, action: &Action, found: Violation) {
    let _ = Evidence::Violation(Box::new(found)); //~ mismatched types
    let _ = Replayed::new(model, action, &Start::default(), found); //~ is private
}

fn change_a_replayed_run(mut replayed: Replayed<Violation>, other: Violation) {
    replayed.found = other; //~ is private
}
