//! The fewest knight moves from (0, 0) to (x, y): a lower bound that is almost always met.
//!
//! A move gains at most 2 along either axis and at most 3 along both together, which gives two
//! lower bounds. Every move also changes the colour of the square, so the count has the parity
//! of x + y. The least number that obeys all three is the answer, except on two kinds of square
//! where the knight has no room to turn: (1, 0) and (2, 2), with their mirror images.

use std::collections::{HashSet, VecDeque};

const LIMIT: i64 = 99;

/// The fewest moves to (x, y), in constant time.
///
/// # Panics
///
/// Unless both coordinates are from -99 to 99.
pub fn solve(x: i64, y: i64) -> i64 {
    assert_in_domain(x, y);
    let far = x.abs().max(y.abs());
    let near = x.abs().min(y.abs());
    match (far, near) {
        (1, 0) => 3,
        (2, 2) => 4,
        _ => {
            let by_axis = (far + 1) / 2;
            let by_sum = (far + near + 2) / 3;
            let bound = by_axis.max(by_sum);
            bound + (bound + far + near) % 2
        }
    }
}

/// The same answer by breadth-first search.
///
/// # Panics
///
/// As [`solve`] does.
pub fn by_search(x: i64, y: i64) -> i64 {
    assert_in_domain(x, y);
    let reached = nearest_first().find(|&(square, _)| square == (x, y));
    reached.expect("a knight reaches every square").1
}

/// Every square of the endless board with its number of moves, in breadth-first order.
pub fn nearest_first() -> impl Iterator<Item = ((i64, i64), i64)> {
    let mut seen = HashSet::from([(0, 0)]);
    let mut queue = VecDeque::from([((0, 0), 0)]);
    std::iter::from_fn(move || {
        let ((x, y), moves) = queue.pop_front()?;
        for (dx, dy) in [(1, 2), (2, 1), (2, -1), (1, -2)] {
            for next in [(x + dx, y + dy), (x - dx, y - dy)] {
                if seen.insert(next) {
                    queue.push_back((next, moves + 1));
                }
            }
        }
        Some(((x, y), moves))
    })
}

fn assert_in_domain(x: i64, y: i64) {
    let side = -LIMIT..=LIMIT;
    assert!(
        side.contains(&x) && side.contains(&y),
        "({x}, {y}) is outside the domain: -{LIMIT} <= x, y <= {LIMIT}"
    );
}
