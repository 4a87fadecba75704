//! No input overflows the stack, fills the memory or panics.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::{check, messages, with_schema};

fn assert_refused(spec: &str, reason: &str) {
    let errors = messages(with_schema(spec));
    assert!(
        matches!(&errors[..], [only] if only.contains(reason)),
        "{errors:?}"
    );
}

/// Procedures that each call the one before, and an action that calls the last.
fn call_chain(length: usize, calls: usize, first: &str) -> String {
    let each = (1..=length).map(|at| {
        let body = format!("call: p{}(),", at - 1).repeat(calls);
        format!("  p{at}: {{do: [{body}]}}\n")
    });
    let each: String = each.collect();
    format!(
        "procedures:\n  p0: {{do: [{first}]}}\n{each}actions: {{a: {{do: [call: p{length}()]}}}}"
    )
}

#[test]
fn deep_expressions() {
    for (before, after) in [
        ("(", ""),
        ("not ", ""),
        ("true implies ", ""),
        ("filter(x in ", ""),
        ("forall x in User | ", ""),
        ("", ".boss"),
        ("", " + User"),
    ] {
        let (before, after) = (before.repeat(5000), after.repeat(5000));
        assert_refused(
            &format!("invariants:\n  a: {before}User{after}"),
            "nested more than",
        );
    }
    let long = vec!["some User"; 5000].join(" and ");
    assert!(with_schema(&format!("invariants:\n  a: {long}")).is_ok());
}

#[test]
fn the_deepest_spec_fits_on_the_stack() {
    let deep = format!("require: {}true", "not ".repeat(98));
    assert!(with_schema(&call_chain(62, 1, &deep)).is_ok());
    let deep = format!("require: {}true{}", "(".repeat(98), ")".repeat(98));
    let body = format!("{}{deep}{}", "{maybe: [".repeat(60), "]}".repeat(60));
    assert!(with_schema(&format!("actions: {{a: {{do: [{body}]}}}}")).is_ok());
}

#[test]
fn deep_or_explosive_yaml() {
    assert_refused(
        &format!("actions: {}{}", "[".repeat(200), "]".repeat(200)),
        "nested more than",
    );
    for (width, reason) in [(1, "nested more than"), (9, "expand to too much")] {
        let each =
            (1..200).map(|at| format!("- &a{at} [{}]\n", format!("*a{},", at - 1).repeat(width)));
        assert_refused(
            &format!("actions:\n- &a0 x\n{}", each.collect::<String>()),
            reason,
        );
    }
}

#[test]
fn deep_or_explosive_calls() {
    assert_refused(&call_chain(3000, 1, ""), "nested more than");
    let wide = format!("require: {}", vec!["true"; 500].join(" or "));
    assert_refused(&call_chain(40, 2, &wide), "too large");
}

#[test]
fn damaged_specs_give_errors_that_render() {
    let pieces = [
        "!", "#", ",", "\"", "'", "\n", "\r", "\t", ": ", "- ", "é", "(", "[", "{", "*a", "&a ",
        "|", "\\", "\0",
    ];
    let original: Vec<char> = include_str!("../../../specs/blog.yaml").chars().collect();
    let mut rng = Pcg64::seed_from_u64(1);
    let mut refused = 0;
    for _ in 0..300 {
        let mut text = original.clone();
        for _ in 0..2 {
            let at = rng.random_range(0..text.len() - 8);
            let piece = pieces.choose(&mut rng).unwrap();
            text.splice(at..at + rng.random_range(0..8), piece.chars());
        }
        if let Err(errors) = check(&String::from_iter(text)) {
            assert!(errors.to_string().contains("--> spec.yaml:"));
            refused += 1;
        }
    }
    assert!(refused > 200, "{refused}");
}
