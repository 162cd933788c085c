//! Reads a course from disk: its holes, cases and solutions. It knows no processes.

pub mod text;
