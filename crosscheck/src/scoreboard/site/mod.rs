//! The scoreboard as a static site.

pub const STYLE: &str = include_str!("style.css");
