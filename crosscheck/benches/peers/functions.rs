//! Functions, swept over a board large enough that start-up does not decide the result. The limit
//! is a loop that calls the reference and the golf directly, on every core.

use crate::measure::*;
use crate::support::Scratch;

const HYPOTHESIS_CASES: usize = 3000;

fn inputs(reach: i64) -> f64 {
    ((2 * reach + 1) as f64).powi(2)
}

pub fn run() {
    let (reach, golf) = (999, record("py"));
    let course = knight(reach, "function", "py", PYTHON_REFERENCE, &golf);
    let ours = check_rate(&course, &["--exhaustive"]);
    let both = format!("import sys\n{PYTHON_REFERENCE}golf = {golf}\n");
    course.write(
        "property.py",
        format!(
            "{both}from hypothesis import given, settings, strategies
coordinate = strategies.integers(-{reach}, {reach})
@settings(max_examples={HYPOTHESIS_CASES}, database=None, deadline=None)
@given(coordinate, coordinate)
def agree(x, y): assert solve(x, y) == golf(x, y)
agree()"
        ),
    );
    let seconds = on_all_cores(&course, &peer("python"), &["property.py"]);
    rate_row(
        "Python function",
        ours,
        "hypothesis",
        (HYPOTHESIS_CASES * cores()) as f64 / seconds,
    );
    course.write(
        "limit.py",
        format!(
            "{both}def main(core, cores):
    for x in range(core - {reach}, {reach} + 1, cores):
        for y in range(-{reach}, {reach} + 1):
            if solve(x, y) != golf(x, y): sys.exit(1)
main(*map(int, sys.argv[1:]))"
        ),
    );
    let seconds = on_all_cores(&course, &real("python3"), &["limit.py"]);
    rate_row(
        "Python function",
        ours,
        "the limit",
        inputs(reach) / seconds,
    );

    let (reach, golf) = (7999, record("js"));
    let course = knight(reach, "function", "js", JAVASCRIPT_REFERENCE, &golf);
    let ours = check_rate(&course, &["--exhaustive"]);
    course.write(
        "limit.cjs",
        format!(
            "{JAVASCRIPT_REFERENCE}const golf = {golf};
            const [core, cores] = process.argv.slice(2).map(Number);
            function row(a) {{
                for (let b = -{reach}; b <= {reach}; b++) if (solve(a, b) !== golf(a, b)) process.exit(1);
            }}
            for (let a = core - {reach}; a <= {reach}; a += cores) row(a);"
        ),
    );
    let seconds = on_all_cores(&course, &real("node"), &["limit.cjs"]);
    rate_row(
        "JavaScript function",
        ours,
        "the limit",
        inputs(reach) / seconds,
    );

    let (reach, golf) = (11_999, record("rs"));
    let course = knight(reach, "function", "rs", RUST_REFERENCE, &golf);
    let ours = check_rate(&course, &["--exhaustive"]);
    course.write(
        "limit.rs",
        format!(
            "{RUST_REFERENCE}fn main() {{
                let golf: fn(i64, i64) -> i64 = {golf};
                let mut args = std::env::args().skip(1).map(|word| word.parse::<i64>().unwrap());
                let (core, cores) = (args.next().unwrap(), args.next().unwrap());
                let reach: i64 = std::hint::black_box({reach});
                for x in (core - reach..reach + 1).step_by(cores as usize) {{
                    for y in -reach..reach + 1 {{ assert!(solve(x, y) == golf(x, y)) }}
                }}
            }}"
        ),
    );
    compile(&course, "limit.rs", "limit");
    let seconds = on_all_cores(&course, &course.path("limit"), &[]);
    rate_row("Rust function", ours, "the limit", inputs(reach) / seconds);

    let course = Scratch::from_hole("spiral");
    for file in ["golf/spiral/formula.rs", "golf/spiral/formula.rs.toml"] {
        course.copy(crate::support::repository().join(file), file);
    }
    println!(
        "| Rust spiral, default check | {} | | |",
        rate(check_rate(&course, &[]))
    );
}
