//! Readable solutions, a module for each hole.
//!
//! Each has a fast, exact `solve` and a literal version that follows the statement.
//! `crosscheck` also compiles each file alone, so a module may use only `std`.

pub mod knight;
pub mod queens;
pub mod spiral;
