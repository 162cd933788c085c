//! `check --watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::sums::{FILE, LONG, SHORT, WRONG, assert_shows, course, events, hole};
use crate::support::{Scratch, needs};

struct Watching {
    child: Child,
    lines: Receiver<String>,
}

impl Watching {
    fn start(course: &Scratch, args: &[&str]) -> Self {
        let mut command = course.command(&[&["check", "--watch"], args].concat());
        let (reader, writer) = std::io::pipe().unwrap();
        let child = command
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(reader)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// Everything that it prints, up to and with the line that holds this text.
    #[track_caller]
    fn until(&self, text: &str) -> String {
        let mut seen = String::new();
        while !seen.contains(text) {
            match self.lines.recv_timeout(Duration::from_secs(120)) {
                Ok(line) => seen += &(line + "\n"),
                Err(_) => panic!("expected {text:?} after:\n{seen}"),
            }
        }
        seen
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn save_by_rename(course: &Scratch, source: &str) {
    course.write("golf/sum/.a.py.new", source);
    fs::rename(course.path("golf/sum/.a.py.new"), course.path(FILE)).unwrap();
}

#[test]
fn each_save_gets_a_verdict_and_each_pass_is_recorded() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py", LONG)]);
    let watching = Watching::start(&course, &[FILE, "--cases", "64"]);
    watching.until("18 bytes  exhaustive");
    save_by_rename(&course, WRONG);
    watching.until("20 bytes (+2 on the best, 18)  wrong");
    assert_shows(&course, "seeds/sum/regressions.txt", "7, 7 -> 14");
    course.write("golf/sum/a.py.toml", "curied = true");
    watching.until("curried");
    save_by_rename(&course, SHORT);
    fs::remove_file(course.path("golf/sum/a.py.toml")).unwrap();
    watching.until("14 bytes (−4, a new best)  exhaustive");
    course.write(FILE, "lambda a,b:b+a");
    watching.until("14 bytes (equals the best)");
    drop(watching);

    let sources: Vec<_> = events(&course, "version")
        .iter()
        .map(|version| version["source"].clone())
        .collect();
    assert_eq!(sources, [LONG, SHORT, "lambda a,b:b+a"]);
    course.run(&["score"]).exits(0);
    assert_shows(&course, "scoreboard.md", "~~18~~ 14");
}

#[test]
fn a_save_abandons_the_run_before_it_whose_evidence_never_reaches_the_scoreboard() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py", "lambda a,b:__import__('time').sleep(3000)")]);
    course.write(
        "seeds/sum/hole.toml",
        hole("0..=9999", "time_limit = \"10m\"\ncases = 50"),
    );
    let watching = Watching::start(&course, &["--cases", "777"]);
    watching.until("Watching");
    thread::sleep(Duration::from_millis(500));
    save_by_rename(&course, SHORT);
    assert!(
        !watching
            .until("14 bytes  sampled  777 cases")
            .contains("41 bytes")
    );
    drop(watching);
    course.run(&["score"]).exits(0);
    assert_shows(&course, "scoreboard.md", "sampled: 50 cases");
}

#[test]
fn it_prints_a_report_a_line_and_ends_when_nobody_reads_them() {
    if !needs("python3") {
        return;
    }
    let course = course(&[("a.py", SHORT)]);
    let mut child = course
        .command(&["check", "--watch", "--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let line = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let report: serde_json::Value = serde_json::from_str(&line).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
    assert_eq!(report["results"][0]["verdict"], "exhaustive");
}
