use reference::queens::{Coverage, by_geometry, by_simulation, solve};

use crate::{assert_refuses, check, vectors};

fn inputs(max_tiles: i64) -> impl Iterator<Item = (i64, i64)> {
    (1..=max_tiles).flat_map(|n| (1..=n).map(move |x| (n, x)))
}

#[test]
fn the_simulation_agrees_on_small_boards() {
    for (n, x) in inputs(12) {
        assert_eq!(by_geometry(n, x), by_simulation(n, x), "at {n}, {x}");
    }
}

#[test]
fn matches_the_vectors_as_exact_fractions_and_as_percentages() {
    let table = include_str!("vectors/queens.tsv");
    let rows = vectors(table);
    assert_eq!(rows.len(), inputs(30).count());
    for ([n, x, covered, cells], line) in rows.into_iter().zip(table.lines().skip(1)) {
        assert_eq!(by_geometry(n, x), Coverage { covered, cells }, "{line}");
        assert!(line.ends_with(&format!("\t{:.2}", solve(n, x))), "{line}");
    }
}

#[test]
fn no_answer_is_a_rounding_tie() {
    for (n, x) in inputs(30) {
        let Coverage { covered, cells } = by_geometry(n, x);
        assert_ne!(2 * (covered * 10_000 % cells), cells, "at {n}, {x}");
    }
}

#[test]
fn the_newest_tile_covers_the_whole_board() {
    for n in 1..=30 {
        assert_eq!(solve(n, n), 100.0);
    }
}

#[test]
fn another_tile_adds_covered_cells_but_no_larger_share() {
    check(|n, x| {
        let n = 1 + i64::from(n) % 29;
        let x = 1 + i64::from(x) % n;
        assert!(by_geometry(n + 1, x).covered > by_geometry(n, x).covered);
        assert!(solve(n + 1, x) <= solve(n, x));
    });
}

#[test]
fn refuses_tiles_that_are_not_laid() {
    assert_refuses(solve, &[(0, 0), (5, 0), (5, 6), (31, 1), (i64::MAX, 1)]);
}
