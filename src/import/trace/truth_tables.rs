//! Finds the atoms that a short condition mentions and doesn't depend on, by its truth table.
//!
//! Code that sets a thing unless it is set, and does so twice, leaves such conditions. Where one is
//! never true, the code behind it need not be followed.

use super::{Term, Trace};

/// A condition that has more than this counts as an atom.
pub const MOST_LITERALS: u16 = 60;
const MOST_ATOMS: usize = 10;

/// The atoms after the first six choose the word.
const IN_A_WORD: usize = 6;
const WORDS: usize = 1 << (MOST_ATOMS - IN_A_WORD);

/// A bit for each way in which the atoms can come out.
type Table = [u64; WORDS];

/// Where each of the first six atoms is true.
const COLUMNS: [u64; IN_A_WORD] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

fn column(atom: usize) -> Table {
    match atom.checked_sub(IN_A_WORD) {
        None => [COLUMNS[atom]; WORDS],
        Some(bit) => std::array::from_fn(|word| if word >> bit & 1 == 1 { !0 } else { 0 }),
    }
}

fn depends_on(table: &Table, atom: usize) -> bool {
    match atom.checked_sub(IN_A_WORD) {
        None => (table.iter()).any(|word| (word ^ word << (1 << atom)) & COLUMNS[atom] != 0),
        Some(bit) => (0..WORDS).any(|word| table[word] != table[word ^ 1 << bit]),
    }
}

impl Trace {
    /// The conjunction of some parts with fewer atoms, if it has any that make no difference.
    pub(super) fn without_idle_atoms(&mut self, parts: &[Term]) -> Option<Term> {
        let (mut mentioned, mut is_overlapping) = (0, false);
        for own in parts.iter().map(|&it| self.summary(it).atoms) {
            is_overlapping |= mentioned & own != 0;
            mentioned |= own;
        }
        if !is_overlapping || mentioned.count_ones() as usize > MOST_ATOMS {
            return None;
        }
        let mut atoms = Vec::with_capacity(MOST_ATOMS);
        let table = self.table_of_all(parts, &mut atoms)?;
        if table == [0; WORDS] {
            return Some(Term::FALSE);
        }
        let idle = (0..atoms.len()).filter(|&at| !depends_on(&table, at));
        let idle = Vec::from_iter(idle.map(|at| atoms[at]));
        (!idle.is_empty()).then(|| self.supposing(parts, &idle))
    }

    fn inner_parts(&self, term: Term) -> Option<&[Term]> {
        (self.parts(term.positive())).filter(|_| self.summary(term).literals > 1)
    }

    /// `None` if there are too many atoms.
    fn table_of_all(&self, parts: &[Term], atoms: &mut Vec<Term>) -> Option<Table> {
        let mut all = [!0; WORDS];
        for &part in parts {
            let own = match self.inner_parts(part) {
                Some(inner) => self.table_of_all(inner, atoms)?,
                None => {
                    let known = atoms.iter().position(|&it| it == part.positive());
                    let at = Some(known.unwrap_or(atoms.len())).filter(|&it| it < MOST_ATOMS)?;
                    atoms.extend(known.is_none().then_some(part.positive()));
                    column(at)
                }
            };
            let flip = if part.is_negated() { !0 } else { 0 };
            (0..WORDS).for_each(|word| all[word] &= own[word] ^ flip);
        }
        Some(all)
    }

    /// The conjunction where these atoms are true.
    fn supposing(&mut self, parts: &[Term], atoms: &[Term]) -> Term {
        let each = parts.iter().map(|&part| {
            let plain = match self.inner_parts(part).map(<[Term]>::to_vec) {
                Some(inner) => self.supposing(&inner, atoms),
                None if atoms.contains(&part.positive()) => Term::TRUE,
                None => part.positive(),
            };
            plain.negated_if(part.is_negated())
        });
        let each = Vec::from_iter(each);
        self.all(&each)
    }
}

#[cfg(test)]
pub mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use crate::import::trace::{Sort, Tables, Term, Trace};

    pub fn holds(trace: &Trace, term: Term, atoms: &[Term], row: usize) -> bool {
        let plain = match (term.positive(), trace.parts(term.positive())) {
            (Term::TRUE, _) => true,
            (_, Some(parts)) => parts.iter().all(|&it| holds(trace, it, atoms, row)),
            (atom, None) => row >> atoms.iter().position(|&it| it == atom).unwrap() & 1 == 1,
        };
        plain != term.is_negated()
    }

    #[test]
    fn a_condition_keeps_its_meaning_and_is_constant_if_its_table_is() {
        for seed in 0..40 {
            let (mut random, mut trace) =
                (Pcg64Mcg::seed_from_u64(seed), Trace::new(Tables::default()));
            let atoms = Vec::from_iter((0..3 + seed % 7).map(|_| trace.unknown(Sort::Bool)));
            let rows = 0..1 << atoms.len();
            let table = |trace: &Trace, term| {
                Vec::from_iter(rows.clone().map(|row| holds(trace, term, &atoms, row)))
            };
            let mut made = atoms.clone();
            for _ in 0..25 {
                let [a, b] = [(); 2]
                    .map(|()| made[random.random_range(0..made.len())].negated_if(random.random()));
                let both = trace.and(a, b);
                let pairs = table(&trace, a).into_iter().zip(table(&trace, b));
                let wanted = Vec::from_iter(pairs.map(|(a, b)| a && b));
                assert_eq!(table(&trace, both), wanted, "seed {seed}");
                assert_eq!(both == Term::FALSE, !wanted.contains(&true), "seed {seed}");
                made.push(both);
            }
        }
    }
}
