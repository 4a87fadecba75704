//! Recent answers about pairs of numbers. One that is forgotten is only worked out again.

use std::cell::Cell;

/// Few enough to stay in the processor's cache.
const BITS: u32 = 13;

type Entry<T> = Cell<Option<(u64, T)>>;

pub struct Memo<T>(Box<[Entry<T>]>);

impl<T: Copy> Default for Memo<T> {
    fn default() -> Self {
        Self(vec![Cell::new(None); 1 << BITS].into())
    }
}

impl<T: Copy> Memo<T> {
    #[inline]
    fn cell(&self, [a, b]: [u32; 2]) -> (u64, &Entry<T>) {
        let key = u64::from(a) << 32 | u64::from(b);
        let at = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BITS);
        (key, &self.0[at as usize])
    }

    #[inline]
    pub fn get(&self, pair: [u32; 2]) -> Option<T> {
        let (key, cell) = self.cell(pair);
        cell.get().filter(|it| it.0 == key).map(|it| it.1)
    }

    #[inline]
    pub fn set(&self, pair: [u32; 2], answer: T) -> T {
        let (key, cell) = self.cell(pair);
        cell.set(Some((key, answer)));
        answer
    }
}
