//! Checks golfed code against a readable reference, and keeps the byte counts.
//!
//! The stable interface is the `crosscheck` command with its exit statuses, JSON and routes. The
//! library exports only that command's entry point.
#![deny(unsafe_code)]

mod ato;

mod cache;

mod check;

mod cli;

mod domain;

mod course;

mod harden;

#[allow(unused_imports)]
mod history;

mod import;

mod judge;

mod map;

mod post;

mod profile;

mod language;

mod mutate;

mod report;

mod sandbox;

mod scoreboard;

mod serve;

mod shorten;

mod store;

mod value;

mod watch;

mod worker;

pub use cli::main;
