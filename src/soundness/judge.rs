//! Checks one spec, then looks in the interpreter for each run that the prover ruled out.

use super::padding;
use super::starts::starts;
use super::tally::{Effort, Verdict};
use super::{BRIEF_WORK, PROVER_WORK, within};
use crate::findings::{CheckVerdict, LoopVerdict, Method, SpecReport, WarningKind};
use crate::interpreter::{
    Atom, Budget, Fact, Object, ObjectId, Search, Start, find_broken_hint, find_commit,
    find_interference, find_violation, shrink, well_formed,
};
use crate::model::{
    Action, Failure, Formula, Model, Property, RuleKind, StmtId, StmtKind, statements,
};
use crate::verify::{self, Approach};

/// For one start and one verdict.
const BUDGET: Budget = Budget::steps(3_000);
/// After so many searches for one verdict are cut short, its remaining starts are left out: they
/// are larger still.
const PATIENCE: usize = 10;

#[derive(Default)]
pub struct Judgement {
    pub verdicts: Vec<Verdict>,
    /// Each wrong verdict, with the start that shows it.
    pub refutations: Vec<String>,
    pub effort: Effort,
}

/// What a verdict says that no run has.
enum RuledOut {
    Violation(Property),
    Interference(StmtId),
    BrokenHint(StmtId, Formula),
    Commit,
    /// There is nothing to start from.
    Start,
}

pub fn judge(model: &Model, seed: u64, approach: Approach) -> Judgement {
    let work = match approach {
        Approach::Auto => PROVER_WORK,
        _ => BRIEF_WORK,
    };
    let options = within(work).all(true).approach(approach);
    let mut padded = model.clone();
    if seed.is_multiple_of(2) {
        padded = padding::with_idle_guards(&padded);
    }
    if seed.is_multiple_of(3) {
        padded = padding::with_twins(&padded);
    }
    let mut judgement = Judgement::default();
    match verify::check(&padded, &options) {
        Ok(report) => {
            judgement.verdicts = verdicts(&report);
            for (_, action) in model.actions.iter() {
                judgement.refute(model, action, seed, &ruled_out(model, action, &report));
            }
        }
        Err(errors) => {
            let is_contradiction = errors.to_string().contains("no store to start from");
            assert!(is_contradiction, "{errors}");
            judgement.verdicts.push(Verdict::Contradictory);
            let (_, action) = model.actions.iter().next().expect("an action");
            let idle = Action::idle(action.span);
            let claim = ("the rules are contradictory".to_owned(), RuledOut::Start);
            judgement.refute(model, &idle, seed, &[claim]);
        }
    }
    judgement
}

impl Judgement {
    fn refute(&mut self, model: &Model, action: &Action, seed: u64, claims: &[(String, RuledOut)]) {
        if claims.is_empty() {
            return;
        }
        let starts = starts(model, action, seed);
        assert!(starts.iter().all(|start| well_formed(model, action, start)));
        let mut explored = 0;
        for (claim, ruled_out) in claims {
            let search = |start: &Start| ruled_out.search(model, action, start);
            let mut cut_short = 0;
            for (index, start) in starts.iter().enumerate() {
                explored = explored.max(index + 1);
                match search(start) {
                    Search::Absent => self.effort.exhausted += 1,
                    Search::GaveUp => cut_short += 1,
                    Search::Found(()) => {
                        let start = shrink(model, action, start.clone(), |s| search(s).is_found());
                        let start = describe(model, action, &start);
                        self.refutations.push(format!("wrong: {claim}\n{start}"));
                        break;
                    }
                }
                if cut_short == PATIENCE {
                    break;
                }
            }
            self.effort.cut_short += cut_short;
        }
        self.effort.starts += explored;
    }
}

impl RuledOut {
    fn search(&self, model: &Model, action: &Action, start: &Start) -> Search<()> {
        fn bare<T>(search: Search<T>) -> Search<()> {
            match search {
                Search::Found(_) => Search::Found(()),
                Search::Absent => Search::Absent,
                Search::GaveUp => Search::GaveUp,
            }
        }
        match self {
            Self::Violation(property) => {
                bare(find_violation(model, action, start, property, BUDGET))
            }
            Self::Interference(stmt) => {
                bare(find_interference(model, action, start, *stmt, BUDGET))
            }
            Self::BrokenHint(stmt, hint) => {
                bare(find_broken_hint(model, action, start, *stmt, hint, BUDGET))
            }
            Self::Commit => bare(find_commit(model, action, start, BUDGET)),
            Self::Start => Search::Found(()),
        }
    }
}

/// The report's claims about one action, each in words and as something to search for.
fn ruled_out(model: &Model, action: &Action, report: &SpecReport) -> Vec<(String, RuledOut)> {
    let mut claims = Vec::new();
    for property in properties(model, action) {
        let name = model.property_name(action, &property);
        let mut checks = report.checks.iter();
        let check = checks.find(|check| check.action == action.name && check.property == name);
        let is_owed = !matches!(property, Property::Avoids(_));
        assert!(check.is_some() || !is_owed, "no verdict for `{name}`");
        if let Some(check) = check.filter(|check| check.verdict == CheckVerdict::Proved) {
            let is_by_query = check.method != Method::Unaffected;
            assert!(
                !(is_by_query && action.recurses),
                "a recursion proves `{name}`"
            );
            let claim = format!("`{}` keeps `{name}`", action.name);
            claims.push((claim, RuledOut::Violation(property)));
        }
    }
    // A procedure's loop has one verdict, which speaks for each of its copies.
    for (stmt, each) in action.loops() {
        let mut loops = report.loops.iter();
        let found = loops.find(|found| found.action == action.name && found.name == each.name);
        if found.expect("a verdict for each loop").verdict == LoopVerdict::Coexecutable {
            let claim = format!("`{}` in `{}` is coexecutable", each.name, action.name);
            claims.push((claim, RuledOut::Interference(stmt.id)));
        }
        // Where nothing can be proved, no hint is looked at.
        for hint in each.hints.iter().filter(|_| !action.recurses) {
            let is_dropped = report.warnings.iter().any(|warning| {
                warning.kind == WarningKind::UnprovedHint
                    && warning.action.as_ref() == Some(&action.name)
                    && warning.location == model.sources.origin(hint.span)
            });
            if !is_dropped {
                let claim = format!("the hint `{}` in `{}` holds", hint.name, action.name);
                claims.push((claim, RuledOut::BrokenHint(stmt.id, hint.formula.clone())));
            }
        }
    }
    for warning in &report.warnings {
        if warning.kind == WarningKind::NeverCommits
            && warning.action.as_ref() == Some(&action.name)
        {
            claims.push((format!("`{}` never commits", action.name), RuledOut::Commit));
        }
    }
    claims
}

/// All that could have a verdict.
fn properties(model: &Model, action: &Action) -> Vec<Property> {
    let rules = model.rules.iter().map(|(id, rule)| match rule.kind {
        RuleKind::Invariant => Property::Invariant(id),
        RuleKind::Constraint => Property::Avoids(Failure::Constraint(id)),
    });
    let asserts = statements(&action.body).into_iter();
    let asserts = asserts.filter_map(|stmt| match &stmt.kind {
        StmtKind::Assert(claim) => Some(Failure::Assert(claim.name.clone())),
        _ => None,
    });
    let failures = asserts.chain(model.fields.ids().map(Failure::Restrict));
    let ensures = (0..action.ensures.len()).map(Property::Ensures);
    rules
        .chain(ensures)
        .chain(failures.map(Property::Avoids))
        .collect()
}

fn verdicts(report: &SpecReport) -> Vec<Verdict> {
    let checks = report
        .checks
        .iter()
        .map(|check| match (&check.verdict, check.method) {
            (CheckVerdict::Proved, Method::Unaffected) => Verdict::Unaffected,
            (CheckVerdict::Proved, Method::NoLoops) => Verdict::ProvedWithoutLoops,
            (CheckVerdict::Proved, Method::Induction) => Verdict::ProvedByInduction,
            (CheckVerdict::Proved, Method::Sequential) => Verdict::ProvedInSequence,
            (CheckVerdict::Proved, Method::Unrolling) => panic!("unrolling can't prove: {check:?}"),
            (CheckVerdict::Proved, _) => Verdict::ProvedByCoexecution,
            (CheckVerdict::Violated { .. }, _) => Verdict::Violated,
            (
                CheckVerdict::Unknown(_),
                Method::Unrolling | Method::Induction | Method::Sequential,
            ) => Verdict::UnknownInSequence,
            (CheckVerdict::Unknown(_), _) => Verdict::UnknownCheck,
        });
    let loops = report.loops.iter().map(|found| match found.verdict {
        LoopVerdict::Coexecutable => Verdict::Coexecutable,
        LoopVerdict::Interfering { .. } => Verdict::Interfering,
        LoopVerdict::Unknown(_) => Verdict::UnknownLoop,
    });
    let warnings = report
        .warnings
        .iter()
        .filter_map(|warning| match warning.kind {
            WarningKind::NeverCommits => Some(Verdict::NeverCommits),
            WarningKind::UnprovedHint => Some(Verdict::UnprovedHint),
            WarningKind::PossiblyVacuous => Some(Verdict::PossiblyVacuous),
            WarningKind::UseAfterDelete => None,
        });
    checks.chain(loops).chain(warnings).collect()
}

/// One line for each fact and argument.
fn describe(model: &Model, action: &Action, start: &Start) -> String {
    let row = |row: &Object| match row.id {
        ObjectId::Initial(number) => format!("{}#{number}", model.entities[row.entity].name),
        ObjectId::Created(_) => format!("{row:?}"),
    };
    let atom = |atom: &Atom| match atom {
        Atom::Object(object) => row(object),
        Atom::Value(number) => format!("value#{number}"),
        Atom::Enum(value) => model.enum_values[*value].clone(),
        Atom::True => "true".to_owned(),
    };
    let facts = start.store.iter().map(|fact| match fact {
        Fact::Live(object) => format!("  {}\n", row(object)),
        Fact::Field(field, owner, held) => {
            let field = &model.fields[*field].name;
            format!("  {}.{field} holds {}\n", row(owner), atom(held))
        }
        Fact::Stale(..) | Fact::Member(..) => format!("  {fact:?}\n"),
    });
    let arguments = action
        .params
        .iter()
        .zip(&start.arguments)
        .map(|(&param, members)| {
            let members: Vec<_> = members.iter().map(atom).collect();
            format!(
                "  {} = [{}]\n",
                action.variables[param].name,
                members.join(", ")
            )
        });
    format!("start:\n{}", facts.chain(arguments).collect::<String>())
}
