//! Drives the real binary on scratch courses, a module to a topic.

#[allow(dead_code)]
mod support;

mod browser;
mod check;
mod course;
mod detection;
mod durability;
mod example;
mod files;
mod harden;
mod history;
mod import;
mod judging;
mod known_faults;
mod languages;
mod map;
mod misbehaviour;
mod post;
mod profiles;
mod sandbox;
mod score;
mod serve_judging;
mod serve_submit;
mod serve_support;
mod serve_web;
mod shorten;
mod sums;
mod tutorial;
mod watch;
