//! Two versions of a spec as one model, whose stores are the pairs that agree on the unaffected part.
//!
//! The old version keeps its ids. Each version's expressions reach only its own rows and links,
//! so its rules mean here what they mean alone.

mod product;
mod renaming;

use std::collections::BTreeSet;

pub use product::Product;
pub use renaming::Renaming;

use super::partition::Version;
use crate::model::{
    Claim, Entity, EntityId, Field, FieldId, Formula, Kind, Model, Quantifier, Relation, Rule,
    RuleId, RuleKind, SetExpr, SetOp, Step,
};

/// What a coupling calls the old and the new copy of a type, and of a field.
const PREFIXES: [(&str, &str); 2] = [("Old", "old_"), ("New", "new_")];

pub struct Merged {
    /// It has no actions.
    pub model: Model,
    /// From the new version's ids.
    pub renaming: Renaming,
    /// The relations that only the old version has, and those that only the new one has.
    pub private: [BTreeSet<Relation>; 2],
    /// That the two copies of a field of an unaffected type agree.
    pub agreements: Vec<RuleId>,
    /// Whether some type has both affected and unaffected rows.
    pub straddles: bool,
    /// For each field with two copies, the views of the affected rows that it can hold.
    pub target_views: BTreeSet<EntityId>,
}

impl Merged {
    /// `Err` names an unaffected type that the versions declare differently.
    pub fn new(versions: [Version; 2]) -> Result<Self, String> {
        let [old, new] = versions.map(|version| version.model);
        let mut model = old.clone();
        model.actions = Default::default();
        let renaming = Renaming::of_names(&mut model, new);
        let mut merged = Self {
            model,
            renaming,
            private: Default::default(),
            agreements: Vec::new(),
            straddles: false,
            target_views: BTreeSet::new(),
        };
        merged.add_entities(versions)?;
        let twins = merged.add_fields(versions);
        merged.name_inverses(&twins);
        for (_, rule) in new.rules.iter() {
            let (kind, claim) = (rule.kind, merged.renaming.claim(&rule.claim));
            let id = merged.model.rules.push(Rule { kind, claim });
            merged.renaming.rules.push(id);
        }
        for twins in twins {
            merged.add_agreement(twins);
        }
        Ok(merged)
    }

    pub fn is_shared(&self, relation: Relation) -> bool {
        self.private.iter().all(|side| !side.contains(&relation))
    }

    fn shared(&self, types: &BTreeSet<EntityId>) -> BTreeSet<EntityId> {
        let types = types.iter().copied();
        (types.filter(|&id| self.is_shared(Relation::Live(id)))).collect()
    }

    /// An abstract type with just these rows.
    fn add_view(&mut self, name: &str, concrete: BTreeSet<EntityId>) -> EntityId {
        self.model.entities.push(Entity {
            name: name.to_owned(),
            concrete,
            fields: Vec::new(),
            incoming: Vec::new(),
            methods: Default::default(),
        })
    }

    fn add_entities(&mut self, versions: [Version; 2]) -> Result<(), String> {
        let [old, new] = versions.map(|version| version.model);
        self.private[0].extend(old.entities.ids().map(Relation::Live));
        for (id, entity) in new.entities.iter() {
            let name = &entity.name;
            let twin = old.entities.iter().find(|(_, twin)| twin.name == *name);
            let merged = match twin.map(|(twin, _)| twin) {
                Some(twin) if !versions[1].is_affected(id) => {
                    if outline(versions[0], twin) != outline(versions[1], id) {
                        return Err(name.clone());
                    }
                    self.private[0].remove(&Relation::Live(twin));
                    twin
                }
                twin => {
                    let copy = self.add_view(name, BTreeSet::new());
                    self.private[1].insert(Relation::Live(copy));
                    for (id, (prefix, _)) in twin.iter().flat_map(|&t| [t, copy]).zip(PREFIXES) {
                        self.model.entities[id].name.insert_str(0, prefix);
                    }
                    copy
                }
            };
            self.renaming.entities.push(merged);
        }
        for (id, entity) in new.entities.iter() {
            let concrete = self.renaming.types(&entity.concrete);
            let mut view = self.renaming.entities[id];
            if !self.is_shared(Relation::Live(view)) {
                self.model.entities[view].concrete = concrete;
            } else if self.model.entities[view].concrete != concrete {
                view = self.add_view(&entity.name, concrete);
                self.straddles = true;
            }
            self.renaming.views.push(view);
        }
        self.straddles |= self.model.entities.iter().any(|(id, entity)| {
            let is_shared = |&id: &EntityId| self.is_shared(Relation::Live(id));
            (entity.concrete.iter()).any(|row| is_shared(row) != is_shared(&id))
        });
        Ok(())
    }

    /// Returns the fields that both versions have, but that each needs its own copy of.
    fn add_fields(&mut self, versions: [Version; 2]) -> Vec<[FieldId; 2]> {
        let [old, new] = versions.map(|version| version.model);
        let relations = |id| [Relation::Field(id), Relation::Stale(id)];
        self.private[0].extend(old.fields.ids().flat_map(relations));
        let mut twins = Vec::new();
        for (id, field) in new.fields.iter() {
            let twin = (old.fields.ids()).find(|&twin| path(old, twin) == path(new, id));
            let twin = twin.filter(|_| !versions[1].is_untouched(id));
            let copy = Field {
                owner: self.renaming.views[field.owner],
                ty: self.renaming.ty(&field.ty),
                span: self.renaming.span(field.span),
                ..field.clone()
            };
            let merged = match twin {
                Some(twin) if self.can_share(&old.fields[twin], &copy) => {
                    self.private[0].retain(|relation| !relations(twin).contains(relation));
                    twin
                }
                _ => {
                    let copy = self.model.fields.push(copy);
                    self.private[1].extend(relations(copy));
                    twins.extend(twin.map(|twin| [twin, copy]));
                    copy
                }
            };
            self.renaming.fields.push(merged);
        }
        for (id, entity) in new.entities.iter() {
            let merged = &mut self.model.entities[self.renaming.entities[id]];
            for (list, more) in [
                (&mut merged.fields, &entity.fields),
                (&mut merged.incoming, &entity.incoming),
            ] {
                let more = more.iter().map(|&field| self.renaming.fields[field]);
                list.extend(more.filter(|&f| self.private[1].contains(&Relation::Field(f))));
            }
        }
        twins
    }

    fn can_share(&self, old: &Field, new: &Field) -> bool {
        let all_shared = |types: &BTreeSet<EntityId>| self.shared(types) == *types;
        (old.owner, &old.ty, old.on_delete, old.may_dangle)
            == (new.owner, &new.ty, new.on_delete, new.may_dangle)
            && all_shared(&self.model.entities[old.owner].concrete)
            && all_shared(&targets(old))
    }

    /// Tells apart the inverses that the two versions would give an unaffected type.
    fn name_inverses(&mut self, twins: &[[FieldId; 2]]) {
        let fields = self.model.fields.clone();
        let of_side = |side: usize| {
            let private = &self.private[side];
            (fields.iter()).filter(move |(id, _)| private.contains(&Relation::Field(*id)))
        };
        for (side, (type_prefix, prefix)) in PREFIXES.into_iter().enumerate() {
            for (id, field) in of_side(side) {
                let owner = &self.model.entities[field.owner].name;
                let twin = (owner.strip_prefix(type_prefix))
                    .map(|name| format!("{}{name}", PREFIXES[1 - side].0));
                let in_both = twins.iter().any(|pair| pair[side] == id)
                    || (self.model.entities.iter()).any(|(_, e)| Some(&e.name) == twin.as_ref())
                    || of_side(1 - side).any(|(_, other)| other.inverse == field.inverse);
                if in_both && !self.shared(&targets(field)).is_empty() {
                    let inverse = field.inverse.as_ref().map(|name| format!("{prefix}{name}"));
                    self.model.fields[id].inverse = inverse;
                }
            }
        }
    }

    /// On unaffected rows, the copies hold the same unaffected things and the same marks, and
    /// both or neither link into the affected part.
    fn add_agreement(&mut self, twins: [FieldId; 2]) {
        let Field {
            name, owner, span, ..
        } = self.model.fields[twins[0]].clone();
        let owners = self.shared(&self.model.entities[owner].concrete);
        if owners.is_empty() {
            return;
        }
        let owner = self.model.entities[owner].name.clone();
        let owners = SetExpr::All(self.add_view(&owner, owners));
        let row = self.model.bound_names.push("row".to_owned());
        let binary = |op, a: &SetExpr, b: &SetExpr| {
            SetExpr::Binary(op, Box::new(a.clone()), Box::new(b.clone()))
        };
        let [old, new] = [0, 1].map(|side| {
            let field = twins[side];
            self.model.fields[field]
                .name
                .insert_str(0, PREFIXES[side].1);
            let all = targets(&self.model.fields[field]);
            let affected = &all - &self.shared(&all);
            let view = self.add_view("affected rows", affected);
            self.target_views.insert(view);
            let affected = SetExpr::All(view);
            let held = SetExpr::Follow(Box::new(SetExpr::Bound(row)), vec![Step::Forward(field)]);
            (
                binary(SetOp::Difference, &held, &affected),
                Box::new(Formula::Some(binary(SetOp::Intersection, &held, &affected))),
                binary(SetOp::Intersection, &SetExpr::Stale(field), &owners),
            )
        });
        let each = Formula::And(vec![
            Formula::Equal(old.0, new.0),
            Formula::Iff(old.1, new.1),
        ]);
        let formula = Formula::And(vec![
            Formula::Quantified(Quantifier::Forall, row, owners, Box::new(each)),
            Formula::Equal(old.2, new.2),
        ]);
        let claim = Claim {
            name: format!("{owner}.{name}.agrees"),
            formula,
            span,
        };
        let kind = RuleKind::Invariant;
        (self.agreements).push(self.model.rules.push(Rule { kind, claim }));
    }
}

fn targets(field: &Field) -> BTreeSet<EntityId> {
    match &field.ty.kind {
        Kind::Objects(types) => types.clone(),
        _ => BTreeSet::new(),
    }
}

fn path(model: &Model, field: FieldId) -> (&str, &str) {
    let field = &model.fields[field];
    (&model.entities[field.owner].name, &field.name)
}

/// Whether a type has rows of its own, and which fields that anything touches.
fn outline<'a>(version: Version<'a>, id: EntityId) -> (bool, BTreeSet<(&'a str, &'a str)>) {
    let entity = &version.model.entities[id];
    let fields = entity
        .fields
        .iter()
        .filter(|&&id| !version.is_untouched(id));
    let fields = fields.map(|&field| path(version.model, field));
    (entity.concrete.contains(&id), fields.collect())
}
