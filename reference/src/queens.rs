//! The share of a Fibonacci board that queens on one tile cover: count the cells they miss.
//!
//! The tile's rows and columns are covered whole. That cross leaves four corner rectangles,
//! which only diagonals reach. Number a corner's cells (i, j) outward from the tile: the
//! diagonals through a tile of side f are the band |i - j| < f. What the band misses is a
//! triangle on either side of it, less the tip that sticks out of the rectangle.

use std::ops::Range;

const MAX_TILES: i64 = 30;

/// An exact share of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub covered: i64,
    pub cells: i64,
}

#[derive(Clone)]
struct Rectangle {
    columns: Range<i64>,
    rows: Range<i64>,
}

/// The percentage of a board of `n` tiles that queens on tile `x` cover, not rounded.
///
/// # Panics
///
/// Unless 1 ≤ x ≤ n ≤ 30.
pub fn solve(n: i64, x: i64) -> f64 {
    let Coverage { covered, cells } = by_geometry(n, x);
    (100 * covered) as f64 / cells as f64
}

/// The fraction behind [`solve`], with the same panics.
pub fn by_geometry(n: i64, x: i64) -> Coverage {
    let (board, tile) = lay_tiles(n, x);
    let side = length(&tile.rows);
    let mut missed = 0;
    for width in margins(&board.columns, &tile.columns) {
        for height in margins(&board.rows, &tile.rows) {
            missed += triangle(width - side) - triangle(width - side - height);
            missed += triangle(height - side) - triangle(height - side - width);
        }
    }
    let cells = length(&board.columns) * length(&board.rows);
    Coverage {
        covered: cells - missed,
        cells,
    }
}

/// The same fraction, by walking each queen's eight rays on a grid. It needs a byte for each
/// cell, so it suits small boards only. It panics as [`solve`] does.
pub fn by_simulation(n: i64, x: i64) -> Coverage {
    let (board, tile) = lay_tiles(n, x);
    let width = length(&board.columns);
    let cells = width * length(&board.rows);
    let mut is_covered = vec![false; cells as usize];
    let mut walk = |mut column: i64, mut row: i64, (right, up): (i64, i64)| {
        while board.columns.contains(&column) && board.rows.contains(&row) {
            let index = (row - board.rows.start) * width + column - board.columns.start;
            is_covered[index as usize] = true;
            column += right;
            row += up;
        }
    };
    for column in tile.columns {
        for row in tile.rows.clone() {
            for (right, up) in [(1, 0), (1, 1), (0, 1), (-1, 1)] {
                walk(column, row, (right, up));
                walk(column, row, (-right, -up));
            }
        }
    }
    let covered = is_covered.into_iter().map(i64::from).sum();
    Coverage { covered, cells }
}

/// The board of `n` tiles, and tile `x` on it.
fn lay_tiles(n: i64, x: i64) -> (Rectangle, Rectangle) {
    assert!(
        1 <= x && x <= n && n <= MAX_TILES,
        "({n}, {x}) is outside the domain: 1 <= x <= n <= {MAX_TILES}"
    );
    let mut board = Rectangle {
        columns: 0..1,
        rows: 0..1,
    };
    let mut chosen = board.clone();
    for number in 2..=n {
        // A new tile is a square on one whole edge of the board.
        let (width, height) = (length(&board.columns), length(&board.rows));
        let mut tile = board.clone();
        match number % 4 {
            2 => tile.columns = grow_end(&mut board.columns, height),
            3 => tile.rows = grow_end(&mut board.rows, width),
            0 => tile.columns = grow_start(&mut board.columns, height),
            _ => tile.rows = grow_start(&mut board.rows, width),
        }
        if number == x {
            chosen = tile;
        }
    }
    (board, chosen)
}

/// Extends the span upward, and returns the new part.
fn grow_end(span: &mut Range<i64>, by: i64) -> Range<i64> {
    span.end += by;
    span.end - by..span.end
}

/// Extends the span downward, and returns the new part.
fn grow_start(span: &mut Range<i64>, by: i64) -> Range<i64> {
    span.start -= by;
    span.start..span.start + by
}

fn length(span: &Range<i64>) -> i64 {
    span.end - span.start
}

fn margins(outer: &Range<i64>, inner: &Range<i64>) -> [i64; 2] {
    [inner.start - outer.start, outer.end - inner.end]
}

/// The cells of a staircase triangle: none when `side` is not positive.
fn triangle(side: i64) -> i64 {
    side.max(0) * (side + 1) / 2
}
