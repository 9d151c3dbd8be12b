use dashu_int::{IBig, UBig};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use super::{Ball, Fast, Long192, Long384, Magnitude, Widest};
use crate::expr::{Function, Rational};
use crate::numeric::scalar;

/// From mpmath at 500 digits, rounded to 62.
#[rustfmt::skip]
const REFERENCE: &[(Function, f64, &str)] = &[
    (Function::Exp, 0.375, "1.4549914146182013360537936919875185083468420209644156811952413"),
    (Function::Exp, 5.25, "190.56626845862999617689567575542088017746017715462241852988351"),
    (Function::Exp, -2.5, "0.082084998623898795169528674467159807837804121015436648845758411"),
    (Function::Ln, 0.375, "-0.98082925301172623685645112745200399957900984525801631062734569"),
    (Function::Ln, 5.25, "1.6582280766035323776661337374493522981335750186841001319527245"),
    (Function::Ln, 1000.5, "6.9082551540237880999680379796364568605088836522256740185343201"),
    (Function::Sin, 0.375, "0.36627252908604756137290935171626415717641301439735790286853132"),
    (Function::Sin, 5.25, "-0.85893449342659203033072568942270815085430164044631554292766663"),
    (Function::Sin, -2.5, "-0.59847214410395649405185470218616227170359717157722357330262703"),
    (Function::Sin, 1000.5, "0.99527395710521354277404244290490432657310406652906614871326026"),
    (Function::Cos, 0.375, "0.93050762191231429114947679222955550809519100187151001128940504"),
    (Function::Cos, 5.25, "0.51208547724184068315181621416909805673646849317734326837736248"),
    (Function::Atan, 0.375, "0.35877067027057222039592006392646049977697565588091577964039887"),
    (Function::Atan, 5.25, "1.3825748214901258580599674177685685125565652129903073848100287"),
    (Function::Atan, -2.5, "-1.1902899496825317329277337748293183376011789860294520729111667"),
    (Function::Atan, 1000.5, "1.5697968268778551901789282546672870444550501800406266147630253"),
    (Function::Erf, 0.375, "0.40411690943482229832382508591912176753043404675108456036639329"),
    (Function::Erf, 5.25, "0.99999999999988689686733112846117213195200888140742002309305809"),
    (Function::Erf, -2.5, "-0.99959304798255504106043578426002508727965132259628657986087922"),
    (Function::LnGamma, 0.375, "0.86307398227064746240508909413401549533247062934842713501214158"),
    (Function::LnGamma, 5.25, "3.5613759103866969368925610921476358043844296487702765383915067"),
    (Function::LnGamma, 1000.5, "5908.6741758486774886838747340626248804970154682586197546891364"),
    (Function::Polygamma(0), 0.375, "-2.7539990491451395757640192188045681052514953936881023105462832"),
    (Function::Polygamma(0), 5.25, "1.5599773364075455521920183707459509123260687840167451592145043"),
    (Function::Polygamma(0), 1000.5, "6.9077553206487964270578186059507316321560947074557377076200645"),
    (Function::Polygamma(1), 0.375, "8.1617776327615078547654431118820481501308627124705043629737276"),
    (Function::Polygamma(1), 5.25, "0.2097604122972541651169896637902596485769461011262062554833658"),
    (Function::Polygamma(4), 0.375, "-3241.6264619437143038308483827714028644436502841323587102936853"),
    (Function::Polygamma(4), 5.25, "-0.011372821321899950723193038582671073604439112574237027464859956"),
];

fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = ProptestConfig { cases, failure_persistence: None, ..ProptestConfig::default() };
    let rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let outcome = TestRunner::new_with_rng(config, rng).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    outcome.unwrap();
}

fn decimal(text: &str) -> Widest {
    let (whole, fraction) = text.split_once('.').unwrap();
    let digits: IBig = format!("{whole}{fraction}").parse().unwrap();
    Widest::rational(&Rational::from_parts(digits, UBig::from(10u8).pow(fraction.len())))
}

#[track_caller]
fn assert_agree(a: Widest, b: Widest, bits: i64) {
    let difference = a - b;
    assert!(!difference.excludes_zero(), "{} is not {}", a.to_text(70), b.to_text(70));
    assert!(difference.radius() <= a.upper().scaled(-bits), "{} is too wide", a.to_text(9));
}

/// Of both signs and many sizes, with whole numbers and near misses among them.
fn numbers() -> impl Strategy<Value = f64> {
    prop_oneof![
        -4.0..4.0,
        (-4..5).prop_map(f64::from),
        (-2.0..2.0, -60..60).prop_map(|(x, exponent): (f64, _)| x * 2f64.powi(exponent)),
        (-2.0..2.0, -1070..1020).prop_map(|(x, exponent)| x * f64::from(exponent).exp2()),
        (-3.0..3.0).prop_map(|x: f64| 1.0 + x * 1e-13),
    ]
}

#[test]
fn functions_match_mpmath() {
    fn at<B: Ball>(function: Function, x: f64) -> Widest {
        scalar::apply(function, B::exact(x)).unwrap().to_widest()
    }
    for &(function, x, text) in REFERENCE {
        let expected = decimal(text);
        let expected = expected.widened(expected.upper().scaled(-200));
        assert_agree(at::<Fast>(function, x), expected, 38);
        assert_agree(at::<Long192>(function, x), expected, 160);
        assert_agree(at::<Long384>(function, x), expected, 198);
        assert_agree(at::<Widest>(function, x), expected, 198);
    }
}

#[test]
fn the_widest_balls_keep_known_identities_to_their_last_digits() {
    let at = |function, x| scalar::apply(function, x).unwrap();
    let (half, third, pi) = (Widest::exact(0.5), Widest::ONE.over(3), Widest::pi());
    let pairs = [
        (third.exp().ln(), third),
        (third.exp().powi(3), Widest::ONE.exp()),
        (pi.over(6).sin(), half),
        (pi.over(3).cos(), half),
        (Widest::integer(3).sqrt().atan(), pi.over(3)),
        (at(Function::LnGamma, half), pi.sqrt().ln()),
        (at(Function::LnGamma, Widest::integer(6)), Widest::integer(120).ln()),
        (
            at(Function::Polygamma(0), Widest::ONE) - at(Function::Polygamma(0), half),
            Widest::integer(4).ln(),
        ),
        (at(Function::Polygamma(1), Widest::ONE), (pi * pi).over(6)),
        (at(Function::Polygamma(3), half), pi.powi(4)),
    ];
    for (left, right) in pairs {
        assert_agree(left, right, 1450);
    }
}

/// The ends of a ball, exactly.
fn ends(ball: Widest) -> [Rational; 2] {
    let two_to = |exponent: i64| {
        let power = Rational::from(UBig::ONE << exponent.unsigned_abs() as usize);
        if exponent < 0 { Rational::ONE / power } else { power }
    };
    let exact = |x: Widest| {
        let shift = if x.is_zero() { 0 } else { Widest::BITS - 1 - x.lower().log2() };
        Rational::from(x.scaled(shift).truncated()) * two_to(-shift)
    };
    let (mid, radius) = (exact(ball.midpoint()), ball.radius());
    if radius.is_zero() {
        return [mid.clone(), mid];
    }
    let radius =
        Rational::try_from(radius.scaled(-radius.log2()).to_f64()).unwrap() * two_to(radius.log2());
    [&mid - &radius, mid + radius]
}

#[test]
fn arithmetic_encloses_the_exact_fraction() {
    fn encloses<B: Ball>([a, b, c]: [f64; 3], divisor: u32) {
        let [p, q, r] = [a, b, c].map(|value| Rational::try_from(value).unwrap());
        let [a, b, c] = [a, b, c].map(B::exact);
        let (part, exact_part) = (a.over(divisor), &p / Rational::from(divisor));
        let mut results = vec![
            (a + b, &p + &q),
            (a * b, &p * &q),
            (part * (part - b) + c, &exact_part * (&exact_part - &q) + &r),
            (c.minus_product(part, b), &r - &exact_part * &q),
            (B::dot([(a, b), (c, part), (b, b)].into_iter()), &p * &q + &r * &exact_part + &q * &q),
            (B::rational(&exact_part), exact_part.clone()),
            ((part * part).sqrt() * (b * b).sqrt(), {
                let product = &exact_part * &q;
                if product < Rational::ZERO { -product } else { product }
            }),
        ];
        if exact_part != q {
            results.push(((part - b).recip(), Rational::ONE / (exact_part - q)));
        }
        for (ball, exact) in results.into_iter().filter(|(ball, _)| ball.is_finite()) {
            let [low, high] = ends(ball.to_widest());
            assert!(low <= exact && exact <= high, "{ball:?} misses {exact}");
        }
    }
    check(300, ([numbers(), numbers(), numbers()], 1..1000u32), |(values, divisor)| {
        encloses::<Fast>(values, divisor);
        encloses::<Long192>(values, divisor);
        encloses::<Widest>(values, divisor);
    });
}

#[test]
fn functions_enclose_their_value_anywhere_in_the_ball() {
    fn encloses<B: Ball>(function: Function, x: f64, radius: Magnitude, inside: Widest) {
        if let Ok(ball) = scalar::apply(function, B::exact(x).widened(radius)) {
            assert!(!(ball.to_widest() - inside).excludes_zero(), "{function:?} at {x}: {ball:?}");
        }
    }
    let functions: Vec<_> = REFERENCE.iter().map(|row| row.0).collect();
    let strategy = (prop::sample::select(functions), numbers(), 1..260i64, any::<bool>());
    check(400, strategy, |(function, x, bits, is_above)| {
        let offset = Widest::exact(if is_above { x } else { -x }).scaled(-bits);
        if let Ok(inside) = scalar::apply(function, Widest::exact(x) + offset) {
            encloses::<Fast>(function, x, offset.upper(), inside);
            encloses::<Long192>(function, x, offset.upper(), inside);
        }
    });
}

#[test]
fn underflow_and_overflow_are_never_exact() {
    assert_eq!(Fast::exact(-800.0).exp().sign(), None);
    assert_eq!((Fast::exact(1e-200) * Fast::exact(1e-200)).sign(), None);
    assert!(!Fast::exact(800.0).exp().is_finite());
    assert!(!(Fast::exact(1e308) + Fast::exact(1e308)).is_finite());
    assert!(Long192::exact(-1e12).exp().is_positive());
    assert_eq!(Long192::exact(-1e300).exp().sign(), None);
    assert!(!Long192::exact(1e300).exp().is_finite());
    assert!(!Long192::integer(9).powi(1 << 52).is_finite());
}

#[test]
fn small_whole_numbers_stay_exact() {
    fn exact<B: Ball>() {
        let [three, four] = [3, 4].map(B::integer);
        assert_eq!((three * three + four * four).sqrt().as_integer(), Some(5));
        assert_eq!(((three - four) * four.recip() * B::integer(8)).as_integer(), Some(-2));
        assert_eq!((B::ONE.ln().exp() + B::ZERO.sin() + B::ZERO.cos()).as_integer(), Some(2));
        assert_eq!(three.recip().as_integer(), None);
    }
    exact::<Fast>();
    exact::<Long192>();
    exact::<Widest>();
}

#[test]
fn numbers_are_written_for_a_reader() {
    let ten = Widest::integer(10);
    let cases = [
        (Widest::integer(2), 6, "2"),
        (-Widest::ONE.over(3), 6, "-1/3"),
        (Widest::ONE.over(3) * Widest::integer(3) - Widest::ONE, 6, "0"),
        (Widest::pi(), 6, "3.14159"),
        (-Widest::pi().over(1000), 3, "-0.00314"),
        (Widest::integer(12) * ten.powi(401).recip(), 6, "1.2e-400"),
        (Widest::exact(900.0).exp(), 4, "7.329e390"),
        (ten.powi(18) + Widest::integer(4), 21, "1000000000000000004"),
        (Widest::ONE + ten.powi(14).recip(), 17, "1.00000000000001"),
    ];
    for (ball, digits, text) in cases {
        assert_eq!(ball.to_text(digits), text);
    }
}
