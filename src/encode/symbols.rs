//! The uninterpreted symbols: all that the solver is free to choose.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Encoder;
use super::reference::{Origin, Ref, args_of, origins_of};
use super::sets::Set;
use crate::logic::{Function, Predicate, Prop, Sort, Term};
use crate::model::{Relation, StmtId, VarId};

/// What a family of symbols stands for. It has one symbol for each tuple of origins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolFamily {
    /// A relation of the initial store, or a parameter.
    Initial(Relation),
    /// What a `list` parameter holds at each position.
    Element(VarId),
    /// A `pick` or a `maybe`. An iteration makes the same choices from every store.
    Choice(StmtId),
    /// The iteration that runs at one step of an unrolled loop.
    Turn(StmtId, u32),
    /// The iteration that leaves a loop, if one does.
    Last(StmtId),
    /// The iterations that run before that one.
    Done(StmtId),
    /// Whether a statement that raises several things at once raises this one of them.
    Raised(StmtId, usize),
    /// Whether a plan with switches does without one invariant of a loop.
    Disabled(StmtId, usize),
    /// Something arbitrary that no other part of the query shares.
    Fresh(u32),
}

type Key = (SymbolFamily, Vec<Origin>);

/// In a choice, so many origins have a flag each. The rest, as of a large enum, are numbered.
const FLAGGED_ORIGINS: usize = 16;

/// One truth value in such a number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Digit {
    /// Whether it has this many bits below its highest. The least that is true counts.
    Length(u32),
    Bit(u32),
}

/// Elias's code for a positive number, which doesn't depend on how large others may be.
fn gamma_code(number: usize) -> impl Iterator<Item = (Digit, bool)> {
    let length = number.ilog2();
    let lengths = (0..=length).map(move |each| (Digit::Length(each), each == length));
    lengths.chain((0..length).map(move |bit| (Digit::Bit(bit), number >> bit & 1 == 1)))
}

#[derive(Default)]
pub struct Symbols {
    sorts: RefCell<BTreeMap<Origin, Sort>>,
    predicates: RefCell<BTreeMap<(Key, Option<Digit>), Predicate>>,
    functions: RefCell<BTreeMap<(Key, Origin, usize), Function>>,
    /// For each choice of one member, the origins in the order in which they were first offered.
    offered: RefCell<BTreeMap<Key, IndexSet<Origin, FxBuildHasher>>>,
    fresh: Cell<u32>,
}

impl Encoder<'_> {
    pub(super) fn fresh_family(&self) -> SymbolFamily {
        let number = self.symbols.fresh.get();
        self.symbols.fresh.set(number + 1);
        SymbolFamily::Fresh(number)
    }

    pub(super) fn own_sort(&self, origin: &Origin) -> Sort {
        let mut sorts = self.symbols.sorts.borrow_mut();
        *sorts
            .entry(origin.clone())
            .or_insert_with(|| self.logic.sort(&self.origin_name(origin)))
    }

    /// How many members a search gives the sort.
    pub fn size_of(&self, sort: Sort) -> u32 {
        let sorts = self.symbols.sorts.borrow();
        let origin = sorts.iter().find(|(_, own)| **own == sort);
        let origin = origin.map(|(origin, _)| origin);
        self.search.map_or(1, |plan| plan.bounds.of(origin))
    }

    /// An arbitrary truth value that depends on `refs`.
    pub(super) fn flag(&self, family: SymbolFamily, refs: &[Ref]) -> Prop {
        self.predicate(((family, origins_of(refs)), None), &args_of(refs))
    }

    /// An arbitrary member of `origin` that depends on `context`.
    pub(super) fn witness(&self, family: SymbolFamily, context: &[Ref], origin: &Origin) -> Ref {
        let key = (family, origins_of(context));
        let inputs = args_of(context);
        let outputs = self.sorts(origin).into_iter().enumerate();
        let args = outputs.map(|(index, sort)| {
            let mut functions = self.symbols.functions.borrow_mut();
            let entry = functions.entry((key.clone(), origin.clone(), index));
            let function = entry.or_insert_with(|| {
                let name = self.family_name(family);
                self.logic.function(&name, &self.sorts_of(&inputs), sort)
            });
            self.logic.apply(*function, &inputs)
        });
        let (args, origin) = (args.collect(), origin.clone());
        Ref { origin, args }
    }

    /// An arbitrary set of at most one member, from any of `origins`.
    ///
    /// The first origin whose flag is set wins. Their order is kept between calls, so a choice
    /// means the same where more origins are on offer.
    pub(super) fn at_most_one(
        &self,
        family: SymbolFamily,
        context: &[Ref],
        origins: &[Origin],
    ) -> Set {
        self.part_of_choice(family, context, origins, None)
    }

    /// Whether that set holds `member`.
    pub(super) fn chooses(
        &self,
        family: SymbolFamily,
        context: &[Ref],
        origins: &[Origin],
        member: &Ref,
    ) -> Prop {
        let only = Some(&member.origin).filter(|_| origins.len() > FLAGGED_ORIGINS);
        self.contains(&self.part_of_choice(family, context, origins, only), member)
    }

    fn part_of_choice(
        &self,
        family: SymbolFamily,
        context: &[Ref],
        origins: &[Origin],
        only: Option<&Origin>,
    ) -> Set {
        let (logic, key, args) = (self.logic, (family, origins_of(context)), args_of(context));
        let (flagged, wanted) = {
            let mut offered = self.symbols.offered.borrow_mut();
            let order = offered.entry(key.clone()).or_default();
            let places = origins
                .iter()
                .map(|it| (order.insert_full(it.clone()).0, it));
            let places = places.filter(|(_, origin)| only.is_none_or(|only| only == *origin));
            let wanted: BTreeMap<usize, &Origin> = places.collect();
            let flagged = order.iter().take(FLAGGED_ORIGINS).cloned();
            (Vec::from_iter(flagged), wanted)
        };
        let mut chosen = Set::default();
        let mut none_earlier = Prop::TRUE;
        for (place, origin) in flagged.iter().enumerate() {
            let shape = [key.1.as_slice(), std::slice::from_ref(origin)].concat();
            let flag = self.predicate(((family, shape), None), &args);
            if wanted.contains_key(&place) {
                let guard = logic.and([none_earlier, flag]);
                chosen.add_one(guard, self.witness(family, context, origin));
            }
            none_earlier = logic.and([none_earlier, logic.not(flag)]);
        }
        let digit = |digit| self.predicate((key.clone(), Some(digit)), &args);
        for (place, origin) in wanted.range(FLAGGED_ORIGINS..) {
            if self.exhausted() {
                break;
            }
            let code = gamma_code(place - FLAGGED_ORIGINS + 1);
            let digits = code.map(|(which, is_set)| match is_set {
                true => digit(which),
                false => logic.not(digit(which)),
            });
            let guard = logic.and(digits.chain([none_earlier]));
            chosen.add_one(guard, self.witness(family, context, origin));
        }
        chosen
    }

    /// The origins that [`Self::at_most_one`] has been offered.
    pub(super) fn offered(&self, family: SymbolFamily, context: &[Ref]) -> Vec<Origin> {
        let offered = self.symbols.offered.borrow();
        let order = offered.get(&(family, origins_of(context)));
        order.into_iter().flatten().cloned().collect()
    }

    /// An arbitrary subset of `set` that depends on `context`.
    pub(super) fn any_subset(&self, family: SymbolFamily, context: &[Ref], set: &Set) -> Set {
        self.filter(set, |member| {
            self.flag(family, &[context, std::slice::from_ref(member)].concat())
        })
    }

    /// The predicates in use, of the families that `wanted` accepts.
    pub(super) fn predicates(
        &self,
        wanted: impl Fn(SymbolFamily) -> bool,
    ) -> Vec<(SymbolFamily, Predicate)> {
        let predicates = self.symbols.predicates.borrow();
        let all = predicates.iter().map(|(key, &symbol)| (key.0.0, symbol));
        all.filter(|&(family, _)| wanted(family)).collect()
    }

    pub(super) fn functions(&self, wanted: impl Fn(SymbolFamily) -> bool) -> Vec<Function> {
        let functions = self.symbols.functions.borrow();
        let matching = functions.iter().filter(|((key, ..), _)| wanted(key.0));
        matching.map(|(_, &symbol)| symbol).collect()
    }

    fn predicate(&self, key: (Key, Option<Digit>), args: &[Term]) -> Prop {
        let family = key.0.0;
        let mut predicates = self.symbols.predicates.borrow_mut();
        let predicate = predicates.entry(key).or_insert_with(|| {
            let name = format!("has_{}", self.family_name(family));
            self.logic.predicate(&name, &self.sorts_of(args))
        });
        self.logic.holds(*predicate, args)
    }

    fn sorts_of(&self, terms: &[Term]) -> Vec<Sort> {
        terms.iter().map(|&term| self.logic.sort_of(term)).collect()
    }

    fn family_name(&self, family: SymbolFamily) -> String {
        match family {
            SymbolFamily::Initial(relation) => self.relation_name(relation),
            SymbolFamily::Element(list) => format!("{}_at", self.action.variables[list].name),
            SymbolFamily::Choice(_) => "choice".into(),
            SymbolFamily::Turn(_, step) => format!("turn{step}"),
            SymbolFamily::Last(_) => "last".into(),
            SymbolFamily::Done(_) => "done".into(),
            SymbolFamily::Raised(..) => "raised".into(),
            SymbolFamily::Disabled(..) => "disabled".into(),
            SymbolFamily::Fresh(_) => "any".into(),
        }
    }

    pub(super) fn relation_name(&self, relation: Relation) -> String {
        match relation {
            Relation::Live(entity) => format!("live_{}", self.model.entities[entity].name),
            Relation::Field(field) => self.model.fields[field].name.clone(),
            Relation::Stale(field) => format!("stale_{}", self.model.fields[field].name),
            Relation::Var(var) => self.action.variables[var].name.clone(),
        }
    }

    fn origin_name(&self, origin: &Origin) -> String {
        match (origin, origin.entity()) {
            (Origin::Old(_), Some(entity)) => self.model.entities[entity].name.clone(),
            (_, Some(entity)) => format!("New{}", self.model.entities[entity].name),
            (Origin::Position(..), _) => "Position".into(),
            _ => "Value".into(),
        }
    }
}
