//! Stores each statement once, with all that is inside it, however its variables are named.
//!
//! Nothing is declared yet. Moving statements into a procedure leaves the innermost block that
//! holds a variable's mentions as it is, so declarations can wait until the routines are settled.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::lower::{HeadId, Heads, Lowered, Node};
use super::types::Ty;
use crate::model::{Id, VarId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(u32);

impl Id for ShapeId {
    fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A statement, or with no head a run of statements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub head: Option<HeadId>,
    /// How many of the slots, from the first, are the head's variables.
    pub head_slots: usize,
    pub blocks: Vec<Vec<Use>>,
    /// Its variables, in the order of their first mention.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub ty: Ty,
    /// Whether it is mentioned outside the shape too.
    pub is_free: bool,
    pub is_assigned: bool,
}

/// An occurrence of a shape.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub shape: ShapeId,
    /// What its free slots stand for.
    pub arguments: Vec<VarId>,
}

/// A variable, as the surroundings of a new shape see it.
pub struct Outer<'d> {
    pub ty: Ty,
    pub hint: &'d str,
    pub is_free: bool,
}

impl Shape {
    pub fn free_slots(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(|slot| slot.is_free)
    }
}

#[derive(Default)]
pub struct Shapes<'d> {
    pub known: IndexSet<Shape, FxBuildHasher>,
    /// Those that the slots of each had when it was first met.
    pub hints: Vec<Vec<&'d str>>,
    /// Kept only for its memory.
    order: IndexSet<VarId, FxBuildHasher>,
}

impl<'d> Shapes<'d> {
    pub fn get(&self, id: ShapeId) -> &Shape {
        &self.known[id.index()]
    }

    /// The statements in a row, as one shape.
    pub fn run(&mut self, statements: Vec<Use>, outer: impl Fn(VarId) -> Outer<'d>) -> Use {
        self.intern(None, &[], None, vec![statements], outer)
    }

    /// `target` is the slot that the head assigns.
    fn intern(
        &mut self,
        head: Option<HeadId>,
        own: &[VarId],
        target: Option<VarId>,
        mut blocks: Vec<Vec<Use>>,
        outer: impl Fn(VarId) -> Outer<'d>,
    ) -> Use {
        self.order.clear();
        self.order.extend(own);
        let inner = blocks.iter_mut().flatten();
        for var in inner.flat_map(|each| &mut each.arguments) {
            *var = VarId::from_index(self.order.insert_full(*var).0);
        }

        let slots = self.order.iter().map(|&var| outer(var)).map(|var| Slot {
            ty: var.ty,
            is_free: var.is_free,
            is_assigned: false,
        });
        let mut slots: Vec<_> = slots.collect();
        let assigned_inside = blocks.iter().flatten().flat_map(|each| {
            let passed = self.get(each.shape).free_slots().zip(&each.arguments);
            passed.filter_map(|(slot, &var)| slot.is_assigned.then_some(var))
        });
        for var in assigned_inside.chain(target) {
            slots[var.index()].is_assigned = true;
        }

        let arguments = self.order.iter().zip(&slots);
        let arguments = arguments.filter_map(|(&var, slot)| slot.is_free.then_some(var));
        let arguments = arguments.collect();
        let (index, is_new) = self.known.insert_full(Shape {
            head,
            head_slots: own.len(),
            blocks,
            slots,
        });
        if is_new {
            let hints = self.order.iter().map(|&var| outer(var).hint);
            self.hints.push(hints.collect());
        }
        let shape = ShapeId::from_index(index);
        Use { shape, arguments }
    }

    /// An action's statements, as a run in which only its parameters are free.
    pub fn body(&mut self, action: &Lowered<'d>, types: &[Ty], heads: &Heads) -> Use {
        let mut reader = Reader {
            shapes: self,
            action,
            types,
            heads,
            mentions: vec![None; types.len()],
            position: 0,
        };
        for param in &action.params {
            reader.mention(param.var);
        }
        reader.survey(&action.body);
        reader.position = 0;
        let statements = reader.block(&action.body);
        reader.shape(None, vec![statements], 1)
    }

    /// A run of heads that have no variables.
    pub fn list(&mut self, items: &[Node]) -> Use {
        let outer = |_| Outer {
            ty: Ty::NOTHING,
            hint: "",
            is_free: false,
        };
        let items = items.iter();
        let items = items.map(|item| self.intern(Some(item.head), &[], None, Vec::new(), outer));
        let items = items.collect();
        self.run(items, outer)
    }
}

struct Reader<'a, 'd> {
    shapes: &'a mut Shapes<'d>,
    action: &'a Lowered<'d>,
    types: &'a [Ty],
    heads: &'a Heads,
    /// The positions of each variable's first and last mention. A parameter's first is 0.
    mentions: Vec<Option<Range<usize>>>,
    /// How many statements have begun.
    position: usize,
}

impl Reader<'_, '_> {
    fn mention(&mut self, var: VarId) {
        let here = self.position;
        self.mentions[var.index()].get_or_insert(here..here).end = here;
    }

    fn survey(&mut self, block: &[Node]) {
        for node in block {
            self.position += 1;
            node.variables.iter().for_each(|&var| self.mention(var));
            node.blocks.iter().for_each(|inner| self.survey(inner));
        }
    }

    fn block(&mut self, block: &[Node]) -> Vec<Use> {
        let statement = |node: &Node| {
            self.position += 1;
            let start = self.position;
            let blocks = node.blocks.iter().map(|inner| self.block(inner)).collect();
            self.shape(Some(node), blocks, start)
        };
        block.iter().map(statement).collect()
    }

    /// What has been read from the position `start` on.
    fn shape(&mut self, node: Option<&Node>, blocks: Vec<Vec<Use>>, start: usize) -> Use {
        let outer = |var: VarId| Outer {
            ty: self.types[var.index()],
            hint: &self.action.variables[var].hint,
            is_free: (self.mentions[var.index()].as_ref())
                .is_some_and(|mentions| mentions.start < start || mentions.end > self.position),
        };
        let head = node.map(|node| node.head);
        let own = node.map_or(&[][..], |node| &node.variables);
        let target = head.and_then(|head| self.heads.kind(head)?.target());
        self.shapes.intern(head, own, target, blocks, outer)
    }
}
