use reference::spiral::{by_search, nearest_first, solve};

use crate::{assert_refuses, check, vectors};

/// Exits of every magnitude, each with room for one more.
fn exits(raw: u32) -> impl Iterator<Item = i64> {
    (1..=8).map(move |digits| 2 + i64::from(raw) % (10_i64.pow(digits) - 2))
}

#[test]
fn the_search_agrees_on_small_spirals() {
    const LAST_EXIT: i64 = 2_000;
    for b in (0..=25).chain([1000]) {
        let exits = nearest_first(b).filter(|(s, _)| (2..=LAST_EXIT).contains(s));
        for (s, steps) in exits.take(LAST_EXIT as usize - 1) {
            assert_eq!(solve(s, b), steps, "at {s}, {b}");
        }
    }
    assert_eq!([1, 2, 3].map(|b| by_search(31, b)), [14, 6, 6]);
}

#[test]
fn matches_the_vectors() {
    for [s, b, steps] in vectors(include_str!("vectors/spiral.tsv")) {
        assert_eq!(solve(s, b), steps, "at {s}, {b}");
    }
}

#[test]
fn more_dynamite_never_hurts() {
    check(|s, b| {
        let b = i64::from(b) % 1000;
        assert!(exits(s).all(|s| solve(s, b + 1) <= solve(s, b)));
    });
}

#[test]
fn without_dynamite_the_path_is_the_corridor() {
    check(|s, _| assert!(exits(s).all(|s| solve(s, 0) == s - 1)));
}

#[test]
fn the_next_cell_is_one_step_nearer_or_farther() {
    check(|s, b| {
        let b = i64::from(b) % 1001;
        assert!(exits(s).all(|s| solve(s + 1, b).abs_diff(solve(s, b)) == 1));
    });
}

#[test]
fn refuses_exits_and_dynamite_out_of_range() {
    let outside = [(1, 0), (100_000_001, 0), (2, -1), (2, 1001), (i64::MAX, 0)];
    assert_refuses(solve, &outside);
}
