//! The constraints against `lower`, which has the last word on shapes.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Clash, Constraints};
use crate::infer::{Class, Dialect, Guess, Guesser, Nature, Scope};
use crate::lower;
use crate::source::{Snippet, Values};
use crate::syntax::Sign;
use crate::term::{Link, Name, Side, Stem, words};

const READINGS: usize = 2;

/// Gives each name a class by its spelling and a seed, unless it is listed.
#[derive(Clone, Debug, Default)]
struct Drawn {
    seed: Option<u64>,
    listed: Vec<(Name, Guess)>,
}

impl Guesser for Drawn {
    fn guess(&self, name: &Name) -> Guess {
        use Class::*;
        let listed = self.listed.iter().find(|it| it.0 == *name).map(|it| it.1.clone());
        let Some(seed) = self.seed.filter(|_| listed.is_none()) else {
            return listed.unwrap_or(guess(Scalar, ""));
        };
        let seed =
            name.to_string().bytes().fold(seed, |it, byte| it * 31 % 999_983 + u64::from(byte));
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let class = pick(&mut rng, &[Scalar, Scalar, Scalar, Vector, Vector, Row, Matrix, Matrix]);
        guess(class, pick(&mut rng, &["", "", "", "mm", "mn", "nm"]))
    }

    fn is_function(&self, name: &Name) -> bool {
        name.stem.light() == Some('f')
    }

    fn variables(&self, _: &Name) -> Vec<Stem> {
        Vec::new()
    }

    fn prime_transposes(&self, _: &Name) -> bool {
        self.seed.is_some_and(|it| it % 2 == 0)
    }

    fn t_transposes(&self) -> bool {
        false
    }

    fn nature(&self, _: &Name) -> Option<Nature> {
        None
    }

    fn dialect(&self) -> Dialect {
        Dialect::default()
    }
}

fn pick<T: Copy>(rng: &mut ChaCha8Rng, items: &[T]) -> T {
    items[rng.random_range(0..items.len())]
}

fn name(letter: char) -> Name {
    Name::bare(Stem::plain(letter))
}

fn guess(class: Class, sizes: &str) -> Guess {
    Guess { class, values: Values::Real, sizes: [0, 1].map(|at| sizes.chars().nth(at).map(name)) }
}

fn link(left: &str, right: &str) -> Link {
    let [left, right] = [left, right].map(|latex| Side::parse(&Snippet::standalone("", latex)));
    Link { head: left.clone(), left, sign: Sign::Equal, right, wrt: Vec::new() }
}

fn scope(guesser: &Drawn) -> Scope {
    Scope::default().with_guesser(Arc::new(guesser.clone()))
}

/// Collects once, and solves under each seed. Gives the number of clashes, and what is wrong with
/// any: `lower` reads the link, as it is guessed or with only the clash's own guesses kept.
fn check(left: &str, right: &str, seeds: std::ops::Range<u64>) -> (usize, Vec<String>) {
    let (link, drawn) = (link(left, right), |seed| Drawn { seed: Some(seed), listed: Vec::new() });
    let constraints = Constraints::of(&link, &scope(&drawn(seeds.start)), READINGS);
    let (mut count, mut faults) = (0, Vec::new());
    // What a prime means is no guess of a class, so the seeds keep their parity.
    for seed in seeds.step_by(2) {
        let Some(Clash { names, .. }) = constraints.clashes(&drawn(seed)).pop() else { continue };
        count += 1;
        let listed: Vec<_> = names.iter().map(|it| (*it, drawn(seed).guess(it))).collect();
        for guesser in [drawn(seed), Drawn { seed: Some(seed + 1_000), listed }] {
            let attempt = lower::attempt_at_most(&link, &scope(&guesser), READINGS);
            if attempt.readings.is_ok() {
                let classes: Vec<_> = (attempt.asked.iter())
                    .map(|it| format!("{it}: {:?}", guesser.guess(it).class))
                    .collect();
                let names: Vec<_> = names.iter().map(Name::to_string).collect();
                faults
                    .push(format!("{left} = {right} is read with {classes:?}, despite {names:?}"));
            }
        }
    }
    faults.truncate(1);
    (count, faults)
}

fn assert_sound(checks: impl Iterator<Item = (usize, Vec<String>)>, fewest_clashes: usize) {
    let (counts, faults): (Vec<_>, Vec<_>) = checks.unzip();
    let (count, faults) = (counts.iter().sum::<usize>(), faults.concat());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count >= fewest_clashes, "only {count} clashes were found");
}

#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "a", "b", "x", "A", "B", "X", "T", "N", "I", "0", "2", "e", r"\pi", r"\mathbf{u}", r"\mathbf{X}",
    "x_i", "x_1", "A_{ij}", "x^*", "x^{(i)}", "x^k", "A^T", r"x^\top", "x'", "A^{-1}", r"\bar{x}",
    r"\mathbf{u}_i", r"\mathbf{x}_i", "I_N", r"\mathbf{1}", "(1 - 1)", "f(x)", "p(x)", "A(x)",
];

/// Each `#` is a smaller formula.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "# + #", "# - #", "# #", "# # #", r"# \cdot #", r"# \times #", "# / #", r"# \odot #", "(-#)",
    r"# \otimes #", "(#)", "(# + #)", r"(#)^\top", "(#)^T", "(#)'", "(#)^{-1}", "(#)^2", "(#)^{#}",
    r"\frac{#}{#}", r"\sqrt{#}", "|#|", r"\|#\|^2", r"\ln #", r"\exp(#)", "e^{#}", r"\det(#)",
    r"\operatorname{tr} #", r"\sum_{i=1}^N #", r"\sum_i #", r"\prod_{i=1}^T #", r"\mathbb{E}[#]",
    r"\frac{\partial (#)}{\partial x}", r"\frac{\partial}{\partial a} #", r"\int_0^b # \, da",
    "f(#)", "[#, #]", r"\begin{pmatrix} # \\ # \end{pmatrix}", r"\operatorname{diag}(#)",
];

fn formula(rng: &mut ChaCha8Rng, depth: usize) -> String {
    if depth == 0 || rng.random_range(0..4) == 0 {
        return pick(rng, LEAVES).into();
    }
    let mut pieces = pick(rng, FORMS).split('#');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| text + &formula(rng, depth - 1) + piece)
}

#[test]
fn no_clash_is_found_in_a_random_link_that_lowers() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let checks = (0..1_500).map(|at| {
        let (left, right) = (formula(&mut rng, 2), formula(&mut rng, 1));
        check(&left, &right, at..at + 12)
    });
    assert_sound(checks, 3_000);
}

/// A letter or a function that `lower` gives a new meaning must be left open by the constraints.
#[test]
fn no_clash_is_found_where_a_letter_has_a_meaning_of_its_own() {
    let letters = ('a'..='z').chain('A'..='Z').chain('α'..='ω').chain("ΓΔΘΛΦΨΩϵ".chars());
    let fonts = |it| [format!("{it}"), format!(r"\mathbf{{{it}}}"), format!(r"\mathcal{{{it}}}")];
    let uses =
        ["#", "#(x)", "#(x + y)", "#[x]", "#_i(x)", "#(x, y)", "#(x | y, z)", "#_{ij}", "# x"];
    let lettered = letters.flat_map(fonts).flat_map(|it| uses.map(|text| text.replace('#', &it)));
    let functions = words::PREFIX.iter().chain(words::BRACKETED);
    let applied = functions.map(|row| format!(r"\operatorname{{{}}}(x)", row[0]));
    assert_sound(lettered.chain(applied).map(|left| check(&left, "w", 0..16)), 3_000);
}

#[test]
fn a_clash_names_just_the_guesses_behind_it() {
    let listed = [
        ('A', guess(Class::Matrix, "")),
        ('X', guess(Class::Matrix, "nd")),
        ('u', guess(Class::Vector, "")),
        ('v', guess(Class::Vector, "")),
        ('y', guess(Class::Vector, "n")),
    ];
    let guesser = Drawn { seed: None, listed: listed.map(|(it, guess)| (name(it), guess)).into() };
    for (left, right, expected) in [
        (r"A u + v", r"v", ""),
        (r"u^\top v A + c I", r"0", ""),
        (r"u \cdot v", r"c", ""),
        (r"\operatorname{tr}(A) + u", r"v", "u"),
        (r"u v + A", r"A", "uv"),
        (r"c^\top", r"b", "c"),
        (r"\ln A + \frac{b}{u}", r"c", "A, u"),
        (r"X y", r"u", "Xy with sizes"),
        (r"\sum_{i=1}^N \frac{A}{N}", r"c", "Ac"),
        (r"\frac{\partial A}{\partial u}", r"v", "Au"),
        (r"\begin{pmatrix} u + c \\ b \end{pmatrix}", r"v", "uc"),
    ] {
        let constraints = Constraints::of(&link(left, right), &scope(&guesser), READINGS);
        let shown = |Clash { names, has_sizes }| {
            let names: String = names.iter().map(Name::to_string).collect();
            names + if has_sizes { " with sizes" } else { "" }
        };
        let found: Vec<_> = constraints.clashes(&guesser).into_iter().map(shown).collect();
        assert_eq!(found.join(", "), expected, "{left} = {right}");
    }
}
