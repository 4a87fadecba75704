//! Chooses the shapes that become procedures, and lays out each routine's statements.

use rustc_hash::FxHashMap;

use super::lower::{Head, HeadId, Heads};
use super::pairs::Compressed;
use super::shapes::{ShapeId, Slot, Use};
use super::types::{Sort, Ty, Types};
use super::{Kind, Statement};
use crate::model::{self, Expression, Id, Table, VarId};

/// How deep blocks and calls may be nested together.
const MAX_DEPTH: usize = 64;

/// Rough sizes in bytes: of the lines of a statement, a call or a procedure's heading, of each
/// variable that is passed, and of each set in an expression.
const STATEMENT: usize = 40;
const CALL: usize = 40;
const HEADING: usize = 90;
const PASSED: usize = 12;
const SET: usize = 10;

/// When a procedure is worth the reader's detour, in estimated bytes.
#[derive(Clone, Copy)]
pub struct Thresholds {
    /// A spec that is smaller with no procedures has none.
    pub least_spec: usize,
    pub least_saving: usize,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            least_spec: 32_000,
            least_saving: 250,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Op {
    Head(HeadId),
    Call(ShapeId),
}

pub struct Line {
    pub op: Op,
    /// What the head's variables or the procedure's free slots stand for.
    pub variables: Vec<VarId>,
    pub blocks: Vec<Vec<Line>>,
}

#[derive(Default)]
pub struct Routine<'d> {
    /// Hints and types. The parameters come first.
    pub variables: Table<VarId, (&'d str, Ty)>,
    pub body: Vec<Line>,
}

pub struct Procedure<'a> {
    pub shape: ShapeId,
    /// The method that most of it comes from.
    pub method: Option<&'a str>,
    pub params: Vec<Slot>,
    pub routine: Routine<'a>,
}

#[derive(Clone, Copy, Default)]
struct Measure<'a> {
    uses: usize,
    /// What one use adds to the text: the size of its statements, or of a call.
    size: usize,
    /// The size and the levels of blocks that it has with no calls.
    full_size: usize,
    height: usize,
    method: Option<&'a str>,
    is_procedure: bool,
}

pub struct Outliner<'a> {
    shapes: &'a Table<ShapeId, Compressed<'a>>,
    measures: Vec<Measure<'a>>,
    /// Each shape that is used, after those inside it.
    order: Vec<ShapeId>,
    /// The deepest that each procedure's body has been put.
    depths: FxHashMap<ShapeId, usize>,
}

impl<'a> Outliner<'a> {
    pub fn new<'u>(
        shapes: &'a Table<ShapeId, Compressed<'a>>,
        roots: impl Iterator<Item = &'u Use> + Clone,
        heads: &'a Heads,
        types: &Types,
        thresholds: Thresholds,
    ) -> Self {
        let mut this = Self {
            shapes,
            measures: vec![Measure::default(); shapes.len()],
            order: Vec::new(),
            depths: FxHashMap::default(),
        };
        roots.clone().for_each(|root| this.count(root.shape));
        for at in 0..this.order.len() {
            let id = this.order[at];
            this.measure(id, heads);
            this.decide(id, types, thresholds.least_saving);
        }
        let sizes = roots.map(|root| this.measures[root.shape.index()].full_size);
        if sizes.sum::<usize>() < thresholds.least_spec {
            (this.measures.iter_mut()).for_each(|measure| measure.is_procedure = false);
        }
        this
    }

    fn count(&mut self, id: ShapeId) {
        self.measures[id.index()].uses += 1;
        if self.measures[id.index()].uses == 1 {
            for inner in self.shapes[id].shape.blocks.iter().flatten() {
                self.count(inner.shape);
            }
            self.order.push(id);
        }
    }

    fn measure(&mut self, id: ShapeId, heads: &'a Heads) {
        let shape = &self.shapes[id].shape;
        let inner = shape.blocks.iter().flatten();
        let inner = inner.map(|each| self.measures[each.shape.index()]);
        let own = shape.head.map_or(0, |head| size(heads.get(head)));
        let opens_blocks = shape.head.is_some() && !shape.blocks.is_empty();
        let named = inner.clone().filter(|each| each.method.is_some());
        self.measures[id.index()] = Measure {
            size: own + inner.clone().map(|each| each.size).sum::<usize>(),
            full_size: own + inner.clone().map(|each| each.full_size).sum::<usize>(),
            height: inner.map(|each| each.height).max().unwrap_or(0) + usize::from(opens_blocks),
            method: (shape.head.and_then(|head| heads.method(head)))
                .or_else(|| named.max_by_key(|each| each.full_size)?.method),
            ..self.measures[id.index()]
        };
    }

    fn decide(&mut self, id: ShapeId, types: &Types, least_saving: usize) {
        let (shape, measure) = (&self.shapes[id].shape, &mut self.measures[id.index()]);
        let passed = PASSED * shape.free_slots().count();
        let call = CALL + passed;
        let outlined = HEADING + 2 * passed + measure.size + measure.uses * call;
        // The language has no type for a set of enum values.
        let has_type = |slot: &Slot| {
            !(slot.ty.is_set && matches!(types.kind(slot.ty.sort), model::Kind::Enum(_)))
        };
        let saving = (measure.uses * measure.size).checked_sub(outlined);
        if saving.is_some_and(|saving| saving >= least_saving) && shape.free_slots().all(has_type) {
            measure.is_procedure = true;
            measure.size = call;
        }
    }

    /// `variables` are those that the roots' arguments refer to.
    pub fn action(&mut self, variables: Table<VarId, (&'a str, Ty)>, roots: &[Use]) -> Routine<'a> {
        let (mut routine, mut body) = (Routine::default(), Vec::new());
        routine.variables = variables;
        for root in roots {
            self.place(root.shape, &root.arguments, 1, &mut routine, &mut body);
        }
        Routine { body, ..routine }
    }

    /// Those that the actions laid out so far call, each after those that it calls.
    pub fn procedures(mut self) -> Vec<Procedure<'a>> {
        let mut procedures = Vec::new();
        // Callers go first, since they settle how much depth is left.
        while let Some(id) = self.order.pop() {
            let Some(&depth) = self.depths.get(&id) else {
                continue;
            };
            let Compressed { shape, hints } = &self.shapes[id];
            let (mut routine, mut body) = (Routine::default(), Vec::new());
            let free = (shape.slots.iter().zip(hints)).filter(|(slot, _)| slot.is_free);
            let params = free.map(|(slot, hint)| routine.variables.push((hint, slot.ty)));
            let params: Vec<_> = params.collect();
            self.inline(id, &params, depth, &mut routine, &mut body);
            procedures.push(Procedure {
                shape: id,
                method: self.measures[id.index()].method,
                params: shape.free_slots().copied().collect(),
                routine: Routine { body, ..routine },
            });
        }
        procedures.reverse();
        procedures
    }

    /// Adds a use of a shape to `block`, which is `depth` levels deep.
    fn place(
        &mut self,
        id: ShapeId,
        arguments: &[VarId],
        depth: usize,
        routine: &mut Routine<'a>,
        block: &mut Vec<Line>,
    ) {
        let measure = self.measures[id.index()];
        if !measure.is_procedure || depth + 1 + measure.height > MAX_DEPTH {
            return self.inline(id, arguments, depth, routine, block);
        }
        let deepest = self.depths.entry(id).or_default();
        *deepest = (*deepest).max(depth + 1);
        block.push(Line {
            op: Op::Call(id),
            variables: arguments.to_vec(),
            blocks: Vec::new(),
        });
    }

    fn inline(
        &mut self,
        id: ShapeId,
        arguments: &[VarId],
        depth: usize,
        routine: &mut Routine<'a>,
        block: &mut Vec<Line>,
    ) {
        let Compressed { shape, hints } = &self.shapes[id];
        let mut arguments = arguments.iter().copied();
        let variables = shape.slots.iter().zip(hints).map(|(slot, hint)| {
            let given = slot.is_free.then(|| arguments.next()).flatten();
            given.unwrap_or_else(|| routine.variables.push((hint, slot.ty)))
        });
        let variables: Vec<_> = variables.collect();
        let mut fill = |uses: &[Use], depth, block: &mut Vec<Line>| {
            for each in uses {
                let arguments = each.arguments.iter().map(|var| variables[var.index()]);
                self.place(
                    each.shape,
                    &Vec::from_iter(arguments),
                    depth,
                    routine,
                    block,
                );
            }
        };
        let Some(head) = shape.head else {
            return (shape.blocks.iter()).for_each(|uses| fill(uses, depth, block));
        };
        let blocks = shape.blocks.iter().map(|uses| {
            let mut inner = Vec::new();
            fill(uses, depth + 1, &mut inner);
            inner
        });
        block.push(Line {
            op: Op::Head(head),
            blocks: blocks.collect(),
            variables: variables[..shape.head_slots].to_vec(),
        });
    }
}

impl Slot {
    /// One that is always empty is written `none`, and needs no passing.
    pub fn is_passed(&self) -> bool {
        self.ty.sort != Sort::NOTHING
    }
}

fn size(head: &Head) -> usize {
    let Statement {
        kind,
        place,
        approximates,
        ..
    } = match head {
        Head::Statement(statement) => statement,
        Head::Unread(item) => return STATEMENT + item.place.file.len() + item.what.len(),
    };
    let sets = match kind {
        Kind::Create { with, .. } => with.iter().map(|(_, value)| 1 + value.size()).sum(),
        Kind::SetField { owners, value, .. } => owners.size() + value.size(),
        Kind::Delete(set)
        | Kind::Lock(set)
        | Kind::MarkStale { owners: set, .. }
        | Kind::Assign(_, _, set)
        | Kind::PickOne(_, set)
        | Kind::PickSubset(_, set)
        | Kind::For { domain: set, .. } => set.size(),
        Kind::If(test, ..) | Kind::Require(test) => test.size(),
        Kind::Maybe(..) | Kind::Raise(_) | Kind::Try { .. } | Kind::Transaction(_) => 0,
    };
    STATEMENT + SET * sets + place.file.len() + approximates.as_ref().map_or(0, String::len)
}
