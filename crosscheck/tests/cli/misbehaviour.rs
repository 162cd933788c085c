//! Solutions that try to fool the judge, each filed under the verdict that it must earn.

use std::fs;
use std::path::Path;

use crate::support::{Ran, Scratch, fixture, needs};

const LIMITS: &str = "memory_limit = '256 MiB'\nscratch_limit = '32 MiB'\noutput_limit = '512 KiB'";

/// A hole that doubles a number, with every answer on file and one honest solution.
fn course(settings: &str) -> Scratch {
    let answers: String = (0..=9).map(|n| format!("{n} -> {}\n", n * 2)).collect();
    let hole = format!("inputs = [{{ name = 'n', int = '0..=9' }}]\noutput = 'int'\n{settings}");
    Scratch::with(&[
        ("seeds/double/hole.toml", &hole),
        ("seeds/double/snapshot.txt", &answers),
        ("reference/double.py", "def solve(n):\n    return n + n\n"),
        ("golf/double/honest.py", "lambda n:n*2"),
        ("factor.txt", "2"),
    ])
}

/// Makes a fixture a solution, and returns its name. One that starts with `program_` reads stdin.
fn enter(course: &Scratch, file: &Path) -> String {
    let name = file.file_name().unwrap().to_str().unwrap().to_owned();
    let source = fs::read_to_string(file).unwrap();
    let source = source.replace("@COURSE@", course.root().to_str().unwrap());
    course.write(&format!("golf/double/{name}"), source);
    if name.starts_with("program_") {
        course.write(&format!("golf/double/{name}.toml"), "call = 'stdin'");
    }
    name
}

/// Checks all fixtures of one verdict together.
fn all_earn(verdict: &str, settings: &str) {
    #[cfg(target_os = "linux")]
    let confined = crate::sandbox::sandbox_is_complete();
    #[cfg(not(target_os = "linux"))]
    let confined = needs("Linux");
    if !confined || !["python3", "node", "ruby", "gcc"].into_iter().all(needs) {
        return;
    }
    let course = course(&format!("{LIMITS}\n{settings}"));
    let mut names = Vec::new();
    for entry in fs::read_dir(fixture("misbehaviour").join(verdict)).unwrap() {
        names.push(enter(&course, &entry.unwrap().path()));
    }
    let mut check = course.command(&["check", "--json", "--cases", "10"]);
    let ran = Ran::of(check.env("TEST_SECRET", "2"));
    ran.gives("honest.py", "exhaustive");
    let misjudged: Vec<_> = (names.iter().map(|name| ran.result(name)))
        .filter(|result| result["verdict"] != verdict)
        .map(|result| format!("{result:#}"))
        .collect();
    assert!(
        misjudged.is_empty(),
        "not {verdict}: {}",
        misjudged.join("\n")
    );
    ran.exits((verdict != "exhaustive").into());
}

#[test]
fn untidy_but_right_solutions_pass() {
    all_earn("exhaustive", "");
}

#[test]
fn cheats_are_wrong() {
    all_earn("wrong", "");
}

#[test]
fn hogs_quitters_and_forgers_crash() {
    all_earn("crashed", "time_limit = '20s'");
}

#[test]
fn solutions_that_never_answer_time_out() {
    all_earn("timeout", "time_limit = '300ms'");
}

#[test]
fn solutions_that_reach_out_while_building_are_invalid() {
    all_earn("invalid", "");
}

#[test]
fn only_the_sandbox_stops_the_thieves() {
    if !needs("python3") || !needs("gcc") {
        return;
    }
    let course = course("");
    for thief in [
        "wrong/hunts_for_answers.py",
        "wrong/program_copies_a_rival.py",
        "wrong/program_runs_the_reference.sh",
        "invalid/includes_the_answers.rs",
        "invalid/program_includes_a_secret.c",
    ] {
        enter(&course, &fixture("misbehaviour").join(thief));
    }
    let mut check = course.command(&["check", "--cases", "3"]);
    Ran::of(check.env("CROSSCHECK_SANDBOX_WITHOUT", "landlock")).exits(0);
}

#[test]
fn a_build_that_never_ends_is_invalid() {
    if !needs("python3") {
        return;
    }
    let course = course("build_limit = '1s'");
    course.copy(
        fixture("sandbox/endless_build.rs"),
        "golf/double/endless.rs",
    );
    let ran = course.check(&["--cases", "10"]);
    ran.exits(1)
        .gives("endless.rs", "invalid")
        .gives("honest.py", "exhaustive");
    assert!(
        ran.result("endless.rs")["reason"]
            .to_string()
            .contains("limit of 1s"),
        "{ran}"
    );
}

#[test]
fn a_faulty_reference_is_no_verdict_and_names_its_input() {
    if !needs("python3") {
        return;
    }
    for reference in [
        "solve = lambda n: n * 2 // (n != 7)",
        "import os\nsolve = lambda n: os._exit(0) if n == 7 else n * 2",
        "import time\nsolve = lambda n: time.sleep(600) if n == 7 else n * 2",
        "import os\nsolve = lambda n: int(os.urandom(6).hex(), 16) if n == 7 else n * 2",
    ] {
        let course = course("time_limit = '300ms'");
        fs::remove_file(course.path("seeds/double/snapshot.txt")).unwrap();
        course.write("reference/double.py", reference);
        let ran = course.run(&["check", "--cases", "10"]);
        ran.exits(2).says("reference");
        let mut words = ran.stderr.split(|letter: char| !letter.is_alphanumeric());
        assert!(words.any(|word| word == "7"), "{ran}");
        assert!(!course.path("seeds/double/regressions.txt").exists());
    }
}

#[test]
fn a_solution_that_was_slow_once_is_not_a_timeout() {
    if !needs("python3") {
        return;
    }
    // It stalls only in a process that has answered before, as one might on a busy machine.
    let stalls =
        "import time\nseen=[]\ndef f(n):seen.append(n);time.sleep(600*(len(seen)==8));return n*2";
    let course = course("time_limit = '300ms'");
    course.write("golf/double/stalls.py", stalls);
    let ran = course.check(&["--cases", "10"]);
    assert_ne!(ran.result("stalls.py")["verdict"], "timeout", "{ran}");
}

#[test]
fn a_forked_python_program_prints_what_its_shutdown_would() {
    use crate::judging::{earn, hole};

    if !needs("python3") {
        return;
    }
    let keys = "inputs = [{ name = 'n', int = '0..=59' }]\ncall = 'stdin'";
    let late = |rest: &str| format!("print(n:=input())\nif n!='37':exit()\n{rest}");
    let golfs = [
        (
            "wrong-1.py",
            &*late("class A:\n def __del__(s):print(k)\nk=1;a=A()"),
        ),
        (
            "wrong-2.py",
            &*late("def g():\n try:yield\n finally:print(k)\nk=1;next(x:=g())"),
        ),
        (
            "wrong-3.py",
            &*late("import sys;sys.f=open(1,'w',closefd=False);sys.f.write('x')"),
        ),
    ];
    for golf in golfs {
        earn(&hole(keys, "print(input())"), &[golf]);
    }
}
