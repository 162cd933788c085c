//! Checks golfed code against a readable reference, and keeps the byte counts.
//!
//! The stable interface is the `crosscheck` command with its exit statuses, JSON and routes. The
//! library exports only that command's entry point.
#![deny(unsafe_code)]

mod ato;
mod cache;
mod check;
mod cli;
mod course;
mod domain;
mod harden;
mod history;
mod import;
mod judge;
mod language;
mod map;
mod mutate;
mod post;
mod profile;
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
