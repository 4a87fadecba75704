//! What the prelude has worked out, as data to deserialise.

use serde_json::{Map, Value as Json, json};

use crate::import::eval::{Item, Machine, Value};

pub fn to_json(machine: &mut Machine, value: &Value) -> Json {
    let unknown = || json!({"unknown": true});
    match machine.narrow(value) {
        Value::Nil => Json::Null,
        Value::Bool(term) => term.known().map_or_else(unknown, Json::Bool),
        Value::Int(number) => number.into(),
        Value::Str(text) | Value::Sym(text) => text.to_string().into(),
        Value::Class(class) => machine.classes[class].name.to_string().into(),
        value @ Value::Object(..) if machine.is_array(&value) || machine.is_hash(&value) => {
            let items = machine.items(&value);
            if !items.iter().all(Item::is_certain) {
                return unknown();
            }
            if machine.is_array(&value) {
                return items
                    .iter()
                    .map(|item| to_json(machine, &item.value))
                    .collect();
            }
            let pairs = items.iter().filter_map(|it| {
                Some((
                    it.key.as_ref()?.name()?.to_string(),
                    to_json(machine, &it.value),
                ))
            });
            pairs.collect::<Map<_, _>>().into()
        }
        _ => unknown(),
    }
}
