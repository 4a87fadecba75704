//! What a term can be made by.

use super::data::Question;
use super::tables::Effect;
use super::term::Fields;
use crate::import::ruby::Sym;
use crate::model::{Comparison, EntityId, EnumId, FieldId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    True,
    Empty,
    And,
    Ite,
    /// Anything of its sort, chosen anew in each iteration of so many loops.
    Unknown {
        id: u32,
        depth: u8,
    },
    /// Anything of its sort, but the same wherever its arguments are.
    Arbitrary,
    /// What the caller of a summarised method supplies.
    Input(u32),
    /// In the pattern for a collection's elements: anything, for each element anew.
    Hole(u32),
    /// There: the element's own row.
    Element,
    /// There: some moment since its argument.
    Since,
    /// After so many events, inside so many loops.
    Moment {
        index: u32,
        depth: u8,
    },
    /// Some moment between two.
    During,
    /// The member of a loop, given the moment at which its body begins.
    Current,
    /// The row of the insert that ends at a moment.
    Created,
    /// Whether a foreign key stopped the delete that ends at a moment.
    Blocked,
    /// One of the tallies of the loop that ends at a moment.
    Tally(u32),
    /// The domain of a loop that runs any number of times.
    Turns,
    /// Its first argument is the moment.
    Read(Read),
    /// Whether something had this effect between two moments, other than on a loop's own member.
    Changed(Effect),
    /// The rows whose key has outlived a row, given the moment, that row, and perhaps when it was read.
    Orphans(FieldId),
    Bound(u8),
    Filter(u8),
    Union,
    Intersection,
    Difference,
    /// The members of this type.
    Only(EntityId),
    Member(EnumId),
    /// Whether two values, or two enum members, are the same.
    Same,
    /// Whether a value or an enum member is there.
    Filled,
    /// What the request has at a path.
    Param(Sym),
    Literal(Sym),
    /// The id of a row, which may be gone or never have been.
    Key,
    /// What a `value` field held, which is not blank.
    Stored,
    /// The number of rows in a set at a moment.
    Size,
    /// A number above zero.
    Positive,
    /// The whole number that data begins with.
    Number,
    /// Strings, one after the other.
    Joined,
    /// What a method that keeps blanks blank, and others not, makes of a string.
    Tidied(Sym),
    Ask(Question),
    AsValue,
    /// The row that has an id, given the moment and the id.
    AsRow(EntityId),
    /// The row that the action is given.
    Given,
    /// The row that a parameter names when the action begins.
    Named(EntityId),
}

impl Op {
    /// The input of every summary that is the moment when the action began.
    pub const ORIGIN: Self = Self::Input(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    All(EntityId),
    Forward(FieldId),
    Backward(FieldId),
    /// One step backwards or more, each along any of some fields.
    Below(Fields),
    /// Whether a row's key is other than NULL.
    HasKey(FieldId),
    Stale(FieldId),
    Some,
    /// Whether a choice among rows has come to one, as an atom. Of any other set it is as given.
    Inhabited(bool),
    Count(Comparison, u8),
    /// Given the set, and a term that tells this choice from others. Empty if the set is.
    Pick,
    Subset,
}
