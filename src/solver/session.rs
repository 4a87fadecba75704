//! A Z3 solver loaded with one request. The `z3` crate ignores Z3's error code, so this checks it.

use std::cell::Cell;
use std::ffi::{CStr, CString};
use std::ptr::null;

use z3::ast::{Ast, Bool};
use z3::{Context, Model, Params, SatResult, Solver, StatisticsValue};
use z3_sys::ErrorCode;

use super::request::{Setting, rlimit};
use super::supervisor::Control;
use super::{Request, Stop};

pub struct Session<'a> {
    solver: Solver,
    control: &'a Control,
    effort_left: Cell<u64>,
}

/// The request's named constants, resolved.
pub struct Terms {
    pub read: Vec<Bool>,
    pub minimise: Vec<Vec<Bool>>,
}

impl<'a> Session<'a> {
    pub fn open(request: &Request, control: &'a Control) -> Result<(Self, Terms), Stop> {
        let session = Session {
            solver: new_solver(request)?,
            control,
            effort_left: Cell::new(request.effort),
        };
        let terms = session.unless_stopped(session.load(request))?;
        Ok((session, terms))
    }

    fn load(&self, request: &Request) -> Result<Terms, Stop> {
        // Names go through the parser as extra asserts, so one that is undeclared or not a Bool
        // is an error, not a new constant that reads as false.
        let names = || request.read.iter().chain(request.minimise.iter().flatten());
        let mut text = request.script.clone();
        text.extend(names().flat_map(|name| ["\n(assert ", name, ")"]));
        let parsed = parse(text)?;
        let found = parsed.len().checked_sub(names().count());
        if found != Some(request.assertions) {
            return Err(Stop::Error(format!(
                "expected {} assertions, but the script has {}",
                request.assertions,
                found.unwrap_or(0)
            )));
        }
        let mut parsed = parsed.into_iter();
        let mut take = |count| parsed.by_ref().take(count).collect::<Vec<_>>();
        for assertion in take(request.assertions) {
            self.assert(&assertion)?;
        }
        Ok(Terms {
            read: take(request.read.len()),
            minimise: request
                .minimise
                .iter()
                .map(|group| take(group.len()))
                .collect(),
        })
    }

    pub fn assert(&self, fact: &Bool) -> Result<(), Stop> {
        self.solver.assert(fact);
        self.unless_stopped(last_error())
    }

    /// Runs `attempt` with `fact` asserted. After a failure the session is not to be used.
    pub fn supposing<T>(
        &self,
        fact: &Bool,
        attempt: impl FnOnce() -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        self.solver.push();
        self.unless_stopped(last_error())?;
        self.assert(fact)?;
        let outcome = attempt()?;
        self.solver.pop(1);
        self.unless_stopped(last_error())?;
        Ok(outcome)
    }

    /// A model of what is asserted and assumed, or `None` if there is none.
    pub fn check(&self, assumed: &[Bool]) -> Result<Option<Model>, Stop> {
        let missing = || Stop::Error("`sat` came without a model".to_owned());
        let model = || self.solver.get_model().ok_or_else(missing);
        self.is_possible(assumed)?.then(model).transpose()
    }

    /// Whether what is asserted and assumed has a model.
    pub fn is_possible(&self, assumed: &[Bool]) -> Result<bool, Stop> {
        if self.effort_left.get() == 0 {
            return Err(Stop::Effort);
        }
        let limit = rlimit(self.effort_left.get());
        let mut params = Params::new();
        params.set_u32("rlimit", limit);
        // Otherwise Z3 takes over SIGINT, and Ctrl-C ends only the current check.
        params.set_bool("ctrl_c", false);
        self.solver.set_params(&params);
        last_error()?;

        let before = self.resources();
        let result = self.solver.check_assumptions(assumed);
        let status = last_error();
        let spent = self.resources().saturating_sub(before);
        self.effort_left.update(|left| left.saturating_sub(spent));

        match (result, status) {
            (SatResult::Unknown, _) if spent >= u64::from(limit) => Err(Stop::Effort),
            (_, Err(stop)) => Err(stop),
            (SatResult::Unsat, _) => Ok(false),
            (SatResult::Sat, _) => Ok(true),
            (SatResult::Unknown, _) => {
                let reason = self.solver.get_reason_unknown().unwrap_or_default();
                Err(if blames_memory(&reason) {
                    Stop::Memory
                } else {
                    Stop::GaveUp(reason)
                })
            }
        }
    }

    /// Some assumptions that were enough for the latest check to have no model.
    pub fn core(&self) -> Vec<Bool> {
        self.solver.get_unsat_core()
    }

    /// Discards `outcome` if Z3 was interrupted, as it may then have left any step half done.
    pub fn unless_stopped<T>(&self, outcome: Result<T, Stop>) -> Result<T, Stop> {
        self.control.stop().map_or(outcome, Err)
    }

    /// The resources that the context has spent so far.
    pub fn resources(&self) -> u64 {
        match self.solver.get_statistics().value("rlimit count") {
            Some(StatisticsValue::UInt(count)) => count.into(),
            Some(StatisticsValue::Double(count)) => count as u64,
            None => 0,
        }
    }
}

fn new_solver(request: &Request) -> Result<Solver, Stop> {
    let mut params = Params::new();
    params.set_u32("random_seed", request.seed);
    for (key, setting) in request.tactic.settings() {
        match setting {
            Setting::Flag(flag) => params.set_bool(key, flag),
            Setting::Whole(number) => params.set_u32(key, number),
            Setting::Real(number) => params.set_f64(key, number),
        }
    }
    if let Some(logic) = request.tactic.logic() {
        let missing = || Stop::Error(format!("there is no solver for `{logic}`"));
        let solver = Solver::new_for_logic(logic).ok_or_else(missing)?;
        solver.set_params(&params);
        return last_error().map(|()| solver);
    }
    let smt = z3::Tactic::new("smt").with(&params);
    let prepend = |rest, name: &&str| z3::Tactic::new(name).and_then(&rest);
    Ok(request
        .tactic
        .preprocessing()
        .iter()
        .rfold(smt, prepend)
        .solver())
}

/// The asserted formulas of an SMT-LIB text, exactly as written.
fn parse(text: String) -> Result<Vec<Bool>, Stop> {
    let text =
        CString::new(text).map_err(|_| Stop::Error("the script has a NUL byte".to_owned()))?;
    let context = Context::thread_local();
    let raw = context.get_z3_context();
    // SAFETY: the context is live and this thread's, the null arrays have length zero, and the
    // vector is held until each formula has a reference of its own. Only Bools can be asserted.
    unsafe {
        let vector = z3_sys::Z3_parse_smtlib2_string(
            raw,
            text.as_ptr(),
            0,
            null(),
            null(),
            0,
            null(),
            null(),
        );
        last_error()?;
        let lost = || Stop::Error("the parser lost an assertion".to_owned());
        let vector = vector.ok_or_else(lost)?;
        z3_sys::Z3_ast_vector_inc_ref(raw, vector);
        let formulas = (0..z3_sys::Z3_ast_vector_size(raw, vector))
            .map(|index| z3_sys::Z3_ast_vector_get(raw, vector, index).ok_or_else(lost))
            .map(|ast| Ok(Bool::wrap(&context, ast?)))
            .collect();
        z3_sys::Z3_ast_vector_dec_ref(raw, vector);
        formulas
    }
}

/// The error of the latest call to Z3. The next call clears it.
fn last_error() -> Result<(), Stop> {
    let context = Context::thread_local();
    let raw = context.get_z3_context();
    // SAFETY: the context is live, and the message is copied before any other call to Z3.
    let message = unsafe {
        match z3_sys::Z3_get_error_code(raw) {
            ErrorCode::Ok => return Ok(()),
            ErrorCode::MemoutFail => return Err(Stop::Memory),
            code => CStr::from_ptr(z3_sys::Z3_get_error_msg(raw, code)).to_string_lossy(),
        }
    };
    // Later lines hold only errors that follow from the first.
    let first = message.lines().next().unwrap_or_default().to_owned();
    Err(if blames_memory(&first) {
        Stop::Memory
    } else {
        Stop::Error(first)
    })
}

fn blames_memory(message: &str) -> bool {
    ["out of memory", "max. memory exceeded", "memout"]
        .iter()
        .any(|words| message.contains(words))
}
