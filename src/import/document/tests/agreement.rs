//! Random documents load, and mean the same inline, outlined and with no text at all.

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::generate::{Size, document};
use super::reference::meaning;
use super::*;
use crate::interpreter::{
    Atom, Birth, Budget, Fact, Iteration, Object, ObjectId, Start, Store, outcomes, sample_start,
};
use crate::model::{self, Id, StmtId, StmtKind, statements};

const SMALL: Size = Size {
    actions: 4,
    methods: 4,
    statements: 5,
};

/// Names each new row by the rank of its `create`, which all the forms of an action share.
struct Ranks(Vec<StmtId>);

impl Ranks {
    fn object(&self, object: &Object) -> Object {
        let ObjectId::Created(birth) = &object.id else {
            return object.clone();
        };
        let iterations = birth.iterations.iter().map(|each| Iteration {
            position: each.position,
            member: self.atom(&each.member),
        });
        let birth = Birth {
            stmt: StmtId::from_index(self.0.iter().take_while(|&&id| id != birth.stmt).count()),
            iterations: iterations.collect(),
        };
        Object {
            entity: object.entity,
            id: ObjectId::Created(Arc::new(birth)),
        }
    }

    fn atom(&self, atom: &Atom) -> Atom {
        (atom.as_object()).map_or_else(|| atom.clone(), |row| Atom::Object(self.object(row)))
    }

    fn fact(&self, fact: &Fact) -> Fact {
        match fact {
            Fact::Live(row) => Fact::Live(self.object(row)),
            Fact::Field(id, row, held) => Fact::Field(*id, self.object(row), self.atom(held)),
            Fact::Stale(id, row) => Fact::Stale(*id, self.object(row)),
            Fact::Member(var, held) => Fact::Member(*var, self.atom(held)),
        }
    }
}

#[derive(PartialEq)]
struct Ends {
    committed: BTreeSet<BTreeSet<Fact>>,
    kept: BTreeSet<BTreeSet<Fact>>,
    refused: bool,
}

fn ends(model: &Model, action: &model::Action, start: &Start) -> Option<Ends> {
    let all = statements(&action.body).into_iter();
    let creates = all.filter(|stmt| matches!(stmt.kind, StmtKind::Create { .. }));
    let ranks = Ranks(creates.map(|stmt| stmt.id).collect());
    let found = outcomes(model, action, start, Budget::steps(3_000))?;
    let renamed = |stores: &BTreeSet<Store>| {
        let facts = |store: &Store| store.iter().map(|fact| ranks.fact(fact)).collect();
        stores.iter().map(facts).collect()
    };
    Some(Ends {
        committed: renamed(&found.committed),
        kept: renamed(&found.kept),
        refused: found.refused,
    })
}

fn unread(action: &model::Action) -> Vec<&str> {
    let mut items = Vec::from_iter(action.unread.iter().map(|item| item.what.as_str()));
    items.sort();
    items
}

#[test]
fn random_documents_keep_their_meaning() {
    let (mut compared, mut changed, mut calls, mut updates) = (0, 0, 0, 0);
    for seed in crate::soundness::chosen_seeds().unwrap_or(0..60) {
        let document = document(seed, SMALL);
        let (inline_text, outlined_text) = (text(&document, INLINE), text(&document, EAGER));
        assert_eq!(outlined_text, text(&document, EAGER));
        calls += outlined_text.matches("- call: ").count();
        updates += outlined_text.matches("updates: ").count();
        let (inline, outlined) = (load(&inline_text), load(&outlined_text));
        let mut random = Pcg32::seed_from_u64(seed);
        for (id, source) in inline.actions.ids().zip(&document.actions) {
            let (plain, shared) = (&inline.actions[id], &outlined.actions[id]);
            assert_eq!(unread(plain), unread(shared), "seed {seed}");
            let direct = meaning(source, plain);
            for start in (0..3).filter_map(|_| sample_start(&inline, plain, 2, &mut random)) {
                let forms = [(&inline, &direct), (&inline, plain), (&outlined, shared)];
                let [Some(meant), Some(plain), Some(shared)] =
                    forms.map(|(model, action)| ends(model, action, &start))
                else {
                    continue;
                };
                let name = &source.name;
                assert!(meant == plain, "seed {seed}, {name}:\n{inline_text}");
                assert!(meant == shared, "seed {seed}, {name}:\n{outlined_text}");
                let before = BTreeSet::from_iter(start.store.iter().cloned());
                changed += usize::from(meant.committed.iter().any(|after| *after != before));
                compared += 1;
            }
        }
    }
    let counts = [compared, changed, calls, updates];
    assert!(counts.iter().all(|&count| count > 60), "{counts:?}");
}
