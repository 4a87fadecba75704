//! Single members of sets, and the symbols that they are made of.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::commutation::Choice;
use crate::logic::{Function, Predicate, Prop, Sort, Term};
use crate::model::{EntityId, EnumId, Kind, Model, Table};

/// Members of different classes differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Rows(Family),
    Value,
    Enum(EnumId),
    True,
}

/// The types that inheritance connects, by one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Family(EntityId);

/// It ticks wherever rows may be created.
pub type Clock = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Member {
    pub class: Class,
    /// `None` in a class of one.
    pub term: Option<Term>,
    /// It is no row that is created later.
    pub known_by: Clock,
    /// The type of the row that a `create` makes at that tick.
    pub created: Option<EntityId>,
}

/// One arbitrary choice, which has its own symbols.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Source(u32);

pub struct Symbols {
    families: Table<EntityId, Family>,
    /// The concrete ones.
    types: BTreeMap<Family, BTreeSet<EntityId>>,
    sorts: RefCell<FxHashMap<Class, Sort>>,
    predicates: RefCell<FxHashMap<(Source, Class), Predicate>>,
    functions: RefCell<FxHashMap<(Source, Class), Function>>,
    /// Whether a row is of one of some types, which are only a part of its family.
    type_tests: RefCell<BTreeMap<(Family, BTreeSet<EntityId>), Source>>,
    created: RefCell<Vec<Member>>,
    sources: Cell<u32>,
    clock: Cell<Clock>,
}

impl Symbols {
    pub fn new(model: &Model) -> Self {
        let mut families = Table::default();
        for id in model.entities.ids() {
            families.push(Family(id));
        }
        for (id, entity) in model.entities.iter() {
            let joined = BTreeSet::from_iter(entity.concrete.iter().map(|&it| families[it]));
            let own = families[id];
            if joined.iter().any(|&family| family != own) {
                for other in model.entities.ids() {
                    if joined.contains(&families[other]) {
                        families[other] = own;
                    }
                }
            }
        }
        let mut types = BTreeMap::<_, BTreeSet<_>>::new();
        for (id, entity) in model.entities.iter() {
            (types.entry(families[id]).or_default()).extend(&entity.concrete);
        }
        Self {
            families,
            types,
            sorts: RefCell::default(),
            predicates: RefCell::default(),
            functions: RefCell::default(),
            type_tests: RefCell::default(),
            created: RefCell::default(),
            sources: Cell::new(0),
            clock: Cell::new(0),
        }
    }
}

impl Class {
    pub fn only_member(self) -> Option<Member> {
        matches!(self, Self::Enum(_) | Self::True).then_some(Member {
            class: self,
            term: None,
            known_by: 0,
            created: None,
        })
    }

    pub fn family(self) -> Option<Family> {
        match self {
            Self::Rows(family) => Some(family),
            Self::Value | Self::Enum(_) | Self::True => None,
        }
    }
}

impl Member {
    /// The same one, as a term that happens to equal it stands for it.
    pub fn unrecognised(self) -> Self {
        Self {
            known_by: Clock::MAX,
            created: None,
            ..self
        }
    }

    pub fn is_created_after(self, tick: Clock) -> bool {
        self.created.is_some() && self.known_by > tick
    }
}

impl Evaluator<'_> {
    pub(super) fn family(&self, entity: EntityId) -> Family {
        self.symbols.families[entity]
    }

    pub(super) fn families(&self, types: &BTreeSet<EntityId>) -> BTreeSet<Family> {
        types.iter().map(|&entity| self.family(entity)).collect()
    }

    pub(super) fn types_of(&self, family: Family) -> impl Iterator<Item = EntityId> {
        (self.symbols.types.get(&family).into_iter().flatten()).copied()
    }

    pub(super) fn classes(&self, kind: &Kind) -> Vec<Class> {
        match kind {
            Kind::Objects(types) => self.families(types).into_iter().map(Class::Rows).collect(),
            Kind::Value => vec![Class::Value],
            Kind::Enum(values) => values.iter().copied().map(Class::Enum).collect(),
            Kind::Bool => vec![Class::True],
            Kind::Nothing => Vec::new(),
        }
    }

    pub(super) fn now(&self) -> Clock {
        self.symbols.clock.get()
    }

    pub(super) fn tick(&self) -> Clock {
        self.symbols.clock.update(|tick| tick + 1);
        self.now()
    }

    pub(super) fn source(&self) -> Source {
        self.symbols.sources.update(|count| count + 1);
        Source(self.symbols.sources.get())
    }

    /// An arbitrary truth that depends on `given` alone. `class` only tells a source's flags apart.
    pub(super) fn flag(&self, source: Source, class: Class, given: &[Member]) -> Prop {
        let (terms, logic) = (terms(given), &self.logic);
        let mut known = self.symbols.predicates.borrow_mut();
        let declare = || logic.predicate("is", &self.sorts_of(&terms));
        logic.holds(
            *known.entry((source, class)).or_insert_with(declare),
            &terms,
        )
    }

    pub(super) fn fresh_flag(&self) -> Prop {
        self.logic.holds(self.logic.predicate("is", &[]), &[])
    }

    /// An arbitrary member that depends on `given` alone.
    pub(super) fn any(
        &self,
        source: Source,
        class: Class,
        given: &[Member],
        known_by: Clock,
    ) -> Member {
        class.only_member().unwrap_or_else(|| {
            let (terms, logic) = (terms(given), &self.logic);
            let mut sorts = self.symbols.sorts.borrow_mut();
            let sort = *sorts.entry(class).or_insert_with(|| logic.sort("Class"));
            let mut known = self.symbols.functions.borrow_mut();
            let declare = || logic.function("the", &self.sorts_of(&terms), sort);
            let function = *known.entry((source, class)).or_insert_with(declare);
            Member {
                class,
                term: Some(logic.apply(function, &terms)),
                known_by,
                created: None,
            }
        })
    }

    /// One that nothing shares, with a new row if a type is given.
    pub(super) fn choice(&self, created: Option<EntityId>) -> Choice {
        Choice {
            created: created.map(|entity| self.new_row(entity)),
            source: self.source(),
            known_by: self.now(),
        }
    }

    fn new_row(&self, entity: EntityId) -> Member {
        let class = Class::Rows(self.family(entity));
        let row = Member {
            created: Some(entity),
            ..self.any(self.source(), class, &[], self.tick())
        };
        self.symbols.created.borrow_mut().push(row);
        row
    }

    pub(super) fn same(&self, a: Member, b: Member) -> Prop {
        match a.class != b.class || a.is_created_after(b.known_by) || b.is_created_after(a.known_by)
        {
            true => Prop::FALSE,
            false => self.equation(a, b),
        }
    }

    pub(super) fn has_type(&self, row: Member, types: &BTreeSet<EntityId>) -> Prop {
        let Some(family) = row.class.family() else {
            return Prop::FALSE;
        };
        let (inside, outside): (BTreeSet<_>, BTreeSet<_>) = match row.created {
            Some(entity) => [entity].into_iter().partition(|it| types.contains(it)),
            None => self.types_of(family).partition(|it| types.contains(it)),
        };
        if inside.is_empty() || outside.is_empty() {
            return if inside.is_empty() {
                Prop::FALSE
            } else {
                Prop::TRUE
            };
        }
        let mut tests = self.symbols.type_tests.borrow_mut();
        let source = *tests
            .entry((family, inside))
            .or_insert_with(|| self.source());
        self.flag(source, row.class, &[row])
    }

    /// Tells the solver what is otherwise read off the members, for the terms that may equal them.
    pub(super) fn tell_new_rows_apart(&self) {
        let (created, logic) = (self.symbols.created.borrow(), &self.logic);
        for (rank, &row) in created.iter().enumerate() {
            self.lemma(logic.not(self.initially_flagged_live(row)));
            for &other in created[..rank].iter().filter(|it| it.class == row.class) {
                self.lemma(logic.not(self.equation(row, other)));
            }
            for ((family, types), &source) in self.symbols.type_tests.borrow().iter() {
                if row.class == Class::Rows(*family) {
                    let flag = self.flag(source, row.class, &[row]);
                    self.lemma(logic.iff(flag, self.has_type(row, types)));
                }
            }
        }
    }

    fn equation(&self, a: Member, b: Member) -> Prop {
        (a.term.zip(b.term)).map_or(Prop::TRUE, |(a, b)| self.logic.eq(a, b))
    }

    fn sorts_of(&self, terms: &[Term]) -> Vec<Sort> {
        terms.iter().map(|&term| self.logic.sort_of(term)).collect()
    }
}

fn terms(members: &[Member]) -> Vec<Term> {
    members.iter().filter_map(|member| member.term).collect()
}
