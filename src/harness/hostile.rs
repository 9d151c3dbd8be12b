//! The invariants on inputs that no author would write, and on those that fuzzing has found.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::invariants;

/// What the readers and the parser stop at.
const PIECES: &str = "$ $$ \\ \\[ \\] \\( { } [ ] ( ) | ^ _ & = % # ` ``` ```math ```{math} > - \
    <!-- --> <img src=\" \" ![ ]( .latex? %5C [tex: {% %} --- ::: \n \n\n \r \t a é 式 2 \
    \\begin{align} \\end{align} \\def\\b #1 \\b \\left \\frac derivcheck [[step]] math=' ' \
    .. math:: (\\#eq:";

fn soup() -> impl Strategy<Value = String> {
    let pieces: Vec<_> = PIECES.split(' ').chain([" "; 4]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

fn check_readers(input: &[u8]) {
    invariants::formula(input);
    invariants::document(input);
    invariants::step_file(input);
}

#[test]
fn damaged_characters_in_a_row_have_places_in_order() {
    check_readers(b"\xEF\xBB\xBF[[step]]\nid = 'a'\nmath = 'x\xE0\x87\xDF\xC2\xDF\x87\xDF\x9A'");
    check_readers(b"\xEF\xBB\xBF$a\xE0\x87$");
}

#[test]
fn a_macro_that_reorders_its_arguments_can_be_edited() {
    for body in ["#2 #1", "#1 q #1", r"(#1 \end{align} q r s)"] {
        let formula = r"\f{a + b}{c} = \f{a}{c} - 2\f{b}{a c + b} = \f{a}{c} - \f{b}{c}";
        invariants::verdict(format!("$$\\newcommand{{\\f}}[2]{{{body}}} {formula}$$").as_bytes());
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_is_read_at_true_places(text in soup()) {
        check_readers(text.as_bytes());
        invariants::verdict(text.as_bytes());
    }
}
