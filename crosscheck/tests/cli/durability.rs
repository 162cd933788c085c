//! Nothing is lost: not to a kill, a full disk, a damaged cache or a verdict that no longer applies.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread;
use std::time::Instant;

use crate::sums::{
    FILE, HISTORY, LONG, SHORT, WRONG, assert_shows, course, events, hole, ranking, record, score,
};
use crate::support::{BINARY, Ran, Scratch, needs};

const REGRESSIONS: &str = "seeds/sum/regressions.txt";

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// Gives the next command a new version to record and a new counterexample to save.
fn give_work(course: &Scratch, round: u64) {
    course.write(FILE, format!("{SHORT}#{round}"));
    course.write(
        "golf/sum/b.py",
        format!("lambda a,b:a+b+(a*8+b=={})", round % 64),
    );
}

fn survive_kills(seed: u64, kills: u64) {
    let course = course(&[]);
    // Kills are spread over the time that each command takes here and now.
    let commands = [&["score"][..], &["check", "--exhaustive"]].map(|args| {
        give_work(&course, args.len() as u64 + 60);
        let started = Instant::now();
        course.run(args).exits(1);
        (args, started.elapsed())
    });
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut interrupted = 0;
    for round in 0..kills {
        give_work(&course, round);
        let before = [HISTORY, REGRESSIONS].map(|path| (path, course.read(path)));
        let (args, duration) = commands[rng.usize(..2)];
        let mut child = course
            .command(args)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        thread::sleep(duration.mul_f64(rng.f64()));
        child.kill().unwrap();
        interrupted += u64::from(child.wait().unwrap().code().is_none());

        for (path, held) in before {
            assert!(
                course.read(path).starts_with(&held),
                "{path}, seed {seed}, round {round}"
            );
        }
        let board = course.read("scoreboard.md");
        assert!(
            board.contains("| 1 | [a.py]") && board.ends_with("</details>\n"),
            "{board}"
        );
        // It reads the hole with its regressions, and the whole history.
        course.run(&["history", "sum"]).exits(0);
    }
    assert!(interrupted > 0);
    course.write(FILE, SHORT);
    assert_eq!(ranking(score(&course, &[]).exits(1)), ["1 a.py 14"]);
    assert!(
        events(&course, "verdict")
            .iter()
            .all(|verdict| verdict["verdict"] == "exhaustive" || verdict["verdict"] == "wrong")
    );
}

#[test]
fn a_kill_at_any_of_200_moments_loses_nothing() {
    if needs("python3") {
        thread::scope(|scope| {
            (0..4).for_each(|seed| drop(scope.spawn(move || survive_kills(seed, 50))))
        });
    }
}

#[test]
fn a_write_that_runs_out_of_room_is_a_clear_error_and_is_taken_back() {
    if !needs("python3") {
        return;
    }
    let course = course(&[]);
    record(&course, FILE, LONG);
    // A limit on file size fails a write halfway, as a full disk does.
    let limit = 1 << 20;
    let mut history = course.read(HISTORY);
    history += &"\n".repeat(limit - 10 - history.len());
    course.write(HISTORY, &history).write(FILE, SHORT);
    let board = course.read("scoreboard.md");
    let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$0\" score", limit / 512);
    let ran = Ran::of(course.program("sh").args(["-c", &script, BINARY]));
    ran.exits(2).says("cannot append to").says("history.jsonl");
    assert!(course.read(HISTORY) == history);
    assert_eq!(course.read("scoreboard.md"), board);
}

#[test]
fn a_read_only_course_can_be_checked_and_says_what_it_could_not_write() {
    let is_root = rustix::process::geteuid().is_root();
    if !needs("python3") || is_root && !needs("setpriv") {
        return;
    }
    let course = course(&[("a.py", SHORT), ("b.py", WRONG)]);
    let set_mode = |mode| {
        for folder in ["", "seeds/sum", "golf/sum"] {
            fs::set_permissions(course.path(folder), Permissions::from_mode(mode)).unwrap();
        }
    };
    let run = |args: &[&str]| match is_root {
        // Root heeds modes once it gives up this capability.
        true => Ran::of(
            course
                .program("setpriv")
                .args(["--bounding-set=-dac_override", "--inh-caps=-all", BINARY])
                .args(args),
        ),
        false => course.run(args),
    };
    set_mode(0o555);
    let [checked, ratchet, scored] = [
        &["check", "--json", "--exhaustive"][..],
        &["score", "--check"],
        &["score"],
    ]
    .map(run);
    set_mode(0o755);
    checked
        .exits(1)
        .gives("a.py", "exhaustive")
        .gives("b.py", "wrong");
    checked
        .says("this verdict was not recorded")
        .says("regressions.txt");
    ratchet.exits(1).says("scoreboard.md is missing");
    scored
        .exits(2)
        .says("history.jsonl")
        .says("Permission denied");
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let course = Scratch::with(&[
        ("seeds/sum/hole.toml", &hole("0..=7", "")),
        (
            "reference/sum.rs",
            "pub fn solve(a: i64, b: i64) -> i64 { a + b }",
        ),
        ("golf/sum/a.rs", "|a,b|a+b"),
        ("golf/sum/b.rs", "|a,b|(a+b)%14"),
    ]);
    let check = || {
        course
            .check(&[])
            .exits(1)
            .gives("a.rs", "exhaustive")
            .gives("b.rs", "wrong");
    };
    check();
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().skip(64).for_each(|byte| *byte = !*byte),
        Vec::clear,
    ];
    for damage in damages {
        let files = files_under(&course.path(".crosscheck"));
        assert!(files.len() > 1);
        for file in files {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::remove_file(&file).unwrap();
            fs::write(&file, bytes).unwrap();
            fs::set_permissions(&file, Permissions::from_mode(0o755)).unwrap();
        }
        check();
    }
}

#[test]
fn no_verdict_outlives_a_change_to_what_it_rests_on() {
    if !needs("python3") {
        return;
    }
    let changes = [
        (FILE, "lambda a,b:a-b"),
        ("golf/sum/a.py.toml", "curried = true"),
        (
            "seeds/sum/hole.toml",
            r#"inputs = [{ name = "a", one_of = [1, 391] }, { name = "b", one_of = [2, 607] }]"#,
        ),
        (
            "reference/sum.py",
            "def solve(a, b):\n    return a + b + (a == 0)\n",
        ),
        (REGRESSIONS, "391, 607 -> 998\n"),
        ("seeds/sum/examples.txt", "391, 607 -> 998\n"),
    ];
    for command in [
        &["check", "--json", "--cases", "300"][..],
        &["score", "--json"],
    ] {
        let course = course(&[("a.py", "lambda a,b:a+b+(a*b==391*607)"), ("a.py.toml", "")]);
        course
            .write("seeds/sum/hole.toml", hole("0..=999", "cases = 300"))
            .write(REGRESSIONS, "");
        course.run(command).exits(0);
        for (path, contents) in changes {
            assert_eq!(
                course.run(command).exits(0).result("a.py")["cached"],
                true,
                "before {path}"
            );
            let before = course.read(path);
            let ran = course.write(path, contents).run(command);
            assert_eq!(ran.status, Some(1), "after a change to {path}: {ran}");
            course.write(path, before).write(REGRESSIONS, "");
        }
    }
}

#[test]
fn no_verdict_outlives_its_toolchain() {
    if !needs("python3") {
        return;
    }
    let course = course(&[(
        "a.py",
        "lambda a,b:a+b+len(__import__('os').getenv('OFF',''))",
    )]);
    let commands = [["check", "--json"], ["score", "--json"]];
    for command in commands {
        course.run(&command).exits(0);
    }
    course.write("languages.toml", "[python]\nenv = { OFF = \"1\" }\n");
    for command in commands {
        course.run(&command).exits(1).gives("a.py", "wrong");
        let _ = fs::remove_file(course.path(REGRESSIONS));
    }
}

#[test]
fn a_changed_snapshot_holds_the_reference_to_account_again() {
    if !needs("python3") {
        return;
    }
    let course = course(&[]);
    record(&course, FILE, SHORT);
    course
        .write("seeds/sum/snapshot.txt", "2, 2 -> 5\n")
        .run(&["score"])
        .exits(2)
        .says("snapshot.txt");
}

#[test]
fn a_closed_pipe_is_no_panic_and_changes_no_outcome() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py", SHORT), ("b.py", WRONG)]);
    for (args, status) in [
        (&["check"][..], 1),
        (&["score"], 1),
        (&["history", "sum"], 0),
        (&["map", "sum"], 0),
        (&["history", "none"], 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = course.command(args);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{args:?}");
    }
    assert_shows(&course, "scoreboard.md", "| 1 | [a.py]");
}
