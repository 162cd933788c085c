//! `crosscheck submit`, from a folder that is no course.

use crate::serve_support::{RIGHT, Server, course};
use crate::support::{Ran, Scratch};

#[test]
fn it_joins_sends_the_sidecars_choices_and_exits_by_the_verdict() {
    let course = course("");
    let server = Server::start(&course);
    let home = Scratch::with(&[
        ("double/right.py", RIGHT),
        ("wrong.py", "lambda n:n*2%44"),
        ("program", "print(int(input())*2)"),
        (
            "program.toml",
            "language = 'python'\ncall = 'stdin'\ncases = 1",
        ),
    ]);
    let submit = |token: &str, args: &[&str]| {
        let mut command = home.command(&["submit", "--server", &server.url]);
        Ran::of(
            command
                .args(args)
                .env("CROSSCHECK_TOKEN", token)
                .env("NO_PROXY", "*"),
        )
    };

    submit("", &["double/right.py"]).exits(2).says("--name");
    submit("", &["wrong.py", "--name", "Ada"])
        .exits(2)
        .says("--hole");
    let first = submit("", &["double/right.py", "--name", "Ada"]);
    first.exits(0).says("12 bytes").says("sampled");
    let token = first
        .stderr
        .split_once("CROSSCHECK_TOKEN=")
        .unwrap()
        .1
        .trim();

    submit(token, &["wrong.py", "--hole", "double"])
        .exits(1)
        .says("input     22");
    let program = submit(token, &["program", "--hole", "double", "--json"]);
    assert_eq!(program.exits(0).says("no `cases`").json()["bytes"], 21);
    submit(token, &["wrong.py", "--hole", "triple"])
        .exits(2)
        .says("triple");
    submit("stale", &["double/right.py"])
        .exits(2)
        .says("no player's token");
    assert_eq!(server.board(""), ["1 Ada 12"]);
}
