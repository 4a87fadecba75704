//! Copyable references into one [`Logic`](super::Logic).

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            pub(super) fn at(index: usize) -> Self {
                Self(index as u32)
            }

            pub(super) fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

handles! {
    /// A non-empty, uninterpreted set of individuals.
    Sort,
    /// Where no quantifier binds it, it is an unknown constant.
    Var,
    /// An individual.
    Term,
    /// An uninterpreted relation.
    Predicate,
    /// An uninterpreted total function.
    Function,
    /// A formula with parameters, built once and called many times.
    Definition,
}

/// A formula: a node, and in the lowest bit whether it is negated.
///
/// So negation is free, and each rule about `and` or `exists` serves `or` or `forall` too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Prop(u32);

impl Prop {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub(super) fn at(index: usize) -> Self {
        Self((index as u32) << 1)
    }

    pub(super) fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub(super) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub(super) fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub(super) fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    pub(super) fn positive(self) -> Self {
        Self(self.0 & !1)
    }
}
