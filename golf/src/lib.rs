//! The course's Rust golfs as functions.
//!
//! Each hole whose inputs are integers gets a constant here, such as [`KNIGHT`], that lists its
//! function golfs. The build script finds the files and `include!`s them, so the bytes that are
//! tested are the bytes that are counted. Whole programs and other languages are left to
//! `crosscheck check`.

use std::ops::RangeInclusive;

/// A golf that takes `N` integers.
pub struct Golf<const N: usize, Output> {
    /// The file's name, such as `best.rs`.
    pub name: &'static str,
    pub source: &'static [u8],
    /// The bounds that the sidecar's `region` puts on each input, if any.
    pub region: [RangeInclusive<i64>; N],
    /// Whether the sidecar asks for fewer `cases`.
    pub is_slow: bool,
    /// Panics on an input that does not fit the golf's own parameter type.
    pub call: fn([i64; N]) -> Output,
}

impl<const N: usize, Output> Golf<N, Output> {
    /// Whether the golf claims to answer this input of its hole.
    pub fn covers(&self, input: [i64; N]) -> bool {
        std::iter::zip(&self.region, input).all(|(bounds, value)| bounds.contains(&value))
    }
}

include!(concat!(env!("OUT_DIR"), "/golfs.rs"));
