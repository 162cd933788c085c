//! Drives the real binary on scratch courses, a module to a topic.

mod detection;

// Removed once every topic has landed.
#[allow(dead_code)]
mod support;

mod course;

mod example;

mod files;

mod tutorial;

mod misbehaviour;

mod sandbox;
mod durability;
mod history;
mod map;
mod score;
mod sums;
mod watch;
