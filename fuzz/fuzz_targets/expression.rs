//! Any text, in each place where a spec takes an expression or the head of a statement.

#![no_main]

use coexec::Spec;
use libfuzzer_sys::fuzz_target;

const SCHEMA: &str = "
entities:
  User: {fields: {name: value, admin: bool, boss: {type: User, inverse: staff}}}
  Post: {fields: {author: {type: User, inverse: posts}, state: [draft, published], tags: set value}}
procedures:
  drop: {params: {p: Post}, do: [delete: p]}
";

/// Each `@` stands for the text.
const STATEMENTS: [&str; 6] = [
    "{require: @}",
    "{let: @}",
    "{set: @}",
    "{call: @}",
    "{delete: @}",
    "{for: @, do: []}",
];

fuzz_target!(|text: &str| {
    // Quoted, the text can't become YAML of its own, such as an `include`.
    let quoted = serde_json::Value::from(text).to_string();
    let body = STATEMENTS[text.len() % STATEMENTS.len()].replace('@', &quoted);
    let action = format!("actions: {{a: {{params: {{user: User, post: Post}}, do: [{body}]}}}}");
    for place in [format!("invariants: {{i: {quoted}}}"), action] {
        if let Err(errors) = Spec::parse("spec.yaml", &format!("{SCHEMA}{place}")) {
            assert!(errors.render(false).contains("spec.yaml:"));
        }
    }
});
