//! Clocks, the knight in each language, and the rows of the table.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::support::{Ran, Scratch, repository};

/// Readable references that hold for a board of any size, each defining `solve`.
pub const RUST_REFERENCE: &str = "pub fn solve(x: i64, y: i64) -> i64 {
    let (far, near) = (x.abs().max(y.abs()), x.abs().min(y.abs()));
    if (far, near) == (1, 0) { return 3; }
    if (far, near) == (2, 2) { return 4; }
    let bound = ((far + 1) / 2).max((far + near + 2) / 3);
    bound + (bound + far + near) % 2
}\n";
pub const PYTHON_REFERENCE: &str = "def solve(x, y):
    x, y = abs(x), abs(y)
    if x + y == 1: return 3
    if x == y == 2: return 4
    bound = max((max(x, y) + 1) // 2, (x + y + 2) // 3)
    return bound + (bound + x + y) % 2\n";
pub const JAVASCRIPT_REFERENCE: &str = "function solve(x, y) {
    x = Math.abs(x); y = Math.abs(y);
    if (x + y === 1) return 3;
    if (x === 2 && y === 2) return 4;
    const bound = Math.max((Math.max(x, y) + 1) >> 1, ((x + y + 2) / 3) | 0);
    return bound + (bound + x + y) % 2;
}\n";

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The repository's shortest knight in a language.
pub fn record(extension: &str) -> String {
    std::fs::read_to_string(repository().join(format!("golf/knight/best.{extension}"))).unwrap()
}

/// The knight on a board of `-reach..=reach`.
pub fn knight(reach: i64, call: &str, extension: &str, reference: &str, golf: &str) -> Scratch {
    let range = format!("int = '-{reach}..={reach}'");
    let hole = format!(
        "call = '{call}'\ninputs = [{{ name = 'x', {range} }}, {{ name = 'y', {range} }}]\noutput = 'int'"
    );
    Scratch::with(&[
        ("seeds/knight/hole.toml", &hole),
        (&format!("reference/knight.{extension}"), reference),
        (&format!("golf/knight/golf.{extension}"), golf),
    ])
}

pub fn median_seconds(mut work: impl FnMut()) -> f64 {
    let mut seconds = [0.0; 3].map(|_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64()
    });
    seconds.sort_by(f64::total_cmp);
    seconds[1]
}

/// Cases a second of `check` with these arguments, once everything is built.
pub fn check_rate(course: &Scratch, args: &[&str]) -> f64 {
    course.check(&["--cases", "10"]).exits(0);
    let mut cases = 0;
    let seconds = median_seconds(|| {
        let ran = course.check(&[&["--no-cache"], args].concat());
        cases = ran.exits(0).results()[0]["cases"].as_u64().unwrap();
    });
    cases as f64 / seconds
}

/// Seconds for one command on every core, each given its index and the number of cores.
pub fn on_all_cores(course: &Scratch, program: &Path, args: &[&str]) -> f64 {
    median_seconds(|| {
        let start = |core: usize| {
            let mut command = course.program(program.to_str().unwrap());
            command
                .args(args)
                .args([core, cores()].map(|n| n.to_string()));
            command.stdout(Stdio::null()).spawn().unwrap()
        };
        for mut child in (0..cores()).map(start).collect::<Vec<_>>() {
            assert!(
                child.wait().unwrap().success(),
                "{program:?} {args:?} failed"
            );
        }
    })
}

/// The program behind any version manager's shim, which would only slow the peers down.
pub fn real(program: &str) -> PathBuf {
    let (question, rest): (&[&str], _) = match program {
        "rustc" => (&["--print", "sysroot"], "/bin/rustc"),
        "node" => (&["-p", "process.execPath"], ""),
        _ => (&["-c", "import sys;print(sys.executable)"], ""),
    };
    let answer = Ran::of(Command::new(program).args(question));
    PathBuf::from(answer.exits(0).stdout.trim().to_owned() + rest)
}

pub fn compile(course: &Scratch, source: &str, binary: &str) {
    static RUSTC: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| real("rustc"));
    let args = ["--edition=2024", "-O", "-Awarnings", source, "-o", binary];
    Ran::of(course.program(RUSTC.to_str().unwrap()).args(args)).exits(0);
}

/// A program of the environment that holds the peers from PyPI, made on first use.
pub fn peer(program: &str) -> PathBuf {
    let environment = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
    if !environment.join("bin/oj").exists() {
        Ran::of(
            Command::new("python3")
                .args(["-m", "venv"])
                .arg(&environment),
        )
        .exits(0);
        let packages = ["install", "online-judge-tools", "hypothesis", "setuptools"];
        Ran::of(Command::new(environment.join("bin/pip")).args(packages)).exits(0);
    }
    environment.join("bin").join(program)
}

pub fn rate(per_second: f64) -> String {
    match per_second {
        1e6.. => format!("{:.1} million/s", per_second / 1e6),
        _ => format!("{}/s", indicatif::HumanCount(per_second as u64)),
    }
}

pub fn row(work: &str, ours: &str, beside: &str, ratio: f64) {
    let places = if ratio < 20.0 { 2 } else { 0 };
    println!("| {work} | {ours} | {beside} | {ratio:.places$} |");
}

pub fn rate_row(work: &str, ours: f64, name: &str, theirs: f64) {
    row(
        work,
        &rate(ours),
        &format!("{name}, {}", rate(theirs)),
        ours / theirs,
    );
}
