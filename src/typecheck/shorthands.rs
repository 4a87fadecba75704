//! An application's own tests and associations, such as `user.administrator?` and `room.users`.

use std::mem;

use super::body::Body;
use super::entities::Schema;
use super::typed::{Typed, disjunction};
use super::types;
use crate::model::{Formula, Kind, Quantifier, SetExpr, SetOp};
use crate::syntax::ast::Shorthand;

impl<'a> Schema<'a> {
    /// Those of this name that any of the types has. A field of the name comes first.
    pub fn shorthands_on(&self, owners: &Kind, name: &str) -> Vec<&'a Shorthand> {
        let Kind::Objects(types) = owners else {
            return Vec::new();
        };
        let applies = |each: &&Shorthand| {
            let entity = self.entity_ids.get(each.entity.as_str());
            entity.is_some_and(|&it| !self.entities[it].family.is_disjoint(types))
                && (types.iter()).all(|&it| !self.entities[it].members.contains_key(name))
        };
        let named = self.shorthands.iter().filter(|each| each.name == name);
        named.filter(applies).collect()
    }
}

impl<'a> Body<'_, 'a> {
    /// As with a field, a test holds of several rows if it holds of any.
    pub fn expand(&mut self, owners: &SetExpr, shorthands: &[&'a Shorthand]) -> Option<Typed> {
        let (mut tests, mut rows, mut kind) = (Vec::new(), None, Kind::Nothing);
        for shorthand in shorthands {
            let outer = mem::take(&mut self.frame);
            let meaning = self.formula(&shorthand.meaning);
            self.frame = outer;
            let Formula::Quantified(_, row, all, body) = meaning? else {
                return None;
            };
            let own = SetExpr::Binary(SetOp::Intersection, Box::new(owners.clone()), Box::new(all));
            let of_some = |body| Formula::Quantified(Quantifier::Exists, row, own, body);
            match *body {
                Formula::Quantified(_, other, SetExpr::All(target), link)
                    if !shorthand.name.ends_with('?') =>
                {
                    let all = Box::new(SetExpr::All(target));
                    let found = SetExpr::Filter(other, all, Box::new(of_some(link)));
                    rows = Some(match rows {
                        Some(before) => {
                            SetExpr::Binary(SetOp::Union, Box::new(before), Box::new(found))
                        }
                        None => found,
                    });
                    let family = self.schema.entities[target].family.clone();
                    kind = types::union(&kind, &Kind::Objects(family))?;
                }
                test => tests.push(of_some(Box::new(test))),
            }
        }
        Some(match rows {
            Some(rows) => Typed::read(rows, kind, false),
            None if tests.len() == 1 => Typed::Truth(tests.pop()?),
            None => Typed::Truth(disjunction(tests)),
        })
    }
}
