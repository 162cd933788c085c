//! A tiny course for the tests of history and the scoreboard: add two digits.

use serde_json::Value;

use crate::support::{Ran, Scratch};

pub const HISTORY: &str = "golf/sum/history.jsonl";
pub const FILE: &str = "golf/sum/a.py";

/// 18 bytes.
pub const LONG: &str = "lambda a, b: a + b";
/// 14 bytes.
pub const SHORT: &str = "lambda a,b:a+b";
/// 20 bytes, and wrong only on 7, 7.
pub const WRONG: &str = "lambda a,b:(a+b)%14 ";

pub fn hole(range: &str, more: &str) -> String {
    let inputs =
        format!(r#"[{{ name = "a", int = "{range}" }}, {{ name = "b", int = "{range}" }}]"#);
    format!("title = \"Sums\"\ninputs = {inputs}\noutput = \"int\"\n{more}")
}

/// The hole `sum` on 0..=7, with these files in its golf folder.
pub fn course(golfs: &[(&str, &str)]) -> Scratch {
    let course = Scratch::with(&[
        ("seeds/sum/hole.toml", &hole("0..=7", "")),
        ("seeds/sum/examples.txt", "1, 2 -> 3\n"),
        ("reference/sum.py", "def solve(a, b):\n    return a + b\n"),
    ]);
    for (name, source) in golfs {
        course.write(&format!("golf/sum/{name}"), source);
    }
    course
}

/// Saves a version of a file and scores it.
#[track_caller]
pub fn record(course: &Scratch, file: &str, source: impl AsRef<[u8]>) {
    course.write(file, source).run(&["score"]).exits(0);
}

pub fn score(course: &Scratch, args: &[&str]) -> Ran {
    course.run(&[&["score", "--json"], args].concat())
}

/// The first hole's first ranking, as `rank file score`.
pub fn ranking(scored: &Ran) -> Vec<String> {
    let line = |entry: &Value| {
        let file = entry["path"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{} {file} {}", entry["rank"], entry["score"])
    };
    let document = scored.json();
    let entries = document["holes"][0]["rankings"][0]["entries"].as_array();
    entries.unwrap().iter().map(line).collect()
}

/// The history's events of one kind.
pub fn events(course: &Scratch, kind: &str) -> Vec<Value> {
    let history = course.read(HISTORY);
    let events = history
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    events.filter(|event| event["event"] == kind).collect()
}

/// Another machine's checkout: the same files, and no cache.
pub fn checkout(course: &Scratch) -> Scratch {
    let copy = Scratch::new();
    copy.copy(course.root(), "");
    copy
}

#[track_caller]
pub fn assert_shows(course: &Scratch, path: &str, text: &str) {
    let contents = course.read(path);
    assert!(
        contents.contains(text),
        "expected {text:?} in {path}:\n{contents}"
    );
}
