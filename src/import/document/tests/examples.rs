//! What the text looks like.

use super::*;
use crate::import::document::{Claim, MARK, Note, Param, Unread, Variable, Written};
use crate::model::{ActionId, BoundId, Formula, Quantifier, VarId, WriteOp, statements};

fn variable(action: &mut Action, hint: &str, ty: Type) -> VarId {
    let hint = hint.to_owned();
    action.variables.push(Variable { hint, ty })
}

fn parameter(action: &mut Action, hint: &str, ty: Type, is_optional: bool) -> SetExpr {
    let var = variable(action, hint, ty);
    action.params.push(Param {
        var,
        is_optional,
        source: crate::import::document::Source::Other,
    });
    SetExpr::Var(var)
}

fn assign(var: VarId, value: SetExpr) -> Kind {
    Kind::Assign(var, WriteOp::Assign, value)
}

fn set(owners: &SetExpr, field: FieldId, value: SetExpr) -> Kind {
    Kind::SetField {
        owners: owners.clone(),
        field,
        op: WriteOp::Assign,
        value,
    }
}

fn with(actions: impl IntoIterator<Item = Action>) -> Document {
    let actions = actions.into_iter().collect();
    Document {
        actions,
        ..schema()
    }
}

fn update() -> Action {
    let mut update = action("PostsController#update");
    let post = parameter(&mut update, "@post", row(&[POST]), false);
    let states = one(Members::Enum(vec![DRAFT, PUBLISHED]));
    let state = parameter(&mut update, "params[:state]", states, true);
    let subject = variable(&mut update, "subject", row(&[USER, POST]));
    let user = variable(&mut update, "User", row(&[USER]));
    let saved = variable(&mut update, "saved?", one(Members::Bool));
    let is_admin = Formula::Some(follow(SetExpr::Var(user), ADMIN));
    let promote = vec![
        at(4, Kind::PickOne(user, SetExpr::All(USER))),
        at(5, assign(subject, SetExpr::Var(user))),
        at(6, assign(saved, SetExpr::Truth(is_admin.into()))),
    ];
    let note = Kind::Create {
        entity: NOTE,
        binds: None,
        with: vec![(SUBJECT, SetExpr::Var(subject))],
    };
    update.body = vec![
        at(1, set(&post, STATE, state)),
        at(3, assign(subject, post.clone())),
        Statement {
            approximates: Some("a condition: `rand # 2`".to_owned()),
            ..at(4, Kind::Maybe(promote, Vec::new()))
        },
        at(
            8,
            Kind::If(
                Formula::Some(SetExpr::Var(saved)),
                vec![at(8, note)],
                vec![],
            ),
        ),
        at(9, set(&post, AUTHOR, SetExpr::Var(user))),
    ];
    update
}

#[test]
fn a_small_document_is_written_inline() {
    let mut document = with([update()]);
    let (id, user) = (BoundId(7), SetExpr::Bound(BoundId(7)));
    let staff = SetExpr::Follow(user.clone().into(), vec![Step::Backward(BOSS)]);
    let has_name = Formula::Some(follow(user, NAME));
    let inner = Formula::Quantified(Quantifier::Forall, id, staff, has_name.into());
    document.invariants.push(Claim {
        name: "User: staff are named".to_owned(),
        formula: Formula::Quantified(Quantifier::Forall, id, SetExpr::All(USER), inner.into()),
        place: place(2),
    });
    document.notes.push(Note {
        heading: "Not read".to_owned(),
        items: vec![(place(12), "a call of `send`".to_owned())],
    });
    let text = document.write("coexec import rails", "../shop");
    assert!(text.starts_with(MARK));
    load(&text);
    insta::assert_snapshot!(text);
}

#[test]
fn any_text_stays_where_it_is_put() {
    let nasty = [
        "a\nb: c",
        "\r- x",
        "\u{85}y: [",
        "\u{2028}z",
        "' \" # {a}, ",
        "no",
        "é\0",
    ];
    for words in nasty {
        let mut odd = action(words);
        odd.place.file = words.into();
        parameter(&mut odd, words, row(&[USER]), false);
        odd.unread.push(Unread {
            place: Place::default(),
            what: words.to_owned(),
            writes: None,
        });
        let mut document = with([odd]);
        document.notes.push(Note {
            heading: words.to_owned(),
            items: vec![(document.actions[0].place.clone(), words.to_owned())],
        });
        let model = load(&document.write("coexec import rails", words));
        assert_eq!(model.actions.len(), 1);
        assert_eq!(model.actions[ActionId(0)].name, words);
    }
}

#[test]
fn an_action_keeps_what_it_says_of_itself() {
    let mut document = with([Action {
        is_atomic: false,
        on_demand: true,
        routes: vec!["DELETE /users/:id".to_owned(), "GET /{a},b".to_owned()],
        destroys: Some(USER),
        is_reached: false,
        may_fail: vec!["none: yet".to_owned()],
        ..action("User.destroy")
    }]);
    document.constraints.push(Claim {
        name: "none: yet".to_owned(),
        formula: Formula::Const(true),
        place: Place::default(),
    });
    let text = text(&document, EAGER);
    let model = load(&text);
    let read = &model.actions[ActionId(0)];
    assert!(!read.atomic && read.deferred && read.on_demand && !read.reached);
    assert_eq!(read.routes, document.actions[0].routes);
    assert_eq!(read.may_fail.len(), 1);
    assert_eq!(
        load(&format!("{text}never_deleted: [User]")).actions.len(),
        0
    );
}

#[test]
fn an_empty_document_loads() {
    let model = load(&Document::default().write("coexec import sql", ""));
    assert_eq!(model.entities.len(), 0);
}

/// Twelve writes to a user, and whether they went through.
fn save(user: &SetExpr, saved: VarId) -> Vec<Statement> {
    let writes = (20..32).map(|line| at(line, set(user, BOSS, follow(user.clone(), BOSS))));
    let truth = SetExpr::Truth(Formula::Some(user.clone()).into());
    writes.chain([at(32, assign(saved, truth))]).collect()
}

fn saver(number: u32) -> Action {
    let mut each = action(&format!("save_{number}"));
    let user = parameter(&mut each, &format!("user {number}"), row(&[USER]), false);
    let saved = variable(&mut each, "saved", one(Members::Bool));
    each.body = save(&user, saved);
    let test = Formula::Some(SetExpr::Var(saved));
    each.body.push(at(100 + number, Kind::Require(test)));
    each.unread.extend((1..9).map(|line| Unread {
        place: place(line),
        what: "a call of `audit`".to_owned(),
        writes: Some(vec![Written::Entity(NOTE), Written::Field(NAME)]),
    }));
    each
}

#[test]
fn what_repeats_in_a_large_document_is_written_once() {
    let few = with((0..3).map(saver)).write("coexec import rails", "");
    assert!(!few.contains("- call: "), "{few}");

    let text = with((0..40).map(saver)).write("coexec import rails", "");
    assert_eq!(text.matches("user.rb:25\n").count(), 1, "{text}");
    assert_eq!(text.matches("`audit`").count(), 8, "{text}");
    assert!(text.contains("- call: user_save(user_39, saved)"), "{text}");
    let model = load(&text);
    assert!(model.actions.iter().all(|(_, each)| each.unread.len() == 8));
}

#[test]
fn calls_never_take_an_action_past_the_limit_on_depth() {
    // Each is the one before it in one more block, so that every level is worth a procedure.
    let nested = |levels: u32| {
        let mut each = saver(levels);
        each.body.pop();
        for level in 0..levels {
            let mut inner = save(&SetExpr::Var(VarId(0)), VarId(1));
            inner
                .iter_mut()
                .for_each(|each| each.place.line += 100 * level);
            inner.append(&mut each.body);
            each.body = vec![at(level + 1, Kind::Maybe(inner, Vec::new()))];
        }
        each
    };
    let text = text(&with((0..50).map(nested)), EAGER);
    assert!(text.contains("- call: "));
    let model = load(&text);
    assert!(statements(&model.actions[ActionId(49)].body).len() > 49 * 14);
}
