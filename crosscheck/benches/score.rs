//! `score` on a large course where nothing has changed, beside one a tenth of its size.

use std::fs;
use std::path::Path;
use std::process::Command;

use criterion::{BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};

const VERSIONS_PER_HOLE: usize = 25;

fn score(course: &Path) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crosscheck"));
    let output = command.arg("score").current_dir(course).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn write(path: &Path, contents: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// One hole whose history is real: each version was judged and recorded by `score`.
fn first_hole(course: &Path) {
    let manifest =
        "inputs = [{ name = \"a\", int = \"0..=9\" }, { name = \"b\", int = \"0..=9\" }]\n";
    write(&course.join("seeds/h0/hole.toml"), manifest);
    write(&course.join("seeds/h0/examples.txt"), "1, 2 -> 3\n");
    write(
        &course.join("reference/h0.rs"),
        "pub fn solve(a: i64, b: i64) -> i64 {\n    a + b\n}\n",
    );
    for version in 0..VERSIONS_PER_HOLE {
        let padding = " ".repeat(200 - 4 * version);
        write(
            &course.join("golf/h0/best.rs"),
            &format!("|a,b|{padding}a+b"),
        );
        score(course);
    }
}

/// A copy has the same fingerprint, so its recorded verdicts apply as they are.
fn copy_hole(course: &Path, name: &str) {
    for file in [
        "seeds/h0/hole.toml",
        "seeds/h0/examples.txt",
        "reference/h0.rs",
        "golf/h0/best.rs",
        "golf/h0/history.jsonl",
    ] {
        let contents = fs::read_to_string(course.join(file)).unwrap();
        write(
            &course.join(file.replace("h0", name)),
            &contents.replace("golf/h0/", &format!("golf/{name}/")),
        );
    }
}

fn nothing_changed(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let course = folder.path();
    first_hole(course);
    let mut group = criterion.benchmark_group("score with nothing changed");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for holes in [40, 400] {
        (1..holes).for_each(|hole| copy_hole(course, &format!("h{hole}")));
        score(course);
        let size = format!("{holes} holes, {} versions", holes * VERSIONS_PER_HOLE);
        group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
            bencher.iter(|| score(course))
        });
    }
    group.finish();
}

criterion_group!(benches, nothing_changed);
criterion_main!(benches);
