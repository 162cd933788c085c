//! How long a golfer waits.

use crate::measure::*;
use crate::support::{Scratch, repository};

fn seconds(seconds: f64) -> String {
    format!("{seconds:.3} s")
}

/// From saving a source never seen before to its `exhaustive` verdict.
fn save_to_verdict(extension: &str, comment: &str) -> f64 {
    let (course, file) = (
        Scratch::from_hole("knight"),
        format!("golf/knight/golf.{extension}"),
    );
    let mut edits = 0;
    let mut edit = || {
        edits += 1;
        course.write(&file, format!("{}{comment}{edits}", record(extension)));
        course.check(&[]).gives(&file, "exhaustive");
    };
    edit();
    median_seconds(edit)
}

pub fn run() {
    let ours = save_to_verdict("rs", "//");
    let main = format!(
        "fn main() {{ let f: fn(i64, i64) -> i64 = {};
        println!(\"{{}}\", f(std::hint::black_box(1), std::hint::black_box(2))) }}",
        record("rs")
    );
    let bare = Scratch::with(&[("bare.rs", &main)]);
    let rustc = median_seconds(|| compile(&bare, "bare.rs", "bare"));
    row(
        "Save to verdict, Rust knight",
        &seconds(ours),
        &format!("`rustc -O`, {}", seconds(rustc)),
        ours / rustc,
    );
    println!(
        "| Save to verdict, Python knight | {} | | |",
        seconds(save_to_verdict("py", "#"))
    );

    let course = Scratch::new();
    for folder in ["seeds", "reference", "golf"] {
        course.copy(repository().join(folder), folder);
    }
    let check = || drop(course.check(&[]).exits(0).results());
    check();
    println!(
        "| `check` on this repository, nothing changed | {} | | |",
        seconds(median_seconds(check))
    );
}
