use std::path::Path;

use crate::finding::{Checked, Finding, Verdict};
use crate::judge::Trials;
use crate::pipeline::{self, Options};
use crate::report::{Run, text};
use crate::source::{self, Derivation};

const OPTIONS: Options = Options { trials: Trials { seed: 0, count: 32 }, only: None };

const SYMBOLS: &str = r#"
[symbols]
'a, b, c' = "real"
'\alpha, \beta, \lambda' = "positive"
'A, B' = "matrix(M, M)"
'C' = "matrix(N, M)"
'S, S_0, S_N, \Lambda' = "spd(M)"
'x, y, w, m_N' = "vector(M)"
't' = "vector(N)"
"#;

/// A step file with one step; `more` may add keys to it, or further steps.
fn step_file(math: &str, more: &str) -> Derivation {
    let toml = format!("{SYMBOLS}\n[[step]]\nid = \"step\"\nmath = '''\n{math}\n'''\n{more}");
    let loaded = source::load_bytes(Path::new("steps.toml"), toml.into_bytes());
    loaded.derivation.unwrap_or_else(|| panic!("{:?}", loaded.problems))
}

fn check(math: &str, more: &str) -> Checked {
    pipeline::check(&step_file(math, more), &OPTIONS)
}

fn reported(checked: &Checked) -> Vec<&Finding> {
    let findings = checked.groups.iter().flat_map(|group| &group.findings);
    findings
        .filter(|it| matches!(it.verdict, Verdict::Refuted | Verdict::Invalid) && !it.repeats)
        .collect()
}

/// The step's formula after the best repair of each reported link.
fn mended(math: &str) -> String {
    let checked = check(math, "");
    let fixes = reported(&checked).into_iter().filter_map(|finding| finding.fixes.first());
    let mut edits: Vec<_> = fixes.flat_map(|fix| &fix.edits).collect();
    edits.sort_by_key(|edit| edit.place.range.start);
    let mut text = checked.file.text.clone();
    edits
        .iter()
        .rev()
        .for_each(|edit| text.replace_range(edit.place.range.clone(), &edit.replacement));
    text.split("'''").nth(1).unwrap_or_default().trim().to_owned()
}

#[test]
fn each_kind_of_slip_is_mended_in_the_authors_spelling() {
    let table = r"
        (a + b)^2 = a^2 «-|+» 2ab + b^2
        (a + b)^2 = a^2 + «|2»ab + b^2
        (a + b)^2 = a^2 + 2ab + b«|^2»
        (a + b)^3 = a^3 + «2|3»a^2b + 3ab^2 + b^3
        (Ax)^\mathsf{T} y = x^\mathsf{T} A«|^\mathsf{T}» y
        (A S)^{-1} A B = S«|^{-1}» B
        \mathrm{tr}(x y^T A) = y^T «x A|A x»
        S_N (x + y) = S_N x + S_«0|N» y
        \beta (x + y) = \beta x + «\alpha|\beta» y
        A (x + y) = A x + «|A »y
        \ln(\alpha \beta^2) = \ln \alpha + 2 «|\ln »\beta
        a b + a c = a «|(»b + c«|)»
        a (b + c)^2 = a (b^2 + 2bc + c^2«|)»
        a (b + c) = ab + ac«)|»
        a (b + c) = \Bigl[ ab + ac \Bigr«)|]»
        \frac{a}{\alpha} \cdot \frac{\beta}{\lambda} = \frac{«\alpha \lambda|a \beta»}{«a \beta|\alpha \lambda»}
        \exp(\beta \ln \alpha) = «\beta^\alpha|\alpha^{\beta}»
        (a + b)(a - b) c = a«|^2» c «+|-» b^2 c
        (S + \Lambda)^{-1} S S_0 + x y^\top = (\Lambda + S)^{-1} S S_0 + x«^\top|» y«|^\top»";
    let mut wrong = Vec::new();
    for line in table.lines().skip(1) {
        let [before, after] = [0, 1].map(|version| {
            let parts = line.trim().split(['«', '»']).enumerate();
            let chosen = parts.filter_map(|(at, part)| {
                if at % 2 == 0 { Some(part) } else { part.split('|').nth(version) }
            });
            chosen.collect::<String>()
        });
        wrong.extend(
            Some(mended(&before))
                .filter(|found| *found != after)
                .map(|found| format!("{after}  ≠  {found}")),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_typo_in_one_row_is_reported_once_and_is_safe_to_fix() {
    let checked = check(r"(a + b)^2 &= a^2 - 2ab + b^2 \\ &= a (a + 2b) + b^2", "");
    let [finding] = reported(&checked)[..] else { panic!("one typo") };
    assert_eq!(finding.notes[0], "row 2 is the wrong one, since rows 1 and 3 agree");
    assert!(finding.fixes[0].safe && checked.groups[0].findings[1].repeats);
}

#[test]
fn two_typos_in_one_row_are_mended_but_not_safely() {
    let math = r"(S_N x)^\top y + 2a = x^\top S_M y + 3a";
    assert_eq!(mended(math), r"(S_N x)^\top y + 2a = x^\top S_N y + 2a");
    assert!(reported(&check(math, ""))[0].fixes.iter().all(|fix| !fix.safe));
}

#[test]
fn a_typo_is_found_at_the_end_of_a_long_sum() {
    let sum = |term: fn(usize) -> String| (2..35).map(term).collect::<Vec<_>>().join(" + ");
    let (left, right) =
        (sum(|k| format!("{k} a^{{{}}} b", k % 5)), sum(|k| format!("{k} b a^{{{}}}", k % 5)));
    let math = |sign| format!("{left} + c = {right} {sign} c");
    assert_eq!(mended(&math('-')), math('+'));
}

#[test]
fn a_typo_carried_down_a_chain_is_one_fix() {
    assert_eq!(
        mended(r"c (a + b) &= c (b + a) \\ &= cb - ca \\ &= bc - ac"),
        r"c (a + b) &= c (b + a) \\ &= cb + ca \\ &= bc + ac"
    );
}

#[test]
fn a_fix_is_not_safe_when_either_side_could_be_wrong() {
    let checked = check("(a + b)^2 = a^2 - 2ab + b^2", "");
    let fixes = &reported(&checked)[0].fixes;
    assert!(fixes.len() > 1 && fixes.iter().all(|fix| !fix.safe));
}

#[test]
fn a_fix_is_not_safe_when_it_is_far_fetched_or_says_nothing() {
    for math in [r"\mathrm{tr}(AB) + a = \mathrm{tr}(A) \mathrm{tr}(B) + a", "a + 3c = a + 3c^2"] {
        let checked = check(math, "");
        let fixes = &reported(&checked)[0].fixes;
        assert!(!fixes.is_empty() && fixes.iter().all(|fix| !fix.safe), "{math}");
    }
}

#[test]
fn no_safe_fix_edits_the_first_side_or_a_definition() {
    let cases = [
        (r"a^2 - 7a + 12 &= a^2 + 3a + 4a + 12 \\ &= (a + 3)(a + 4)", ""),
        (r"(a + b)^2) = a^2 + 2ab + b^2", ""),
        (r"P S = I + \Lambda S \\ P - \Lambda = S^{-1}", r"define = { P = 'S + \Lambda' }"),
        (r"P^{-1} S x = x", r"define = { P = 'U S' }"),
    ];
    for (math, more) in cases {
        let checked = check(math, more);
        let fixes = &reported(&checked)[0].fixes;
        assert!(!fixes.is_empty() && fixes.iter().all(|fix| !fix.safe), "{math}");
    }
}

#[test]
fn the_first_row_that_does_not_follow_is_underlined() {
    let checked = check(r"a^2 - 7a + 12 &= a^2 + 3a + 4a + 12 \\ &= (a + 3)(a + 4)", "");
    let finding = reported(&checked)[0];
    assert_eq!(&checked.file.text[finding.blame[0].0.range.clone()], "a^2 + 3a + 4a + 12");
    assert!(finding.fixes[0].is_contested);
}

#[test]
fn no_safe_fix_makes_both_sides_vanish_or_repeats_a_row() {
    for math in [
        r"(a - b) + (b - a) &= ab + ba \\ &= c - c",
        r"(a + b)(a - b) &= a^2 - b^2 \\ &= a^2 + b^2 \\ &= (a - b)(a + b)",
        r"(a + b)(a - b) &= a^2 + b^2 \\ &= a^2 - b^2",
    ] {
        let checked = check(math, "");
        let fixes = &reported(&checked)[0].fixes;
        assert!(!fixes.is_empty() && fixes.iter().all(|fix| !fix.safe), "{math}");
    }
}

#[test]
fn what_is_defined_only_at_equal_sizes_neither_holds_nor_is_a_repair() {
    let checked = check(r"\mathrm{tr}((C (C^T C)^{-1} C^T)^{-1}) = N", "");
    let finding = &checked.groups[0].findings[0];
    assert_eq!(finding.verdict, Verdict::Unchecked);
    assert!(finding.message.contains("were equal"), "{}", finding.message);
    let trace = r"\mathrm{tr}(C (C^T C)^{-1} C^T) =";
    assert_eq!(mended(&format!("{trace} N")), format!("{trace} M"));
}

#[test]
fn a_counterexample_names_a_function_at_a_member_of_a_family() {
    let symbols = r#"symbols = { 'f(\cdot)' = "real", 'z_n' = "real for n = 1..N" }"#;
    let checked = check(r"\sum_{n=1}^N f(z_n) = 7", symbols);
    let values = &reported(&checked)[0].counterexample.as_ref().unwrap().values;
    assert!(values.iter().any(|(name, _)| name == "f(z_1)"), "{values:?}");
}

#[test]
fn a_definition_that_breaks_several_links_is_blamed() {
    let checked = check(
        r"P S = I + \Lambda S \\ \mathrm{tr}(P) = \mathrm{tr}(S^{-1}) + \mathrm{tr}(\Lambda) \\ P - \Lambda = S^{-1}",
        r"define = { P = 'S + \Lambda' }",
    );
    let [finding] = reported(&checked)[..] else { panic!("one typo") };
    assert_eq!(finding.fixes[0].message, "change `S` to `S^{-1}` in the definition");
}

#[test]
fn notes_give_the_form_of_the_gap_and_what_would_make_it_hold() {
    let cases = [
        ("a - b = b - a", "the sides differ only in sign"),
        ("a + a + a = 2a", "the right side is 2/3 of the left"),
        (r"A B = B^\top A^\top", "the right side is the transpose of the left"),
        (r"a^2 + b^2 \le 2ab", "the opposite inequality holds"),
        (r"x^\top A y = y^\top A x", "the link holds if `A` is symmetric"),
        (r"A^\top A x = x", "the link holds if `A` is orthogonal"),
        (r"\sqrt{a^2} = a", "the link holds if `a` is positive"),
        (r"C + A = A + C", "the link holds if the sizes `M` and `N` are equal"),
    ];
    for (math, note) in cases {
        let checked = check(math, "");
        let notes = &reported(&checked)[0].notes;
        assert!(notes.iter().any(|found| found == note), "{math}: {notes:?}");
    }
    let checked = check("(a + b)^2 = a^2 + 2ab", "wrt = ['a']");
    assert!(
        reported(&checked)[0].notes.contains(&"the sides differ only by a constant".to_owned())
    );
}

#[test]
fn without_a_repair_the_terms_that_do_not_cancel_are_blamed() {
    let checked = check(r"a^2 + \ln(\alpha + \beta) = a a + \sin(7 c) \cos(b)", "");
    let blame = reported(&checked)[0].blame.iter();
    let terms: Vec<_> = blame.map(|(place, _)| &checked.file.text[place.range.clone()]).collect();
    assert_eq!(terms, [r"+ \sin(7 c) \cos(b)", r"+ \ln(\alpha + \beta)"]);
}

#[test]
fn mutants_are_caught_unless_they_change_nothing() {
    let derivation = step_file(r"x^\top S y = y^\top S x", "");
    let mutants = pipeline::mutate(&derivation, &OPTIONS, &|_, _| {});
    assert!(mutants.caught > 10 * mutants.harmless && mutants.harmless >= 2, "{mutants:?}");
    assert!(mutants.survivors.is_empty());
}

#[test]
fn show_gives_the_reading_the_definitions_and_the_proof() {
    let derivation = step_file(r"P^{-1} (S + \Lambda) x = x", r"define = { P = 'S + \Lambda' }");
    insta::assert_snapshot!(pipeline::show(&derivation, &OPTIONS).unwrap());
    let missing = Options { only: Some("other".into()), ..OPTIONS };
    assert!(pipeline::show(&derivation, &missing).is_err());
}

#[test]
fn the_errata_get_the_right_repair_first() {
    let derivation = source::load(Path::new("derivations/errata.toml")).derivation.unwrap();
    let files = [pipeline::check(&derivation, &OPTIONS)];
    let run = Run::new(&files, OPTIONS.trials);
    for group in &files[0].groups[..7] {
        insta::assert_snapshot!(group.id.as_deref(), text::group(&run, &files[0], group));
    }
}
