//! Says who leads, and shows it.

pub mod chart;
pub mod prose;
pub mod ranking;
pub mod site;
