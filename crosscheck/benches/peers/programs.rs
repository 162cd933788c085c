//! Whole programs on stdin. Every tool runs the reference and the golf on each case.

use std::path::Path;

use crate::measure::*;
use crate::support::{Ran, Scratch};

const BASH_LOOP: &str = r#"for ((i = $4; i < $3; i += $5)); do
    input="$((i % 199 - 99)) $((i / 199 - 99))"
    [ "$($1 <<< "$input")" = "$($2 <<< "$input")" ] || exit 1
done"#;

pub fn run() {
    let main = |function: &str| {
        format!(
            "fn main() {{ let f: fn(i64, i64) -> i64 = {function};
            let line = std::io::stdin().lines().next().unwrap().unwrap();
            let (x, y) = line.split_once(' ').unwrap();
            println!(\"{{}}\", f(x.parse().unwrap(), y.parse().unwrap())) }}"
        )
    };
    let course = knight(
        99,
        "stdin",
        "rs",
        &(RUST_REFERENCE.to_owned() + &main("solve")),
        &main(&record("rs")),
    );
    compile(&course, "reference/knight.rs", "reference.bin");
    compile(&course, "golf/knight/golf.rs", "golf.bin");
    compare(
        "Rust program",
        &course,
        ["./reference.bin", "./golf.bin"],
        20_000,
        2000,
    );

    let main = |function: &str| format!("print(int(({function})(*map(int,input().split()))))");
    let course = knight(
        99,
        "stdin",
        "py",
        &(PYTHON_REFERENCE.to_owned() + &main("solve")),
        &main(&record("py")),
    );
    let commands = ["reference/knight.py", "golf/knight/golf.py"]
        .map(|file| format!("{} {file}", real("python3").display()));
    compare(
        "Python program",
        &course,
        [&commands[0], &commands[1]],
        4000,
        200,
    );
}

fn compare(
    work: &str,
    course: &Scratch,
    [reference, golf]: [&str; 2],
    cases: u32,
    peer_cases: u32,
) {
    let ours = check_rate(course, &["--cases", &cases.to_string()]);

    let args = [
        "-c",
        BASH_LOOP,
        "loop",
        reference,
        golf,
        &peer_cases.to_string(),
    ];
    rate_row(
        work,
        ours,
        "bash loop",
        f64::from(peer_cases) / on_all_cores(course, Path::new("bash"), &args),
    );

    let oj_cases = peer_cases.min(400);
    let jobs = cores().to_string();
    let seconds = median_seconds(|| {
        let _ = std::fs::remove_dir_all(course.path("test"));
        for index in 0..oj_cases {
            course.write(
                &format!("test/{index}.in"),
                format!("{} {}\n", index % 99, index / 99),
            );
        }
        for (verb, command) in [("generate-output", reference), ("test", golf)] {
            // Its own entry point first asks the network for a newer version.
            let offline = "import onlinejudge_command.update_checking as u, onlinejudge_command.main as m\n\
                           u.run = lambda: True\nm.main()";
            let mut oj = course.program(peer("python").to_str().unwrap());
            Ran::of(oj.args(["-c", offline, verb, "-c", command, "-j", &jobs])).exits(0);
        }
    });
    rate_row(work, ours, "oj", f64::from(oj_cases) / seconds);
}
