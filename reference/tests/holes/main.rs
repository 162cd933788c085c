//! Holds each `solve` to its literal version, to values computed independently (`vectors/`),
//! and to the laws of its puzzle.

mod knight;
mod queens;
mod spiral;

use std::panic::catch_unwind;

use quickcheck::{Gen, QuickCheck};

/// Runs a property on the same inputs every time.
fn check(property: fn(u32, u32)) {
    let mut runner = QuickCheck::new()
        .rng(Gen::from_size_and_seed(100, 1))
        .tests(10_000);
    runner.quickcheck(property);
}

/// The first `N` columns of a table with a header line.
fn vectors<const N: usize>(table: &str) -> Vec<[i64; N]> {
    let parse = |line: &str| {
        let mut fields = line.split('\t');
        std::array::from_fn(|_| fields.next().unwrap().parse().unwrap())
    };
    let rows: Vec<_> = table.lines().skip(1).map(parse).collect();
    assert!(!rows.is_empty());
    rows
}

fn assert_refuses<T: std::fmt::Debug>(solve: fn(i64, i64) -> T, inputs: &[(i64, i64)]) {
    for &(a, b) in inputs {
        let panic = catch_unwind(|| solve(a, b)).unwrap_err();
        let message = panic.downcast_ref::<String>().unwrap();
        assert!(message.contains("outside the domain"), "{message}");
    }
}
