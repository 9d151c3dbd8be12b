use nalgebra::DMatrix;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::ball::Fast;
use super::{Ball, Kind, Long192, Matrices, Style, Trouble, Widest, linear, spectral};

const STYLES: [Style; 8] = [
    Style::Moderate,
    Style::Positive,
    Style::Wide,
    Style::Extreme,
    Style::Ends,
    Style::Plain,
    Style::Bare,
    Style::Degenerate,
];

/// The free values of square matrices of every size up to 5, in every style.
fn drawn(kind: Kind, rounds: usize) -> Vec<(Matrices, Vec<f64>)> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let draw = |index: usize| {
        let matrices = Matrices { kind, rows: index % 5 + 1, cols: index % 5 + 1 };
        let mut free = vec![f64::NAN; matrices.len()];
        matrices.draw(STYLES[index % 8], &mut rng, &mut free);
        (matrices, free)
    };
    (0..40 * rounds).map(draw).collect()
}

#[track_caller]
fn assert_overlap<A: Ball, B: Ball>(a: &DMatrix<A>, b: &DMatrix<B>) {
    for (x, y) in a.iter().zip(b) {
        assert!(!(x.to_widest() - y.to_widest()).excludes_zero(), "{x:?} is not {y:?}");
    }
}

#[track_caller]
fn assert_identity(matrix: &DMatrix<Long192>) {
    let mut identity = matrix.clone();
    linear::set_identity(&mut identity);
    assert_overlap(matrix, &identity);
    assert!(matrix.iter().all(|entry| entry.radius().log2() < -100));
}

#[test]
fn every_draw_meets_its_kind() {
    let kinds = [
        Kind::Positive,
        Kind::Interval(0.0, 1e-20),
        Kind::Interval(-3.0, 900.0),
        Kind::Integer(-2, 40),
        Kind::Integer(7, 7),
        Kind::Symmetric,
        Kind::Spd,
        Kind::Diagonal,
        Kind::PositiveDiagonal,
        Kind::Lower,
    ];
    for (matrices, free) in kinds.into_iter().flat_map(|kind| drawn(kind, 8)) {
        assert!(matrices.admits(&free), "{matrices:?} {free:?}");
        let matrix = matrices.nearest(&free);
        match matrices.kind {
            Kind::Symmetric | Kind::Spd => assert_eq!(matrix, matrix.transpose()),
            Kind::Lower => assert_eq!(matrix, matrix.lower_triangle()),
            Kind::Diagonal | Kind::PositiveDiagonal => {
                assert_eq!(matrix, DMatrix::from_diagonal(&matrix.diagonal()))
            }
            _ => {}
        }
    }
}

#[test]
fn orthogonal_matrices_are_exact_and_have_either_determinant() {
    let mut seen = std::collections::BTreeSet::new();
    for (matrices, free) in drawn(Kind::Orthogonal, 3) {
        let mut q = matrices.built::<Long192>(&free);
        assert_identity(&linear::product(&q.transpose(), &q));
        let determinant = linear::determinant(q.as_mut_slice(), matrices.rows);
        seen.insert((matrices.rows, determinant.is_positive()));
    }
    assert_eq!(seen.len(), 10);
}

#[test]
fn elimination_agrees_with_nalgebra_and_encloses() {
    for (matrices, free) in drawn(Kind::Real, 4) {
        let (n, plain) = (matrices.rows, matrices.nearest(&free));
        let (mut fast, long) = (matrices.built::<Fast>(&free), matrices.built::<Long192>(&free));
        let determinant = linear::determinant(long.clone().as_mut_slice(), n);
        let rough = linear::determinant(fast.clone().as_mut_slice(), n);
        assert!(!(rough.to_widest() - determinant.to_widest()).excludes_zero());
        let error = (determinant.approximate() - plain.determinant()).abs();
        assert!(error <= 1e-12 * plain.amax().powi(n as i32));

        let mut inverse = long.clone();
        assert_eq!(linear::invert(&mut inverse).is_ok(), determinant.excludes_zero());
        if linear::invert(&mut fast).is_ok() {
            assert_identity(&linear::product(&inverse, &long));
            assert_overlap(&fast, &inverse);
        }
    }
}

#[test]
fn roots_of_spd_matrices_multiply_back_and_enclose() {
    for (matrices, free) in drawn(Kind::Spd, 1) {
        let matrix = matrices.built::<Long192>(&free);
        let root = spectral::real_power(&matrix, -Long192::ONE.over(3)).unwrap();
        assert_identity(&linear::product(&linear::whole_power(&root, 3).unwrap(), &matrix));
        let rough = spectral::real_power(&matrices.built::<Fast>(&free), -Fast::ONE.over(3));
        assert_overlap(&rough.unwrap(), &root);
    }
}

#[test]
fn only_spd_matrices_have_roots() {
    for entries in [[1, 2, 2, 1], [2, 1, 0, 2]] {
        let matrix = DMatrix::from_iterator(2, 2, entries.map(Widest::integer));
        assert_eq!(spectral::real_power(&matrix, Widest::exact(0.5)), Err(Trouble::NotSpd));
    }
}

#[test]
fn a_large_inverse_is_enclosed_narrowly() {
    let matrices = Matrices { kind: Kind::Real, rows: 60, cols: 60 };
    let mut free = vec![0.0; matrices.len()];
    matrices.draw(Style::Moderate, &mut ChaCha8Rng::seed_from_u64(0), &mut free);
    let (mut fast, long) = (matrices.built::<Fast>(&free), matrices.built::<Long192>(&free));
    let mut inverse = long.clone();
    assert_eq!((linear::invert(&mut fast), linear::invert(&mut inverse)), (Ok(()), Ok(())));
    assert_identity(&linear::product(&inverse, &long));
    assert_overlap(&fast, &inverse);
    assert!(fast.iter().all(|entry| entry.radius().log2() < -30));

    free.copy_within(..60, 60);
    assert!(linear::invert(&mut matrices.built::<Fast>(&free)).is_err());
}

#[test]
fn shapes_that_do_not_fit_are_refused_when_a_program_is_compiled() {
    use crate::expr::{Arena, Shape};
    let mut arena = Arena::default();
    let (two, three) = (arena.fixed_dim(2), arena.fixed_dim(3));
    let (wide, column) = (arena.ones(Shape::new(two, three)), arena.ones(Shape::column(two)));
    let var = arena.fresh_var();
    let misfits = [
        arena.inverse(column),
        arena.det(wide),
        arena.mul(wide, column),
        arena.add(wide, column),
        arena.integral(var, None, None, column),
        arena.blocks(vec![vec![wide], vec![column]]),
    ];
    for node in misfits {
        assert!(super::Program::compile(&arena, &[node], &[]).is_err(), "{}", arena.show(node));
    }
    let fitting = arena.blocks(vec![vec![wide, column]]);
    assert!(super::Program::compile(&arena, &[fitting], &[]).is_ok());
}
