//! What one command has refuted stays refuted for the others, and no verdict outlives its grounds.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::sums::{FILE, SHORT, WRONG, assert_shows, course, hole, ranking, record, score};
use crate::support::{Ran, Scratch, needs};

/// Too large for `score` to sweep, with a golf that its one case misses.
fn with_a_lucky_record(source: &str) -> Scratch {
    let course = course(&[]);
    course.write("seeds/sum/hole.toml", hole("0..=399", "cases = 1"));
    record(&course, FILE, source);
    course
}

#[test]
fn fewer_cases_do_not_clear_a_flaky_refutation() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py", "lambda a,b,s=[]:s.append(1)or a+b+(len(s)>60)")]);
    course.run(&["score", "--jobs", "1"]).exits(1);
    course.write("golf/sum/a.py.toml", "cases = 2");
    course.check(&[]).exits(1);
    course.run(&["shorten", FILE]).exits(1);
    assert_eq!(ranking(score(&course, &[]).exits(1)), [""; 0]);
}

#[test]
fn a_refutation_by_check_holds_where_the_runtime_is_missing() {
    if !needs("python3") {
        return;
    }
    let course = with_a_lucky_record("lambda a,b:a+b+(a==b==7)");
    course.check(&["--exhaustive"]).exits(1);
    course.run(&["history", "sum"]).says("wrong on 7, 7");
    let scored = Ran::of(
        course
            .command(&["score", "--json"])
            .env("PATH", "/nonexistent"),
    );
    assert_eq!(ranking(scored.exits(1)), [""; 0]);
    Ran::of(course.command(&["post", FILE]).env("PATH", "/nonexistent")).exits(1);
}

#[test]
fn what_a_map_finds_is_saved() {
    if !needs("python3") {
        return;
    }
    let course = with_a_lucky_record("lambda a,b:a+b+(a*b==331*337)");
    let window = ["--input", "a=330..=332", "--input", "b=336..=338"];
    course
        .run(&[&["map", "sum", "a.py"], &window[..]].concat())
        .exits(1);
    assert_shows(&course, "seeds/sum/regressions.txt", "331, 337 -> 668");
    course.run(&["score"]).exits(1);
}

#[test]
fn a_sweep_does_not_vouch_for_other_flags() {
    if !needs("python3") {
        return;
    }
    let course = with_a_lucky_record(SHORT);
    course.check(&["--exhaustive"]).exits(0);
    course.write("languages.toml", "[ruby]\nrun = ['ruby', '{source}']");
    score(&course, &[]).gives("a.py", "exhaustive");
    course.write(
        "languages.toml",
        "[python]\nrun = ['python3', '-O', '{source}']",
    );
    score(&course, &[]).gives("a.py", "sampled");
}

#[test]
fn the_references_toolchain_is_part_of_a_verdict() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py", SHORT)]);
    fs::remove_file(course.path("reference/sum.py")).unwrap();
    course.write("reference/sum.own", "read a b; echo $((a+b))");
    course.write("reference/sum.own.toml", "call = 'stdin'");
    let shell = course.root().with_file_name("shell");
    let name = shell.display();
    let row = format!("extensions = ['own']\nrun = ['{name}', '{{source}}']\nversion = ['{name}']");
    course.write("languages.toml", format!("[own]\n{row}"));
    for (version, cached) in [("1", false), ("1", true), ("1.1", false)] {
        let script = format!("#!/bin/sh\n[ $# = 0 ] && echo {version} || exec sh \"$@\"");
        fs::write(&shell, script).unwrap();
        fs::set_permissions(&shell, fs::Permissions::from_mode(0o755)).unwrap();
        assert_eq!(
            score(&course, &[]).exits(0).result("a.py")["cached"],
            cached
        );
    }
}

#[test]
fn a_saved_failure_counts_once_across_shards() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py", WRONG)]);
    course.check(&[]).exits(1);
    for shard in ["1", "2", "3"] {
        course.write(
            shard,
            course.check(&["--shard", &format!("{shard}/3")]).stdout,
        );
    }
    let merged = course.run(&["merge", "--json", "1", "2", "3"]);
    assert_eq!(merged.exits(1).result("a.py")["failures"], 1);
}
