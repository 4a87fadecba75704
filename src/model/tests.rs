//! Footprints and walks, on a small model.

use super::Relation::{Field as Link, Live, Stale, Var};
use super::*;

const USER: EntityId = EntityId(0);
const POST: EntityId = EntityId(1);
const REPLY: EntityId = EntityId(2);
const AUDIT: EntityId = EntityId(3);
const AUTHOR: FieldId = FieldId(0);
const PARENT: FieldId = FieldId(1);
const KEPT: FieldId = FieldId(2);
const SEEN: FieldId = FieldId(3);
const OUTER: VarId = VarId(0);
const INNER: VarId = VarId(1);

fn objects(entity: EntityId) -> Type {
    Type {
        kind: Kind::Objects([entity].into()),
        multiplicity: Multiplicity::AtMostOne,
    }
}

fn model() -> Model {
    let mut model = Model::default();
    for (name, id) in [
        ("User", USER),
        ("Post", POST),
        ("Reply", REPLY),
        ("Audit", AUDIT),
    ] {
        let (fields, incoming) = (Vec::new(), Vec::new());
        model.entities.push(Entity {
            name: name.into(),
            concrete: [id].into(),
            fields,
            incoming,
            methods: Default::default(),
        });
    }
    for (name, owner, target, on_delete) in [
        ("author", POST, USER, OnDelete::Cascade),
        ("parent", REPLY, POST, OnDelete::Cascade),
        ("kept", AUDIT, REPLY, OnDelete::Restrict),
        ("seen", AUDIT, POST, OnDelete::Dangle),
    ] {
        let (name, ty, span) = (name.into(), objects(target), Span::default());
        let id = model.fields.push(Field {
            name,
            owner,
            ty,
            inverse: None,
            on_delete,
            may_dangle: false,
            span,
        });
        model.entities[owner].fields.push(id);
        model.entities[target].incoming.push(id);
    }
    model
}

fn stmt(id: u32, kind: StmtKind) -> Stmt {
    Stmt {
        id: StmtId(id),
        span: Span::default(),
        kind,
        allows_use_after_delete: false,
        approximates: None,
    }
}

fn action(body: Block) -> Action {
    let mut variables = Table::default();
    for name in ["outer", "inner"] {
        variables.push(Variable {
            name: name.into(),
            ty: objects(USER),
            reassigned: true,
        });
    }
    Action {
        name: "act".into(),
        variables,
        body,
        ..Action::idle(Span::default())
    }
}

fn footprint(kind: StmtKind) -> Footprint {
    let action = action(vec![stmt(0, kind)]);
    model().footprint(&action, &action.body)
}

#[test]
fn a_link_reads_the_liveness_of_both_ends() {
    let bound = BoundId(0);
    let author = SetExpr::Follow(Box::new(SetExpr::Bound(bound)), vec![Step::Forward(AUTHOR)]);
    let authored = SetExpr::Filter(
        bound,
        Box::new(SetExpr::All(POST)),
        Box::new(Formula::Some(author)),
    );
    assert_eq!(model().kind_of(None, &authored), objects(POST).kind);
    let reads = model().reads(None, &Formula::Some(authored));
    assert_eq!(reads, [Live(USER), Live(POST), Link(AUTHOR)].into());
}

#[test]
fn a_closure_reads_what_later_steps_read() {
    let steps = vec![Step::Backward(AUTHOR), Step::Backward(PARENT)];
    let below = Formula::Some(SetExpr::Closure(Box::new(SetExpr::Var(OUTER)), steps));
    assert_eq!(
        model().reads(Some(&action(Vec::new())), &below),
        [
            Var(OUTER),
            Live(USER),
            Live(POST),
            Live(REPLY),
            Link(AUTHOR),
            Link(PARENT)
        ]
        .into()
    );
}

#[test]
fn a_delete_reaches_through_cascades() {
    let found = footprint(StmtKind::Delete(SetExpr::All(USER)));
    assert_eq!(found.deletes, [USER, POST, REPLY].into());
    assert_eq!(found.restricts, [KEPT].into());
    assert_eq!(
        found.writes,
        [Live(USER), Live(POST), Live(REPLY), Stale(SEEN)].into()
    );
    let consulted = [
        Link(AUTHOR),
        Link(PARENT),
        Link(KEPT),
        Link(SEEN),
        Live(AUDIT),
    ]
    .into();
    assert_eq!(found.reads, &found.writes | &consulted);
}

#[test]
fn a_create_writes_its_fields() {
    let with = vec![(AUTHOR, SetExpr::Var(OUTER))];
    let found = footprint(StmtKind::Create {
        entity: POST,
        binds: None,
        with,
        stale: Vec::new(),
    });
    assert_eq!(found.creates, [POST].into());
    assert_eq!(found.writes, [Live(POST), Link(AUTHOR)].into());
    assert_eq!(found.reads, [Var(OUTER), Live(USER)].into());
}

#[test]
fn only_assignment_clears_a_mark() {
    let set = |op| {
        let (owners, value) = (SetExpr::All(AUDIT), SetExpr::Empty);
        footprint(StmtKind::SetField {
            owners,
            fields: vec![SEEN],
            op,
            value,
            stale: false,
        })
    };
    assert_eq!(
        set(WriteOp::Assign).writes,
        [Link(SEEN), Stale(SEEN)].into()
    );
    assert_eq!(set(WriteOp::Remove).writes, [Link(SEEN)].into());
    assert_eq!(
        set(WriteOp::Remove).reads,
        [Link(SEEN), Live(AUDIT), Live(POST)].into()
    );
}

#[test]
fn nested_blocks_are_walked_and_local_variables_are_not_writes() {
    let clear = |id, var| stmt(id, StmtKind::SetVar(var, WriteOp::Assign, SetExpr::Empty));
    let first = vec![
        stmt(1, StmtKind::Let(INNER, SetExpr::Empty)),
        clear(2, INNER),
    ];
    let action = action(vec![
        stmt(0, StmtKind::Maybe(first, vec![clear(3, OUTER)])),
        clear(4, OUTER),
    ]);
    let order: Vec<u32> = statements(&action.body)
        .iter()
        .map(|stmt| stmt.id.0)
        .collect();
    assert_eq!(order, [0, 1, 2, 3, 4]);
    let maybe = action.statement(StmtId(0)).unwrap();
    assert!(maybe.contains(StmtId(0)) && maybe.contains(StmtId(3)) && !maybe.contains(StmtId(4)));
    assert_eq!(
        model().footprint(&action, &action.body[..1]).writes,
        [Var(OUTER)].into()
    );
    let restrict = Property::Avoids(Failure::Restrict(KEPT));
    assert_eq!(
        model().property_name(&action, &restrict),
        "Audit.kept.restrict"
    );
}
