//! Starts and confines every child process.

mod limits;

pub use limits::{Limits, show_size};
