//! The course of wrong golfs that the detection benchmark measures.

use crate::support::{Scratch, needs, repository};

#[test]
fn the_sampler_refutes_golfs_that_pass_their_examples_and_uniform_draws() {
    if !needs("python3") {
        return;
    }
    let course = Scratch::new();
    course.copy(repository().join("crosscheck/benches/detection"), "");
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
