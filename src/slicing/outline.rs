//! An action's statements in one list, with who reads, writes and raises what.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::model::{
    Action, Changes, Escapes, Exception, Footprint, Formula, Model, Relation, Stmt, StmtId,
    StmtKind, VarId,
};

/// Worked out once, so that a slice costs little more than what it keeps.
pub struct Outline<'a> {
    pub model: &'a Model,
    pub action: &'a Action,
    /// Each is followed by those inside it. A call's arguments come before its body.
    pub(super) nodes: Vec<Node<'a>>,
    writers: FxHashMap<Relation, Vec<usize>>,
    readers: FxHashMap<Relation, Vec<usize>>,
    pub(super) raisers: BTreeMap<Exception, Vec<usize>>,
    places: FxHashMap<StmtId, usize>,
    /// For each variable but the parameters.
    pub(super) declarations: FxHashMap<VarId, usize>,
}

pub(super) struct Node<'a> {
    pub part: Part<'a>,
    pub parent: Option<usize>,
    /// Where the nodes inside it end.
    pub end: usize,
    /// Its own, apart from its blocks'. A variable that it declares counts as written.
    pub reads: Box<[Relation]>,
    pub writes: Box<[Relation]>,
    /// To rows, and not to variables.
    pub changes: Changes,
    /// Its blocks' too.
    pub escapes: Escapes,
}

#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Statement(&'a Stmt),
    Argument(VarId),
}

impl<'a> Node<'a> {
    pub fn kind(&self) -> Option<&'a StmtKind> {
        self.statement().map(|stmt| &stmt.kind)
    }

    pub fn statement(&self) -> Option<&'a Stmt> {
        match self.part {
            Part::Statement(stmt) => Some(stmt),
            Part::Argument(..) => None,
        }
    }
}

impl<'a> Outline<'a> {
    pub fn new(model: &'a Model, action: &'a Action) -> Self {
        let mut outline = Self {
            model,
            action,
            nodes: Vec::new(),
            writers: FxHashMap::default(),
            readers: FxHashMap::default(),
            raisers: BTreeMap::new(),
            places: FxHashMap::default(),
            declarations: FxHashMap::default(),
        };
        outline.add_block(&action.body, None);
        outline
    }

    /// How many statements and arguments the action has.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn writers(&self, relation: Relation) -> &[usize] {
        self.writers.get(&relation).map_or(&[], Vec::as_slice)
    }

    pub(super) fn readers(&self, relation: Relation) -> &[usize] {
        self.readers.get(&relation).map_or(&[], Vec::as_slice)
    }

    /// A statement, and all that is inside it.
    pub(super) fn subtree(&self, id: StmtId) -> Range<usize> {
        (self.places.get(&id)).map_or(0..0, |&start| start..self.nodes[start].end)
    }

    pub(super) fn is_inside(&self, node: usize, outer: usize) -> bool {
        (outer + 1..self.nodes[outer].end).contains(&node)
    }

    /// The node, and then those around it.
    pub(super) fn outwards(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The nodes of a call's body, or with no call all.
    pub(super) fn body_of(&self, call: Option<usize>) -> Range<usize> {
        match call.map(|call| (call, self.nodes[call].kind())) {
            Some((call, Some(StmtKind::Call { arguments, .. }))) => {
                call + 1 + arguments.len()..self.nodes[call].end
            }
            _ => 0..self.nodes.len(),
        }
    }

    pub(super) fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let end = self.nodes[node].end;
        let within = move |next: usize| (next < end).then_some(next);
        std::iter::successors(within(node + 1), move |&it| within(self.nodes[it].end))
    }

    fn add_block(&mut self, block: &'a [Stmt], parent: Option<usize>) -> Escapes {
        let mut escapes = Escapes::default();
        for stmt in block {
            let node = self.add_statement(stmt, parent);
            escapes.extend(&self.nodes[node].escapes);
        }
        escapes
    }

    fn add_statement(&mut self, stmt: &'a Stmt, parent: Option<usize>) -> usize {
        let (model, action, node) = (self.model, self.action, self.nodes.len());
        let mut own = match &stmt.kind {
            StmtKind::Call { .. } => Footprint::default(),
            kind => model.own_footprint(action, kind),
        };
        own.writes.extend(stmt.kind.declares().map(Relation::Var));
        let mut escapes = stmt.kind.own_escapes(|| own.restricts.clone());
        for exception in &escapes.raises {
            self.raisers
                .entry(exception.clone())
                .or_default()
                .push(node);
        }
        self.push(Part::Statement(stmt), parent, own);
        if let StmtKind::Call { arguments, .. } = &stmt.kind {
            for (param, value) in arguments {
                let argument = Footprint {
                    reads: model.reads(Some(action), &Formula::Some(value.clone())),
                    writes: [Relation::Var(*param)].into(),
                    ..Footprint::default()
                };
                self.push(Part::Argument(*param), Some(node), argument);
            }
        }
        for (rank, block) in stmt.blocks().into_iter().enumerate() {
            let mut inner = self.add_block(block, Some(node));
            stmt.kind.rescue(rank, &mut inner);
            escapes.extend(&inner);
        }
        self.nodes[node].end = self.nodes.len();
        self.nodes[node].escapes = escapes;
        node
    }

    fn push(&mut self, part: Part<'a>, parent: Option<usize>, own: Footprint) {
        let node = self.nodes.len();
        for &relation in &own.reads {
            self.readers.entry(relation).or_default().push(node);
        }
        for &relation in &own.writes {
            self.writers.entry(relation).or_default().push(node);
        }
        let declared = match part {
            Part::Argument(param) => Some(param),
            Part::Statement(stmt) => {
                self.places.insert(stmt.id, node);
                match &stmt.kind {
                    StmtKind::For(each) => Some(each.var),
                    other => other.declares(),
                }
            }
        };
        self.declarations.extend(declared.map(|var| (var, node)));
        self.nodes.push(Node {
            changes: own.changes(),
            part,
            parent,
            end: node + 1,
            reads: own.reads.into_iter().collect(),
            writes: own.writes.into_iter().collect(),
            escapes: Escapes::default(),
        });
    }
}

/// Those of some nodes, in order, that lie in a range.
pub(super) fn within<'n>(nodes: &'n [usize], range: &Range<usize>) -> &'n [usize] {
    let rest = &nodes[nodes.partition_point(|&node| node < range.start)..];
    &rest[..rest.partition_point(|&node| node < range.end)]
}
