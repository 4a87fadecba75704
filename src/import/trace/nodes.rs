//! The table of terms, in which each is stored once.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Op, Sort, Term};

/// Terms are indexed by their youngest argument, this many to an index. Most are made of young
/// ones, so the indexes in use stay in the processor's cache.
const GENERATION: usize = 2_048;

#[derive(Clone, Copy)]
pub struct Node {
    pub op: Op,
    pub sort: Sort,
    args: [u32; 2],
}

#[derive(Default)]
pub struct Nodes {
    nodes: Vec<Node>,
    args: Vec<Term>,
    /// Each position, with its hash.
    indexes: Vec<HashTable<[u32; 2]>>,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Nodes {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn get(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }

    #[inline]
    pub fn args(&self, term: Term) -> &[Term] {
        let [start, end] = self.get(term).args;
        &self.args[start as usize..end as usize]
    }

    /// Keeps the oldest.
    pub fn truncate(&mut self, length: usize) {
        let Some(first) = self.nodes.get(length) else {
            return;
        };
        self.args.truncate(first.args[0] as usize);
        self.nodes.truncate(length);
        for index in &mut self.indexes {
            index.retain(|it| (it[0] as usize) < length);
            index.shrink_to_fit(|it| spread(it[1]));
        }
    }

    /// Its position, and whether it is new.
    pub fn insert(&mut self, op: Op, sort: Sort, args: &[Term]) -> (usize, bool) {
        let age = match op {
            Op::Unknown { id, .. } | Op::Input(id) | Op::Hole(id) => id as usize,
            _ => args.iter().map(|it| it.index()).max().unwrap_or(0),
        };
        let generation = age / GENERATION;
        if self.indexes.len() <= generation {
            self.indexes.resize_with(generation + 1, HashTable::new);
        }
        let hash = FxBuildHasher.hash_one((op, sort, args)) as u32;
        let is_it = |&[at, own]: &[u32; 2]| {
            own == hash && {
                let node = &self.nodes[at as usize];
                (
                    node.op,
                    node.sort,
                    &self.args[node.args[0] as usize..node.args[1] as usize],
                ) == (op, sort, args)
            }
        };
        if let Some(&[at, _]) = self.indexes[generation].find(spread(hash), is_it) {
            return (at as usize, false);
        }
        let (at, start) = (self.nodes.len(), self.args.len() as u32);
        self.args.extend(args);
        self.nodes.push(Node {
            op,
            sort,
            args: [start, self.args.len() as u32],
        });
        self.indexes[generation].insert_unique(spread(hash), [at as u32, hash], |it| spread(it[1]));
        (at, true)
    }
}
