use reference::knight::{by_search, nearest_first, solve};

use crate::{assert_refuses, check, vectors};

/// Leaves room for one more move.
fn coordinate(raw: u32) -> i64 {
    i64::from(raw) % 195 - 97
}

#[test]
fn the_search_agrees_on_every_square() {
    let on_board = nearest_first().filter(|((x, y), _)| x.abs().max(y.abs()) <= 99);
    for ((x, y), moves) in on_board.take(199 * 199) {
        assert_eq!(solve(x, y), moves, "at {x}, {y}");
    }
    assert_eq!(by_search(-45, -91), 46);
}

#[test]
fn matches_the_vectors() {
    for [x, y, moves] in vectors(include_str!("vectors/knight.tsv")) {
        assert_eq!(solve(x, y), moves, "at {x}, {y}");
    }
}

#[test]
fn the_diagonal_is_oeis_a018838() {
    assert_eq!([0, 1, 2].map(|n| solve(n, n)), [0, 2, 4]);
    for n in 3..=99 {
        assert_eq!(solve(n, n), 2 * ((n + 2) / 3));
    }
}

#[test]
fn sums_over_squares_are_oeis_a183047() {
    let sum = |n: i64| -> i64 {
        let row = |y| (-n..=n).map(move |x| solve(x, y));
        (-n..=n).flat_map(row).sum()
    };
    let sums: Vec<_> = (0..=8).map(sum).collect();
    assert_eq!(sums, [0, 20, 52, 112, 200, 340, 524, 784, 1096]);
    assert_eq!(sum(36), 73_984);
}

#[test]
fn mirror_images_are_equally_far() {
    check(|x, y| {
        let (x, y) = (coordinate(x), coordinate(y));
        assert_eq!([solve(-x, y), solve(x, -y), solve(y, x)], [solve(x, y); 3]);
    });
}

#[test]
fn the_count_has_the_parity_of_the_square() {
    check(|x, y| {
        let (x, y) = (coordinate(x), coordinate(y));
        assert_eq!((solve(x, y) + x + y) % 2, 0);
    });
}

#[test]
fn one_move_changes_the_count_by_one() {
    check(|x, y| {
        let (x, y) = (coordinate(x), coordinate(y));
        assert_eq!(solve(x + 2, y + 1).abs_diff(solve(x, y)), 1);
    });
}

#[test]
fn refuses_squares_off_the_board() {
    assert_refuses(solve, &[(100, 0), (0, -100), (i64::MIN, i64::MAX)]);
}
