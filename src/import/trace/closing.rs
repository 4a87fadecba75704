//! What can be said outside a loop about the terms inside it.

use super::term::{IN_FILTER, bit};
use super::{EventKind, Op, Read, Sort, Substitution, Tally, Term, Trace};

/// A loop whose body has been evaluated.
#[derive(Clone)]
pub struct Leaving {
    pub depth: u8,
    /// The moment before it.
    pub entry: Term,
    pub domain: Term,
    pub current: Term,
    /// The position of its last event. A loop that writes nothing has none, and is not in the trace.
    pub end: Option<u32>,
}

/// The weakest and the strongest that a condition can be, whatever is chosen in an iteration.
type Bounds = [Term; 2];

impl Trace {
    /// Whether some iteration met a condition.
    pub fn ever(&mut self, each: &Leaving, when: Term) -> Term {
        if when == Term::FALSE {
            return when;
        }
        if each.end.is_some() {
            return self.tally(each, Tally { when, rows: None }, Sort::Bool);
        }
        let (number, bounds) = self.test(each, when);
        let [surely, perhaps] = bounds.map(|bound| match self.op(each.domain) {
            Op::Turns => bound,
            _ => {
                let rows = self.filter(number, each.domain, bound);
                self.read(Read::Some, each.entry, &[rows])
            }
        });
        let chosen = if surely == perhaps {
            Term::FALSE
        } else {
            self.unknown(Sort::Bool)
        };
        let chosen = self.and(perhaps, chosen);
        self.or(surely, chosen)
    }

    /// The members in whose iteration a condition held.
    pub fn members_where(&mut self, each: &Leaving, when: Term) -> Term {
        match each.end {
            _ if when == Term::FALSE => return Term::EMPTY,
            _ if when == Term::TRUE => return each.domain,
            Some(_) => {
                let tally = Tally {
                    when,
                    rows: Some(each.current),
                };
                let entities = self.entities_of(each.domain).to_vec();
                let sort = match self.sort(each.domain) {
                    Sort::Rows { .. } => self.rows_sort(&entities, false),
                    other => other,
                };
                let gathered = self.tally(each, tally, sort);
                // A spec gathers into a set, which is single only by its form.
                return match self.is_single(each.domain) {
                    true => self.intersection(each.domain, gathered),
                    false => gathered,
                };
            }
            _ => {}
        }
        let (number, bounds) = self.test(each, when);
        let [surely, perhaps] = bounds.map(|bound| self.filter(number, each.domain, bound));
        if surely == perhaps {
            return surely;
        }
        let seed = self.unknown(Sort::Data);
        let chosen = self.read(Read::Subset, each.entry, &[perhaps, seed]);
        self.union(&[surely, chosen])
    }

    /// All the rows that a term stood for.
    pub fn gathered(&mut self, each: &Leaving, rows: Term) -> Term {
        let sort = match self.sort(rows) {
            Sort::Rows { types, .. } => Sort::Rows {
                types,
                is_single: false,
            },
            _ => Sort::Nothing,
        };
        self.tally(
            each,
            Tally {
                when: Term::TRUE,
                rows: Some(rows),
            },
            sort,
        )
    }

    fn tally(&mut self, each: &Leaving, tally: Tally, sort: Sort) -> Term {
        let Some(end) = each.end else {
            return self.any(sort);
        };
        let EventKind::LoopEnd { tallies, .. } = &mut self.events[end as usize].kind else {
            return self.any(sort);
        };
        let number = tallies
            .iter()
            .position(|it| *it == tally)
            .unwrap_or_else(|| {
                tallies.push(tally);
                tallies.len() - 1
            });
        let after = self.moment(end + 1);
        self.node(Op::Tally(number as u32), sort, &[after])
    }

    fn bounds(
        &mut self,
        depth: u8,
        term: Term,
        done: &mut rustc_hash::FxHashMap<Term, Bounds>,
    ) -> Bounds {
        if self.summary(term).choices & (bit(depth) | bit(IN_FILTER)) == 0 {
            return [term, term];
        }
        if term.is_negated() {
            let [surely, perhaps] = self.bounds(depth, !term, done);
            return [!perhaps, !surely];
        }
        if let Some(&known) = done.get(&term) {
            return known;
        }
        let bounds = match self.parts(term).map(<[Term]>::to_vec) {
            Some(parts) => {
                let each: Vec<_> = parts
                    .into_iter()
                    .map(|part| self.bounds(depth, part, done))
                    .collect();
                [0, 1].map(|side| self.all(&Vec::from_iter(each.iter().map(|it| it[side]))))
            }
            None => [Term::FALSE, Term::TRUE],
        };
        done.insert(term, bounds);
        bounds
    }

    /// A condition of a loop that writes nothing, as one on a filter's variable just before it.
    fn test(&mut self, each: &Leaving, when: Term) -> (u8, Bounds) {
        let number = self.summary(when).filters + 1;
        let variable = self.node(Op::Bound(number), self.sort(each.current), &[]);
        let test =
            Substitution::default().apply(self, when, &mut |trace, part| match trace.op(part) {
                _ if !trace.varies_in(part, each.depth) => Some(part),
                _ if part == each.current => Some(variable),
                Op::Moment { .. } => Some(each.entry),
                _ => None,
            });
        (
            number,
            self.bounds(each.depth, test, &mut Default::default()),
        )
    }
}
