//! Finds the runs of statements that repeat, by joining frequent neighbours again and again.
//!
//! This is Larsson and Moffat's Re-Pair, taken in rounds: each joins every pair that outranks the
//! pairs beside it. A rank doesn't depend on the place, so equal runs are split alike.

use std::hash::BuildHasher;
use std::mem;

use rustc_hash::FxBuildHasher;

use super::shapes::{Outer, Shape, ShapeId, Shapes, Use};
use crate::model::{Id, Table, VarId};

/// A shape in whose blocks each repeated run is one use.
pub struct Compressed<'d> {
    pub shape: Shape,
    pub hints: Vec<&'d str>,
}

pub fn compress(mut shapes: Shapes) -> Table<ShapeId, Compressed> {
    let ids = (0..shapes.known.len()).map(ShapeId::from_index);
    let mut owners: Vec<_> = ids.filter_map(|id| Owner::new(id, &shapes)).collect();
    // A pair that is joined in one place still counts, so that it is joined in the others.
    let mut joined = Vec::new();
    loop {
        for owner in &mut owners {
            owner.find_pairs(&mut shapes);
        }
        joined.resize(shapes.known.len(), 0);
        let mut counts = joined.clone();
        let items = owners.iter().flat_map(|owner| &owner.blocks).flatten();
        for pair in items.filter_map(|item| item.with_next.as_ref()) {
            counts[pair.shape.index()] += 1;
        }
        let mut has_joined = false;
        for owner in &mut owners {
            has_joined |= owner.join(&counts, &mut joined);
        }
        if !has_joined {
            break;
        }
    }

    let mut table = Table::default();
    for (shape, hints) in shapes.known.into_iter().zip(shapes.hints) {
        table.push(Compressed { shape, hints });
    }
    for owner in owners {
        let uses = |block: Vec<Item>| block.into_iter().map(|item| item.own).collect();
        table[owner.id].shape.blocks = owner.blocks.into_iter().map(uses).collect();
    }
    table
}

/// A shape whose blocks are being shortened.
struct Owner {
    id: ShapeId,
    blocks: Vec<Vec<Item>>,
    /// How many items mention each slot. The head and the outside count as one more.
    mentions: Vec<u32>,
}

struct Item {
    own: Use,
    /// The run of this item and the next, once it has been looked up.
    with_next: Option<Use>,
}

impl Owner {
    fn new(id: ShapeId, shapes: &Shapes) -> Option<Self> {
        let shape = shapes.get(id);
        // A run of two is a pair already, and would come to hold itself.
        let least = if shape.head.is_some() { 2 } else { 3 };
        shape.blocks.iter().find(|block| block.len() >= least)?;

        let outside = (shape.slots.iter().enumerate())
            .map(|(at, slot)| u32::from(slot.is_free || at < shape.head_slots));
        let mut mentions: Vec<_> = outside.collect();
        for var in (shape.blocks.iter().flatten()).flat_map(|each| &each.arguments) {
            mentions[var.index()] += 1;
        }
        let item = |own: &Use| Item {
            own: own.clone(),
            with_next: None,
        };
        let blocks = (shape.blocks.iter()).map(|block| block.iter().map(item).collect());
        Some(Self {
            id,
            blocks: blocks.collect(),
            mentions,
        })
    }

    fn find_pairs(&mut self, shapes: &mut Shapes) {
        let mut surroundings = None;
        for block in &mut self.blocks {
            for at in 1..block.len() {
                if block[at - 1].with_next.is_some() {
                    continue;
                }
                let (slots, hints) = surroundings.get_or_insert_with(|| {
                    let slots = shapes.get(self.id).slots.clone();
                    (slots, shapes.hints[self.id.index()].clone())
                });
                let (first, second) = (&block[at - 1].own, &block[at].own);
                let outer = |var: VarId| Outer {
                    ty: slots[var.index()].ty,
                    hint: hints[var.index()],
                    is_free: self.mentions[var.index()] > 2
                        || !(first.arguments.contains(&var) && second.arguments.contains(&var)),
                };
                let pair = shapes.run(vec![first.clone(), second.clone()], outer);
                block[at - 1].with_next = Some(pair);
            }
        }
    }

    /// Returns whether it joined any pair.
    fn join(&mut self, counts: &[u32], joined: &mut [u32]) -> bool {
        // Ties are broken at random, so that a third of a run's pairs go in each round.
        let rank = |item: &Item| {
            let shape = item.with_next.as_ref()?.shape;
            let count = counts[shape.index()];
            (count > 1).then(|| (count, FxBuildHasher.hash_one(shape)))
        };
        let mut has_joined = false;
        for block in &mut self.blocks {
            if block.iter().all(|item| rank(item).is_none()) {
                continue;
            }
            let mut items = mem::take(block).into_iter().peekable();
            let mut before = None;
            while let Some(mut item) = items.next() {
                let own = rank(&item);
                let is_best = |next: &Item| own.is_some() && own >= before && own >= rank(next);
                let second = items.next_if(is_best);
                before = second.as_ref().map_or(own, rank);
                if let Some(second) = second
                    && let Some(pair) = item.with_next.take()
                {
                    let arguments = item.own.arguments.iter();
                    for var in arguments.filter(|var| second.own.arguments.contains(var)) {
                        self.mentions[var.index()] -= 1;
                    }
                    joined[pair.shape.index()] += 1;
                    has_joined = true;
                    item.own = pair;
                    if let Some(previous) = block.last_mut() {
                        previous.with_next = None;
                    }
                }
                block.push(item);
            }
        }
        has_joined
    }
}
