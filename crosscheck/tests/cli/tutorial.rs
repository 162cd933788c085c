//! The README's tutorial, run as it is written.

use std::path::Path;
use std::{env, fs};

use crate::support::{BINARY, Ran, Scratch, needs, repository};

/// The tutorial's code blocks in one language.
fn blocks(language: &str) -> Vec<String> {
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let mut sections = readme.split("\n## ");
    let tutorial = sections.find(|it| it.starts_with("Tutorial")).unwrap();
    let opening = format!("{language}\n");
    let blocks = tutorial.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|it| Some(it.strip_prefix(&opening)?.to_owned()))
        .collect()
}

#[test]
fn the_tutorial_refutes_a_golf_and_then_mends_it() {
    if !needs("python3") {
        return;
    }
    let scratch = Scratch::new();
    let installed = Path::new(BINARY).parent().unwrap().display();
    let path = format!("{installed}:{}", env::var("PATH").unwrap());
    let shell = |folder: &str, script: &str| {
        let mut command = scratch.program("sh");
        Ran::of(
            command
                .args(["-ec", script])
                .env("PATH", &path)
                .current_dir(scratch.path(folder)),
        )
    };
    let [start, refute, mend] = &blocks("sh")[..] else {
        panic!("the tutorial no longer has three steps");
    };
    shell("", start).exits(0);
    shell("my-course", refute)
        .exits(1)
        .says("wrong")
        .says("\"'A\"");
    assert_eq!(
        [scratch.read("my-course/seeds/capitals/regressions.txt")],
        blocks("text")[..]
    );
    shell("my-course", mend).exits(0).says("sampled");
}
