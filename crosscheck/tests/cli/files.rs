//! Files as people save them.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Scratch, needs};

const HOLE: &str = "title = 'Écart'\ninputs = [\n  { name = 'x', int = '-5..=5' },\n  { name = 'y', int = '-5..=5' },\n]\n";

/// Every file that is not source code, to be saved in some way.
const EDITED: [(&str, &str); 5] = [
    ("seeds/l'écart type/hole.toml", HOLE),
    (
        "seeds/l'écart type/examples.txt",
        "x y -> out\n−1\t2 → 3 # près\n\n4, 4 => 0\n",
    ),
    ("seeds/l'écart type/regressions.txt", "1, 1 -> 0\n"),
    (
        "golf/l'écart type/très court.snake.toml",
        "function = 'g'\nexplanation = '''\né\n'''\n",
    ),
    ("languages.toml", "[python]\nextensions = ['py', 'snake']\n"),
];

fn course_saved_by(save: fn(&str) -> Vec<u8>) -> Scratch {
    let course = Scratch::named("mon été au golf");
    for (path, text) in EDITED {
        course.write(path, save(text));
    }
    course.write(
        "reference/l'écart type.py",
        "def solve(x, y): return abs(x - y)",
    );
    course.write(
        "golf/l'écart type/très court.snake",
        "f=0;g=lambda x,y:abs(y-x)",
    );
    course.write("golf/l'écart type/faux.py", "lambda x,y:y-x");
    course
}

#[test]
fn every_way_to_save_a_course_gives_the_same_report() {
    if !needs("python3") {
        return;
    }
    let report = |save| -> Value {
        let course = course_saved_by(save);
        let ran = course.check(&["--cases", "200"]);
        ran.exits(1).gives("très court.snake", "exhaustive");
        assert_eq!(
            ran.result("faux.py")["counterexample"]["input"],
            json!([0, -1])
        );
        // The regression that was just appended must read back.
        course
            .check(&["--examples-only"])
            .exits(1)
            .gives("faux.py", "wrong");
        ran.json()
    };
    let clean = report(|text| text.into());
    let ways: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            text.trim_end()
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    for save in ways {
        assert_eq!(report(save), clean);
    }
}

#[test]
fn a_bad_line_is_named_and_a_torn_one_is_passed_over() {
    if !needs("python3") {
        return;
    }
    let course = course_saved_by(|text| text.into());
    course.write("seeds/l'écart type/regressions.txt", "9, 9 -> 0\n2, -");
    let ran = course.check(&["golf/l'écart type/très court.snake"]);
    ran.exits(0).says("regressions.txt:2");
    assert_eq!(ran.notices("très court.snake").len(), 2, "{ran}");
    course.write(
        "seeds/l'écart type/examples.txt",
        "1, 1 -> 0\n1, 2 -> 1,000\n",
    );
    course
        .run(&["check"])
        .exits(2)
        .says("seeds/l'écart type/examples.txt:2: ");
}

#[test]
fn fix_tidies_a_golf_only_if_it_still_passes() {
    if !needs("python3") {
        return;
    }
    let saved = "\u{feff}x=1\r\nf=lambda n:n+x\r\n";
    let quine = "s='s=%r;print(s%%s)';print(s%s)\n";
    let course = Scratch::with(&[
        (
            "seeds/next/hole.toml",
            "inputs = [{ name = 'n', int = '0..=9' }]",
        ),
        ("reference/next.py", "def solve(n): return n + 1\n"),
        ("golf/next/saved.py", saved),
        ("golf/next/wrong.py", "abs\n"),
        (
            "seeds/quine/hole.toml",
            "call = 'stdin'\njudge = { quine = true }",
        ),
        ("golf/quine/quine.py", quine),
    ]);
    let before = course.check(&[]);
    before
        .gives("saved.py", "exhaustive")
        .gives("quine.py", "exhaustive");
    assert_eq!(before.result("saved.py")["bytes"], saved.len());
    assert_eq!(before.notices("saved.py"), ["bom", "crlf", "final-newline"]);
    assert_eq!(course.read("golf/next/saved.py"), saved);

    let after = course.check(&["--fix"]);
    after
        .gives("saved.py", "exhaustive")
        .gives("quine.py", "exhaustive");
    assert_eq!(course.read("golf/next/saved.py"), "x=1\nf=lambda n:n+x");
    let size = fs::metadata(course.path("golf/next/saved.py"))
        .unwrap()
        .len();
    assert_eq!(after.result("saved.py")["bytes"], size);
    assert_eq!(course.read("golf/next/wrong.py"), "abs\n");
    assert_eq!(course.read("golf/quine/quine.py"), quine);
}
