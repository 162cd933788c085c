//! More cores, cases, holes and solutions.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::measure::*;
use crate::support::Scratch;

const GRID_GENERATOR: &str = "import random
def generate(seed):
    width, height = random.randint(1, 30), random.randint(1, 30)
    return [[random.choices(range(10), k=width) for _ in range(height)]]\n";

pub fn run() {
    let course = knight(7999, "function", "rs", RUST_REFERENCE, &record("rs"));
    let [one, two] = ["1", "2"].map(|jobs| check_rate(&course, &["--exhaustive", "--jobs", jobs]));
    rate_row("Rust function, two cores", two, "one core", one);

    let course = knight(999_999, "function", "rs", RUST_REFERENCE, &record("rs"));
    course.check(&["--cases", "10"]).exits(0);
    tenfold("cases", 10_000_000, |cases| time_and_memory(&course, cases));

    tenfold("solutions", 10, |count| {
        let course = knight(99, "function", "py", PYTHON_REFERENCE, &record("py"));
        for index in 1..count {
            course.write(
                &format!("golf/knight/{index}.py"),
                format!("{}#{index}", record("py")),
            );
        }
        time_and_memory(&course, 40_000)
    });

    tenfold("Python holes with grid generators", 40, |count| {
        let course = Scratch::new();
        for index in 0..count {
            course.write(
                &format!("seeds/h{index}/hole.toml"),
                "generator = 'make.py'",
            );
            course.write(&format!("seeds/h{index}/make.py"), GRID_GENERATOR);
            course.write(
                &format!("reference/h{index}.py"),
                format!("def solve(grid): return [[{index}]] + grid[::-1]"),
            );
            course.write(
                &format!("golf/h{index}/golf.py"),
                format!("lambda g:[*g,[{index}]][::-1]"),
            );
        }
        time_and_memory(&course, 200)
    });
}

/// These runs are long, so each is made once.
fn tenfold(what: &str, count: u64, measure: impl Fn(u64) -> (f64, u64)) {
    let [(small, small_memory), (large, memory)] = [count, 10 * count].map(measure);
    let [few, many] = [count, 10 * count].map(indicatif::HumanCount);
    let beside = format!("{few}: {small:.2} s, {small_memory} MiB");
    row(
        &format!("{many} {what}"),
        &format!("{large:.2} s, {memory} MiB"),
        &beside,
        large / small,
    );
}

/// Seconds, and the most MiB that the crosscheck process itself held.
fn time_and_memory(course: &Scratch, cases: u64) -> (f64, u64) {
    let started = Instant::now();
    let mut command = course.command(&["check", "--no-cache", "--cases", &cases.to_string()]);
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut peak = 0;
    loop {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = line.map_or(peak, |line| {
            line.trim_end_matches("kB").trim().parse::<u64>().unwrap()
        });
        if let Some(status) = child.try_wait().unwrap() {
            assert!(status.success());
            return (started.elapsed().as_secs_f64(), peak.div_ceil(1024));
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
