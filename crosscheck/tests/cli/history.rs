//! Recording versions, withdrawing records and putting versions back.

use std::fs;
use std::process::Stdio;

use crate::sums::{
    FILE, HISTORY, LONG, SHORT, WRONG, assert_shows, checkout, course, events, hole, ranking,
    record, score,
};
use crate::support::{Ran, Scratch, needs};

#[test]
fn a_wrong_record_is_withdrawn_and_the_one_before_it_comes_back() {
    const RIGHT: &str =
        "|x,y|{let a=x.abs();let s=a+y.abs();(s|3/!(a|s-a)&2)-(s+a.min(s-a).min(s/3))/4*2}";
    const MISSES_2_2: &str =
        "|x,y|{let a=x.abs();let s=a+y.abs();(s|3/!(a|s)&2)-(s+a.min(s-a).min(s/3))/4*2}";
    let board = |x: &str| {
        format!(r#"inputs = [{{ name = "x", int = "{x}" }}, {{ name = "y", int = "-9..=9" }}]"#)
    };
    let course = Scratch::with(&[("seeds/knight/hole.toml", &board("3..=9"))]);
    course.copy(
        crate::support::repository().join("reference/src/knight.rs"),
        "reference/knight.rs",
    );
    let file = "golf/knight/best.rs";
    for source in [&format!("/* steps */  {RIGHT}"), RIGHT, MISSES_2_2] {
        record(&course, file, source);
    }
    assert_shows(&course, "scoreboard.md", "| ~~94~~ ~~81~~ 79 |");

    course.write("seeds/knight/hole.toml", board("-9..=9"));
    let scored = score(&course, &[]);
    assert_eq!(ranking(scored.exits(1)), ["1 best.rs 81"]);
    assert_shows(&course, "scoreboard.md", "| ~~94~~ 81 |");
    let withdrawn = "(withdrawn) | Rust | ~~79~~ | 79 | wrong: on `2, 2` it gives `2`, not `4` |";
    assert_shows(&course, "scoreboard.md", withdrawn);
    assert_shows(&course, "seeds/knight/regressions.txt", "2, 2 -> 4");

    course
        .run(&["history", "knight", "--restore", file])
        .exits(0)
        .says("81 bytes");
    assert_eq!(course.read(file), RIGHT);
    course.run(&["score"]).exits(0);
    assert_shows(&course, "scoreboard.md", "~~79~~ | 79 | wrong: on `2, 2`");
    checkout(&course).run(&["score", "--check"]).exits(0);
    let listing = course.run(&["history", "knight"]);
    listing
        .says("81 bytes  −13  exhaustive")
        .says("[-/* steps */  -]|x")
        .says("wrong on 2, 2");
}

#[test]
fn restoring_brings_back_exact_bytes_and_settings_and_records_what_it_replaces() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py.toml", "curried = true\nauthor = \"Ada\"\n")]);
    let latin = b"#coding:l1\r\nlambda a:lambda b:a+b#\xff";
    record(&course, FILE, latin);
    let unrecorded = format!("{LONG}{}", " ".repeat(40));
    course
        .write(FILE, &unrecorded)
        .write("golf/sum/a.py.toml", "# mine\nauthor = \"Bo\"\n");

    course
        .run(&["history", "sum", "--restore", "a.py"])
        .exits(0);
    assert_eq!(fs::read(course.path(FILE)).unwrap(), latin);
    assert_eq!(
        course.read("golf/sum/a.py.toml"),
        "# mine\nauthor = \"Ada\"\ncurried = true\n"
    );

    let replaced = &events(&course, "version")[1];
    let id = &replaced["id"].as_str().unwrap()[..8];
    course
        .run(&["history", "sum", "--restore", FILE, "--id", id])
        .exits(0);
    assert_eq!(course.read(FILE), unrecorded);
    assert_eq!(
        course.read("golf/sum/a.py.toml"),
        "# mine\nauthor = \"Bo\"\n"
    );
}

#[test]
fn restoring_refuses_when_there_is_nothing_good_to_put_back() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py", WRONG)]);
    let restore = |file: &str| course.run(&["history", "sum", "--restore", file]);
    restore("a.py").exits(2).says("no recorded version");
    course.run(&["score"]).exits(1);
    restore("a.py")
        .exits(1)
        .says("no version of golf/sum/a.py holds");
    restore("reference/a.py")
        .exits(2)
        .says("is not in golf/sum/");
    assert_eq!(course.read(FILE), WRONG);
}

#[test]
fn a_renamed_file_keeps_its_past_and_a_deleted_one_leaves_the_ranking() {
    if !needs("python3") {
        return;
    }
    let course = course(&[]);
    record(&course, FILE, LONG);
    record(&course, FILE, SHORT);
    fs::rename(course.path(FILE), course.path("golf/sum/b.py")).unwrap();
    assert_eq!(ranking(&score(&course, &[])), ["1 b.py 14"]);
    assert_shows(&course, "scoreboard.md", "~~18~~ 14");

    fs::remove_file(course.path("golf/sum/b.py")).unwrap();
    assert_eq!(ranking(score(&course, &[]).exits(0)), [""; 0]);
    course
        .run(&["history", "sum"])
        .says("golf/sum/b.py (deleted)");
    course
        .run(&["history", "sum", "--restore", "b.py"])
        .exits(0);
    assert_eq!(course.read("golf/sum/b.py"), SHORT);
}

#[test]
fn teammates_histories_merge_in_either_order() {
    if !needs("python3") {
        return;
    }
    let mine = course(&[]);
    record(&mine, FILE, LONG);
    let theirs = checkout(&mine);
    record(&theirs, FILE, "lambda a,b: a+b");
    record(&mine, FILE, SHORT);
    let histories = [mine.read(HISTORY), theirs.read(HISTORY)];
    for merged in [
        histories.concat(),
        format!("{}{}", histories[1], histories[0]),
    ] {
        mine.write(HISTORY, &merged).run(&["score"]).exits(0);
        assert_shows(&mine, "scoreboard.md", "| ~~18~~ ~~15~~ 14 |");
        assert_eq!(mine.read(HISTORY), merged);
    }
}

#[test]
fn a_torn_last_line_loses_nothing_else() {
    if !needs("python3") {
        return;
    }
    let course = course(&[]);
    record(&course, FILE, LONG);
    let torn = course.read(HISTORY) + r#"{"format":1,"event":"version","time":"20"#;
    course.write(HISTORY, &torn);
    course
        .write(FILE, SHORT)
        .run(&["score"])
        .exits(0)
        .says("history.jsonl:3: passed over a torn");
    assert!(course.read(HISTORY).starts_with(&format!("{torn}\n{{")));
    course.run(&["score", "--check"]).exits(0);
    assert_shows(&course, "scoreboard.md", "~~18~~ 14");
}

#[test]
fn a_history_in_a_newer_format_is_refused_and_left_alone() {
    let newer = "{\"format\":2,\"event\":\"version\"}\n";
    let course = course(&[("a.py", SHORT), ("history.jsonl", newer)]);
    for command in [&["score"][..], &["history", "sum"]] {
        course
            .run(command)
            .exits(2)
            .says("golf/sum/history.jsonl: line 1 has format 2");
    }
    assert_eq!(course.read(HISTORY), newer);
}

#[test]
fn commands_at_once_leave_whole_lines_and_one_scoreboard() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py", SHORT), ("b.py", LONG), ("c.py", WRONG)]);
    let commands = [
        &["score"][..],
        &["check", "--exhaustive"],
        &["score"],
        &["check", "--exhaustive"],
    ];
    let running = commands.map(|args| {
        course
            .command(args)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    });
    for child in running {
        Ran::from(child.wait_with_output().unwrap()).exits(1);
    }
    assert!(events(&course, "version").len() >= 3);
    assert_eq!(
        course
            .read("seeds/sum/regressions.txt")
            .matches("->")
            .count(),
        1
    );
    assert_eq!(score(&course, &["--check"]).json()["stale"], false);
}

#[test]
fn only_a_deliberate_sweep_is_recorded_by_check_and_it_lasts_until_the_hole_changes() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py", SHORT)]);
    course.write("seeds/sum/hole.toml", hole("0..=319", "cases = 50"));
    course.check(&["--cases", "100"]).exits(0);
    course.check(&["--exhaustive", "--shard", "1/64"]).exits(0);
    assert!(!course.path(HISTORY).exists());
    score(&course, &[]).gives("a.py", "sampled");

    course.check(&["--exhaustive"]).exits(0);
    score(&course, &[]).gives("a.py", "exhaustive");
    assert_shows(&course, "scoreboard.md", "exhaustive: all 102,400 inputs");
    checkout(&course)
        .run(&["score", "--check", "--no-cache"])
        .exits(0);

    course.write("reference/sum.py", "def solve(a, b):\n    return b + a\n");
    score(&course, &[]).gives("a.py", "sampled");
}

#[test]
fn merging_every_shard_records_the_sweep() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py", SHORT)]);
    course.write("seeds/sum/hole.toml", hole("0..=319", "cases = 50"));
    for shard in ["1", "2"] {
        let report = course.check(&["--exhaustive", "--shard", &format!("{shard}/2")]);
        course.write(&format!("{shard}.json"), &report.exits(0).stdout);
    }
    course.run(&["merge", "1.json"]);
    score(&course, &[]).gives("a.py", "sampled");
    course.run(&["merge", "1.json", "2.json"]).exits(0);
    score(&course, &[]).gives("a.py", "exhaustive");
}

#[test]
fn a_flaky_refutation_stands_until_the_hole_changes() {
    if !needs("python3") {
        return;
    }
    // Wrong on its fortieth call alone, which no short run reaches.
    let course = course(&[("a.py", "lambda a,b,c=[]:c.append(0)or a+b+(len(c)==40)")]);
    let found = course.check(&["--jobs", "1"]);
    assert_eq!(found.exits(1).result("a.py")["flaky"], true);
    let lucky = ["--cases", "3", "--seed", "5", "--no-cache"];
    assert!(
        course
            .check(&lucky)
            .exits(1)
            .notices("a.py")
            .contains(&"refuted-earlier".to_owned())
    );
    assert_eq!(ranking(score(&course, &["--no-cache"]).exits(1)), [""; 0]);
    assert_eq!(events(&course, "verdict").len(), 1);

    course.write("seeds/sum/hole.toml", hole("1..=2", ""));
    course.check(&lucky).exits(0);
}

#[test]
fn a_copy_does_not_inherit_from_a_deleted_file_that_began_alike() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("b.py", LONG)]);
    record(&course, FILE, LONG);
    record(&course, FILE, SHORT);
    fs::remove_file(course.path(FILE)).unwrap();
    record(&course, "golf/sum/c.py", LONG);
    assert_eq!(ranking(&score(&course, &[])), ["1 b.py 18", "1 c.py 18"]);
}
