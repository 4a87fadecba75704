//! The generator's own account of types.

pub const ENUM_VALUES: [&str; 3] = ["draft", "live", "closed"];

/// A set of concrete types or of enum values, one bit each.
pub type Mask = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Objects(Mask),
    Enum(Mask),
    Value,
    Bool,
}

impl Kind {
    pub fn objects(self) -> Mask {
        match self {
            Self::Objects(mask) => mask,
            _ => 0,
        }
    }

    /// What both kinds can hold, if anything.
    pub fn meet(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Objects(a), Self::Objects(b)) => (a & b != 0).then_some(Self::Objects(a & b)),
            (Self::Enum(a), Self::Enum(b)) => (a & b != 0).then_some(Self::Enum(a & b)),
            _ => (self == other).then_some(self),
        }
    }

    /// What either can hold. Both must be objects, or enums, or equal.
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Objects(a), Self::Objects(b)) => Self::Objects(a | b),
            (Self::Enum(a), Self::Enum(b)) => Self::Enum(a | b),
            _ => self,
        }
    }

    pub fn fits(self, place: Self) -> bool {
        self.meet(place) == Some(self)
    }
}

/// The text of an expression that needs no more parentheses, with its type.
#[derive(Clone, Debug)]
pub struct Term {
    pub text: String,
    pub kind: Kind,
    /// Whether it holds at most one by its form.
    pub single: bool,
}

impl Term {
    pub fn new(text: impl Into<String>, kind: Kind, single: bool) -> Self {
        let text = text.into();
        Self { text, kind, single }
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub term: Term,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    ActionParam,
    ListParam,
    ProcedureParam,
    Let,
    /// Bound by `pick` or `as`.
    Chosen,
    Loop,
    /// Bound by `forall`, `exists` or `filter`.
    Bound,
}

impl Role {
    pub fn stem(self) -> &'static str {
        match self {
            Self::ActionParam | Self::ProcedureParam => "arg",
            Self::ListParam => "items",
            Self::Let => "var",
            Self::Chosen => "row",
            Self::Loop => "i",
            Self::Bound => "x",
        }
    }

    pub fn is_readable_in_old(self) -> bool {
        matches!(self, Self::ActionParam | Self::ListParam | Self::Bound)
    }
}

/// What a place asks of a set.
#[derive(Clone, Copy, Debug)]
pub enum Want {
    AnySet,
    Objects,
    /// One that can have a member in common with this kind.
    Comparable(Kind),
    /// One that can be stored in a place of this kind.
    Fitting {
        kind: Kind,
        single: bool,
    },
}

impl Want {
    pub fn accepts(self, term: &Term) -> bool {
        match self {
            Self::AnySet => term.kind != Kind::Bool,
            Self::Objects => term.kind.objects() != 0,
            Self::Comparable(kind) => term.kind.meet(kind).is_some(),
            Self::Fitting { kind, single } => term.kind.fits(kind) && (term.single || !single),
        }
    }
}
