//! A mistake in the hole's own code is named as that, and decides no verdict.

use crate::judging::{N, earn, hole};
use crate::support::needs;

#[test]
fn a_reference_that_never_answers_judges_nobody() {
    if !needs("python3") {
        return;
    }
    for (call, reference, advice) in [
        ("stdin", "def solve(n): return n", "call = \"function\""),
        ("function", "def solve(n): print(n)", "prints = true"),
    ] {
        let course = hole(&format!("{N}call = '{call}'"), reference);
        course.write("golf/h/a.py", "lambda n:print(0)");
        course.check(&[]).exits(2).says("4 inputs").says(advice);
    }
    let seldom = hole(
        &format!("{N}call = 'stdin'"),
        "print('x' * (input() == '3'))",
    );
    earn(&seldom, &[("wrong.py", "")]);
}

#[test]
fn a_corrected_generator_names_the_answer_that_it_left_behind() {
    if !needs("python3") {
        return;
    }
    let course = hole("generator = 'make.py'", "");
    let generator = "generate = lambda s: {'input': [s % 5], 'output': s % 5 * 2 + MISTAKE}";
    course.write(
        "seeds/h/make.py",
        generator.replace("MISTAKE", "(s % 5 == 3)"),
    );
    earn(&course, &[("wrong.py", "lambda n:n*2")]);
    course.write("seeds/h/make.py", generator.replace("MISTAKE", "0"));
    let ran = course.check(&["--cases", "60"]);
    ran.exits(2).says("line 1 of seeds/h/regressions.txt");
}

#[test]
fn a_checkers_exception_says_that_it_may_be_its_own() {
    if !needs("python3") {
        return;
    }
    let course = hole(&format!("{N}judge = {{ checker = 'check.py' }}"), "");
    course.write("seeds/h/examples.txt", "1 -> 1");
    course.write("seeds/h/check.py", "check = lambda i, _, a: a / i[0] == 1");
    let ran = earn(&course, &[("wrong.py", "lambda n:[1,'2'][n>1]")]);
    assert_eq!(ran.notices("wrong.py"), ["checker-failed"]);
}

#[test]
fn an_example_and_a_reference_that_print_apart_are_named() {
    if !needs("python3") {
        return;
    }
    let keys = format!("{N}profile = 'code.golf'\n");
    let course = hole(&keys, "solve = float");
    course.write("reference/h.py.toml", "call = 'function'");
    course.write("seeds/h/examples.txt", "1 -> 1");
    course.check(&[]).exits(2).says("it gives 1.0");
    course.write("seeds/h/hole.toml", keys + "output = 'int'");
    earn(
        &course,
        &[("exhaustive.py", "import sys;print(sys.argv[1])")],
    );
}

#[test]
fn a_validator_may_take_only_the_corner() {
    if !needs("python3") {
        return;
    }
    let keys = "inputs = [{ name = 'n', int = '1..=1000' }]\nvalidator = 'valid.py'";
    let course = hole(keys, "solve = abs");
    course.write("seeds/h/valid.py", "valid = lambda input: input[0] <= 10");
    let ran = earn(&course, &[("sampled.py", "abs")]);
    assert_eq!(ran.result("sampled.py")["cases"], 10);
    let run = |input| course.run(&["run", "golf/h/sampled.py", input]);
    run("11").exits(2).says("validator rejects");
    run("0").exits(2).says("n: an integer in 1..=1000");
}

#[test]
fn a_snapshot_that_has_left_the_domain_gets_a_notice() {
    if !needs("python3") {
        return;
    }
    let course = hole(N, "solve = abs");
    course.run(&["snapshot"]).exits(0);
    course.write("seeds/h/hole.toml", N.replace("1..=4", "4..=9"));
    let ran = earn(&course, &[("exhaustive.py", "abs")]);
    assert_eq!(ran.notices("exhaustive.py"), ["snapshot-outside-domain"]);
    let again = course.run(&["snapshot"]);
    again
        .says("1 answer, unchanged")
        .says("passed over 3 answers");
}

#[test]
fn no_run_is_shorter_than_the_hole_allows() {
    if !needs("python3") {
        return;
    }
    let echo = "import sys;_,a,b,c,*r=sys.argv\nfor x in a,b,c,*r:print(x)";
    let course = hole(&format!("{N}call = 'args'\nbatch = '3..=5'"), echo);
    course.write("seeds/h/examples.txt", "1 -> 1\n2 -> 2");
    course.run(&["snapshot"]).exits(0);
    earn(&course, &[("sampled.py", echo)]);
    course.write("seeds/h/examples.txt", r#"{"$run": [[1], [2]]} -> "1\n2""#);
    course.check(&[]).exits(2).says("no run of 2 cases");
}

#[test]
fn an_input_that_no_argument_can_hold_refutes_nobody() {
    if !needs("bash") {
        return;
    }
    let course = hole("call = 'args'", "");
    let only_input = |text: &str| {
        let example = format!("\"{text}\" -> {}", text.len());
        course.write("seeds/h/examples.txt", example);
    };
    only_input(&"a".repeat(131_071));
    earn(&course, &[("sampled.sh", "echo ${#1}")]);
    only_input(&"a".repeat(131_072));
    course.check(&[]).exits(2).says("argument of 131072 bytes");
    only_input(r"\u0000");
    course.check(&[]).exits(2).says("holds a NUL");
}
