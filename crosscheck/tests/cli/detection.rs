//! The course of wrong golfs that the detection benchmark measures.

use crate::support::{Scratch, needs, repository};

fn course() -> Scratch {
    let course = Scratch::new();
    course.copy(repository().join("crosscheck/benches/detection"), "");
    course
}

#[test]
fn every_wrong_golf_passes_its_examples() {
    if !needs("python3") || !needs("node") {
        return;
    }
    let ran = course().check(&["--examples-only"]);
    let results = ran.exits(0).results();
    assert!(results.len() >= 30);
    for result in results {
        assert_eq!(result["verdict"], "sampled", "{result}");
    }
}

#[test]
fn the_sampler_refutes_golfs_that_uniform_draws_pass() {
    if !needs("python3") {
        return;
    }
    let course = course();
    let args = [
        "isqrt",
        "runner-up",
        "longest-run",
        "crop",
        "--cases",
        "300",
        "--fail-fast",
    ];
    // Uniform first: the other run saves its counterexamples.
    let uniform = course.check(&[&args[..], &["--uniform"]].concat());
    let biased = course.check(&args);
    for golf in [
        "float_root.py",
        "repeated_maximum.py",
        "short_range.py",
        "inner_rows.py",
    ] {
        uniform.gives(golf, "sampled");
        biased.gives(golf, "wrong");
    }
}
