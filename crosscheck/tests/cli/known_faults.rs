//! Kinds of fault that golfers have reported in other judges.

use serde_json::json;

use crate::judging::{earn, hole};
use crate::support::{Scratch, needs};

const WIDE: &str = "inputs = [{ name = 'n', int = '0..=1000000000' }]";

fn printing(answer: &str, keys: &str) -> Scratch {
    let course = hole(&format!("call = 'stdin'\n{keys}"), "");
    course.write("seeds/h/answer.txt", answer);
    course
}

#[test]
fn a_refuted_solution_cannot_pass_on_a_lucky_run() {
    if !needs("python3") {
        return;
    }
    let course = hole(WIDE, "lambda n:n");
    course.write("golf/h/rare.py", "lambda n:n+(n%997==500)");
    course.check(&["--cases", "100000"]).exits(1);
    for seed in ["1", "2", "3"] {
        let ran = course.check(&["--cases", "1", "--seed", seed, "--no-cache"]);
        ran.exits(1).gives("rare.py", "wrong");
    }
}

#[test]
fn a_table_of_the_fixed_cases_is_refuted() {
    if !needs("python3") {
        return;
    }
    let course = hole(WIDE, "lambda n:n*n");
    course.write("seeds/h/examples.txt", "0 -> 0\n3 -> 9\n12 -> 144\n");
    course.write("golf/h/table.py", "lambda n:{3:9,12:144}.get(n,0)");
    course.check(&["--examples-only"]).exits(0);
    course.check(&[]).exits(1).gives("table.py", "wrong");
}

#[test]
fn a_loop_that_ends_by_overflow_is_judged_by_the_profiles_flags() {
    let source = r#"fn main(){let mut i=254u8;for _ in 0..3{println!("{}",i);i+=1}}"#;
    for (profile, name) in [
        ("byte-heist", "exhaustive.rs"),
        ("anarchy", "exhaustive.rs"),
        ("code.golf", "wrong.rs"),
    ] {
        earn(
            &printing("254\n255\n", &format!("profile = '{profile}'")),
            &[(name, source)],
        );
    }
}

#[test]
fn a_nul_in_the_source_runs_and_counts_unless_the_profile_forbids_it() {
    if !needs("perl") {
        return;
    }
    let source = "print ord'\0'";
    let ran = earn(&printing("0", ""), &[("exhaustive.pl", source)]);
    assert_eq!(ran.result("exhaustive.pl")["bytes"], 12);
    earn(
        &printing("0", "profile = 'code.golf'"),
        &[("invalid.pl", source)],
    )
    .says("NUL");
}

#[test]
fn a_nul_or_cr_in_the_output_is_visible() {
    let course = printing("ab", "");
    earn(
        &course,
        &[
            ("wrong-nul.sh", r"printf 'ab\0'"),
            ("wrong-cr.sh", r"printf 'a\rb'"),
        ],
    );
    let ran = course.run(&["check"]);
    ran.exits(1).says(r#""ab\0""#).says(r#""a\rb""#);
    assert!(!ran.stdout.contains(['\0', '\r']));
}

#[test]
fn a_quine_is_exact_not_empty_and_cannot_read_itself() {
    if !needs("python3") {
        return;
    }
    let course = hole("call = 'stdin'\njudge = 'quine'", "");
    course.write("golf/h/reads.py", "print(end=open(__file__).read())");
    let ran = earn(
        &course,
        &[
            ("exhaustive.py", "s='s=%r;print(s%%s)';print(s%s)\n"),
            ("wrong-newline.py", "s='s=%r;print(s%%s)';print(s%s)"),
            ("wrong-empty.py", ""),
        ],
    );
    let verdict = ran.result("reads.py")["verdict"].clone();
    assert!(verdict == "wrong" || verdict == "crashed", "{ran}");
    course
        .run(&["check", "golf/h/wrong-newline.py"])
        .exits(1)
        .says(r#"print(s%s)\n""#);
}

#[test]
fn the_right_answer_with_a_flood_of_spaces_fails() {
    let ran = earn(&printing("a", ""), &[("crashed.sh", "printf 'a%2000000s'")]);
    assert!(
        ran.result("crashed.sh")["reason"]
            .as_str()
            .unwrap()
            .contains("output")
    );
}

#[test]
fn crlf_counts_and_a_notice_names_it() {
    let ran = earn(
        &printing("a\nb", ""),
        &[("exhaustive.sh", "echo a\r\necho b")],
    );
    assert_eq!(ran.result("exhaustive.sh")["score"], 14);
    assert_eq!(ran.notices("exhaustive.sh"), ["crlf"]);
}

#[test]
fn a_character_outside_the_code_page_is_an_error() {
    let course = printing("a", "");
    for name in ["exhaustive.sh", "invalid.sh"] {
        course.write(&format!("golf/h/{name}.toml"), "code_page = 'jelly'");
    }
    let ran = earn(
        &course,
        &[("exhaustive.sh", "echo a #Ḥ"), ("invalid.sh", "echo a #☃")],
    );
    let result = ran.says("U+2603").result("exhaustive.sh");
    assert_eq!(
        (&result["bytes"], &result["score"]),
        (&json!(11), &json!(9))
    );
}
