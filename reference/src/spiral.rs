//! The fewest steps to cell s of a walled spiral with b blasts: a greedy path, summed.
//!
//! Walk back from the exit. A blast inward skips one whole turn of the corridor, and outer
//! turns are longer, so it pays to blast as early as possible. The spiral's corners are the
//! cells k²/4 + 1, rounded down; call the stretch after that corner side k. A blast from side k
//! lands on side k - 4 and saves 2k - 4 steps, so the savings form an arithmetic series.
//!
//! Each blast also lands one cell nearer the corner where its side starts. A corner has no inner
//! wall: from there the path first steps back to the side before, and every remaining blast
//! saves 2 steps fewer.

use std::collections::{HashMap, VecDeque};

const MAX_EXIT: i64 = 100_000_000;
const MAX_BLASTS: i64 = 1_000;

/// The fewest steps from cell 1 to cell `s` with at most `b` blasts, in constant time.
///
/// # Panics
///
/// Unless 2 ≤ s ≤ 100,000,000 and 0 ≤ b ≤ 1,000.
#[inline]
pub fn solve(s: i64, b: i64) -> i64 {
    assert_in_domain(s, b);
    // Exact for numbers this small, and much faster than `isqrt`.
    let side = ((4 * s - 5) as f64).sqrt() as i32 as i64;
    let past_corner = s - 1 - ((side * side) >> 2);
    let blasts = b.min((side + 1) >> 2);
    let saved = blasts * (2 * side - 4 * blasts);
    let blasts_after_corner = (blasts - past_corner).max(0);
    s - 1 - saved + 2 * blasts_after_corner
}

/// The same answer by breadth-first search over a cell and the walls blasted on the way to it.
///
/// # Panics
///
/// As [`solve`] does.
pub fn by_search(s: i64, b: i64) -> i64 {
    assert_in_domain(s, b);
    let reached = nearest_first(b).find(|&(cell, _)| cell == s);
    reached.expect("the corridor reaches every cell").1
}

/// Every cell with its fewest steps when `b` walls may be blasted, in breadth-first order.
pub fn nearest_first(b: i64) -> impl Iterator<Item = (i64, i64)> {
    let mut fewest_blasts = HashMap::from([((0, 0), 0)]);
    let mut queue = VecDeque::from([((0, 0), 0, 0, true)]);
    std::iter::from_fn(move || {
        loop {
            let ((x, y), blasts, steps, is_first_visit) = queue.pop_front()?;
            let cell = cell_at(x, y);
            for next in [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)] {
                let is_walled = cell.abs_diff(cell_at(next.0, next.1)) != 1;
                let blasts = blasts + i64::from(is_walled);
                // Arriving later is only worth it with more dynamite left.
                if blasts <= b && fewest_blasts.get(&next).is_none_or(|&best| blasts < best) {
                    let is_new = fewest_blasts.insert(next, blasts).is_none();
                    queue.push_back((next, blasts, steps + 1, is_new));
                }
            }
            if is_first_visit {
                return Some((cell, steps));
            }
        }
    })
}

/// The number of the cell `x` to the right of cell 1 and `y` above it.
fn cell_at(x: i64, y: i64) -> i64 {
    let ring = x.abs().max(y.abs());
    let bottom_right = (2 * ring + 1).pow(2);
    if y == -ring {
        bottom_right - ring + x
    } else if x == -ring {
        bottom_right - 3 * ring - y
    } else if y == ring {
        bottom_right - 5 * ring - x
    } else {
        bottom_right - 7 * ring + y
    }
}

#[inline]
fn assert_in_domain(s: i64, b: i64) {
    if !(2..=MAX_EXIT).contains(&s) || !(0..=MAX_BLASTS).contains(&b) {
        outside_domain(s, b);
    }
}

/// Out of line, so that a loop over `solve` keeps its arguments in registers.
#[cold]
#[inline(never)]
fn outside_domain(s: i64, b: i64) -> ! {
    panic!("({s}, {b}) is outside the domain: 2 <= s <= {MAX_EXIT}, 0 <= b <= {MAX_BLASTS}")
}
