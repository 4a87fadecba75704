//! Objects, in a map that is cheap to copy and to compare with its copies.

use std::rc::Rc;

use super::Value;
use crate::import::ruby::Sym;

const BITS: u32 = 4;
const WIDTH: usize = 1 << BITS;
const LEVELS: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjId(pub(super) u32);

impl ObjId {
    /// Holds the global variables.
    pub const GLOBALS: Self = Self(0);
    /// Those before it are the classes' own.
    pub(super) const FIRST: u32 = 1 << 18;
    pub(super) const LIMIT: u32 = 1 << (BITS * LEVELS);
}

#[derive(Clone, Debug, Default)]
pub struct Object(pub Vec<(Sym, Value)>);

impl Object {
    #[inline]
    pub fn get(&self, slot: Sym) -> Option<&Value> {
        self.0.iter().find(|it| it.0 == slot).map(|it| &it.1)
    }

    pub fn set(&mut self, slot: Sym, value: Value) {
        match self.0.iter_mut().find(|it| it.0 == slot) {
            Some(known) => known.1 = value,
            None => self.0.push((slot, value)),
        }
    }
}

#[derive(Clone, Default)]
pub struct Heap {
    /// The objects that this run has made.
    pub own: Trie,
    /// The slots that it has written in older ones.
    pub changes: Trie,
}

impl Heap {
    /// Whether this run has made it.
    pub fn has(&self, id: ObjId) -> bool {
        self.own.get(id).is_some()
    }

    /// What has been written to an object's slots, and then what they began with.
    pub fn slots(&self, id: ObjId) -> impl Iterator<Item = &(Sym, Value)> {
        let versions = self.changes.get(id).into_iter().chain(self.own.get(id));
        versions.flat_map(|object| &object.0)
    }

    /// Makes one slot just what it is in an earlier heap.
    pub fn put_back(&mut self, earlier: &Self, id: ObjId, slot: Sym) {
        for (trie, earlier) in [
            (&mut self.own, &earlier.own),
            (&mut self.changes, &earlier.changes),
        ] {
            let (Some(now), was) = (trie.get(id), earlier.get(id).and_then(|it| it.get(slot)))
            else {
                continue;
            };
            match was {
                _ if now.get(slot) == was => {}
                Some(value) => trie.set(id, slot, value.clone()),
                None => trie.unset(id, slot),
            }
        }
    }

    pub fn slot(&self, id: ObjId, slot: Sym) -> Option<&Value> {
        self.slots(id).find(|it| it.0 == slot).map(|it| &it.1)
    }
}

#[derive(Clone, Default)]
pub struct Trie(Option<Rc<Node>>);

#[derive(Clone)]
enum Node {
    Branch([Trie; WIDTH]),
    Leaf(Object),
}

/// Gives `None` for an object that is no longer needed.
type Join<'a> = dyn FnMut(ObjId, &Object, &Object) -> Option<Object> + 'a;

fn digit(id: ObjId, level: u32) -> usize {
    (id.0 >> (BITS * level)) as usize % WIDTH
}

impl Trie {
    #[inline]
    pub fn get(&self, id: ObjId) -> Option<&Object> {
        let (mut at, mut level) = (self, LEVELS);
        loop {
            match at.0.as_deref()? {
                Node::Leaf(object) => return Some(object),
                Node::Branch(children) => {
                    level -= 1;
                    at = &children[digit(id, level)];
                }
            }
        }
    }

    fn place(&mut self, id: ObjId, level: u32) -> &mut Self {
        let Some(level) = level.checked_sub(1) else {
            return self;
        };
        let node = self
            .0
            .get_or_insert_with(|| Rc::new(Node::Branch(Default::default())));
        match Rc::make_mut(node) {
            Node::Branch(children) => children[digit(id, level)].place(id, level),
            Node::Leaf(_) => unreachable!("leaves are all at one level"),
        }
    }

    pub fn insert(&mut self, id: ObjId, object: Object) {
        self.place(id, LEVELS).0 = Some(Rc::new(Node::Leaf(object)));
    }

    pub fn remove(&mut self, id: ObjId) {
        self.place(id, LEVELS).0 = None;
    }

    pub fn set(&mut self, id: ObjId, slot: Sym, value: Value) {
        let leaf = self
            .place(id, LEVELS)
            .0
            .get_or_insert_with(|| Rc::new(Node::Leaf(Object::default())));
        if let Node::Leaf(object) = Rc::make_mut(leaf) {
            object.set(slot, value);
        }
    }

    fn unset(&mut self, id: ObjId, slot: Sym) {
        if let Some(Node::Leaf(object)) = self.place(id, LEVELS).0.as_mut().map(Rc::make_mut) {
            object.0.retain(|it| it.0 != slot);
        }
    }

    pub fn objects(&self) -> Vec<(ObjId, &Object)> {
        let (mut found, mut pending) = (Vec::new(), vec![(0, self)]);
        while let Some((prefix, at)) = pending.pop() {
            match at.0.as_deref() {
                Some(Node::Leaf(object)) => found.push((ObjId(prefix), object)),
                Some(Node::Branch(children)) => {
                    let numbered = children.iter().enumerate().rev();
                    pending.extend(numbered.map(|(at, child)| (prefix << BITS | at as u32, child)));
                }
                None => {}
            }
        }
        found
    }

    /// Visits the objects that both have, and that may differ.
    pub fn differences(&self, other: &Self, visit: &mut impl FnMut(ObjId, &Object, &Object)) {
        self.differences_below(other, 0, visit);
    }

    fn differences_below(
        &self,
        other: &Self,
        prefix: u32,
        visit: &mut impl FnMut(ObjId, &Object, &Object),
    ) {
        match [self, other].map(|it| it.0.as_deref()) {
            [Some(a), Some(b)] if std::ptr::eq(a, b) => {}
            [Some(Node::Leaf(a)), Some(Node::Leaf(b))] => visit(ObjId(prefix), a, b),
            [Some(Node::Branch(ours)), Some(Node::Branch(theirs))] => {
                for (at, (a, b)) in ours.iter().zip(theirs).enumerate() {
                    if a.0.is_some() {
                        a.differences_below(b, prefix << BITS | at as u32, visit);
                    }
                }
            }
            _ => {}
        }
    }

    /// Joins the objects that differ. One that only one side has is joined with an empty object if
    /// `is_total`, and otherwise taken as it is.
    pub fn merge(&self, other: &Self, is_total: bool, join: &mut Join) -> Self {
        self.merge_below(other, 0, is_total, join)
    }

    fn merge_below(&self, other: &Self, prefix: u32, is_total: bool, join: &mut Join) -> Self {
        let nodes = [self, other].map(|it| it.0.as_deref());
        let node = match nodes {
            [None, None] => return Self(None),
            [Some(a), Some(b)] if std::ptr::eq(a, b) => return self.clone(),
            [None, _] if !is_total => return other.clone(),
            [_, None] if !is_total => return self.clone(),
            [Some(Node::Leaf(_)), _] | [_, Some(Node::Leaf(_))] => {
                let none = Object::default();
                let [a, b] = nodes.map(|it| {
                    if let Some(Node::Leaf(own)) = it {
                        own
                    } else {
                        &none
                    }
                });
                join(ObjId(prefix), a, b).map(Node::Leaf)
            }
            _ => Some(Node::Branch(std::array::from_fn(|at| {
                let [a, b] = nodes.map(|it| {
                    if let Some(Node::Branch(own)) = it {
                        &own[at]
                    } else {
                        &Self(None)
                    }
                });
                a.merge_below(b, prefix << BITS | at as u32, is_total, join)
            }))),
        };
        Self(node.map(Rc::new))
    }
}
