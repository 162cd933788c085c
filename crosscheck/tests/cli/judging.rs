//! Each `judge` option, and each way that answers meet, through the binary.

use serde_json::json;

use crate::support::{Ran, Scratch, needs};

pub const N: &str = "inputs = [{ name = 'n', int = '1..=4' }]\n";

/// A course with the hole `h`. An empty reference means that it has none.
pub fn hole(keys: &str, reference: &str) -> Scratch {
    let course = Scratch::with(&[("seeds/h/hole.toml", keys)]);
    if !reference.is_empty() {
        course.write("reference/h.py", reference);
    }
    course
}

/// Checks golfs whose names start with the verdict that they should earn, as in `wrong-1.py`.
#[track_caller]
pub fn earn(course: &Scratch, golfs: &[(&str, &str)]) -> Ran {
    for (name, source) in golfs {
        course.write(&format!("golf/h/{name}"), source);
    }
    let ran = course.check(&["--cases", "60"]);
    for (name, _) in golfs {
        ran.gives(name, name.split(['-', '.']).next().unwrap());
    }
    ran
}

fn with_python(keys: &str, reference: &str, golfs: &[(&str, &str)]) {
    if needs("python3") {
        earn(&hole(&format!("{N}{keys}"), reference), golfs);
    }
}

#[test]
fn numbers_compare_by_exact_value() {
    with_python(
        "output = 'int'",
        "lambda n:2**53+n",
        &[
            ("exhaustive.py", "lambda n:n+(1<<53)"),
            ("wrong-float.py", "lambda n:2.**53+n"),
            ("wrong-text.py", "lambda n:str(2**53+n)"),
        ],
    );
    with_python(
        "output = 'int'",
        "lambda n:n%2",
        &[
            ("exhaustive.py", "lambda n:n%2/1"),
            ("wrong-bool.py", "lambda n:n%2>0"),
        ],
    );
}

#[test]
fn functions_and_programs_meet_either_way_round() {
    if !needs("python3") {
        return;
    }
    let function = "lambda n:[[n,n],[0,1]]";
    let program = "n=input();print(n,n);print(0,1)";
    for (call, reference) in [("function", function), ("stdin", program)] {
        let course = hole(&format!("{N}output = '[[int]]'\ncall = 'stdin'"), reference);
        course.write("reference/h.py.toml", format!("call = '{call}'"));
        course.write("seeds/h/examples.txt", "2 -> [[2, 2], [0, 1]]");
        course.write("golf/h/exhaustive-function.py.toml", "call = 'function'");
        earn(
            &course,
            &[
                ("exhaustive-function.py", function),
                ("exhaustive-rows.py", program),
                (
                    "exhaustive-brackets.py",
                    "print([[float(input())]*2,(0,1)])",
                ),
                ("wrong-flat.py", "n=input();print(n,n,0,1)"),
            ],
        );
    }
}

#[test]
fn decimals_round_in_decimal() {
    with_python(
        "judge = { decimals = 2 }",
        "lambda n:2.675",
        &[
            ("exhaustive.py", "lambda n:2.68"),
            ("wrong.py", "lambda n:round(2.675,2)"),
        ],
    );
}

#[test]
fn a_tolerance_admits_near_answers() {
    with_python(
        "judge = { tolerance = 1e-6 }",
        "lambda n:n/3",
        &[
            ("exhaustive.py", "lambda n:n*.3333333"),
            ("wrong.py", "lambda n:n*.3333"),
            ("wrong-nan.py", "lambda n:1e999*0"),
        ],
    );
}

#[test]
fn exact_sees_trailing_whitespace() {
    let (spaced, reference) = ("print(input(),'')", "print(input())");
    with_python("call = 'stdin'", reference, &[("exhaustive.py", spaced)]);
    with_python(
        "call = 'stdin'\njudge = 'exact'",
        reference,
        &[
            ("exhaustive.py", reference),
            ("wrong-space.py", spaced),
            ("wrong-newline.py", "print(end=input())"),
        ],
    );
}

#[test]
fn case_and_order_can_be_free() {
    with_python(
        "judge = { ignore_case = true }",
        "lambda n:'é'*n",
        &[
            ("exhaustive.py", "lambda n:'É'*n"),
            ("wrong.py", "lambda n:'E'*n"),
        ],
    );
    with_python(
        "judge = { unordered = true }",
        "lambda n:[1,n]",
        &[
            ("exhaustive.py", "lambda n:(n,1)"),
            ("wrong.py", "lambda n:{n,1}"),
        ],
    );
    with_python(
        "call = 'stdin'\njudge = { unordered = ',' }",
        "print('a,'+input())",
        &[
            ("exhaustive.py", "print(input()+',a')"),
            ("wrong.py", "print(input()+' a')"),
        ],
    );
}

#[test]
fn truth_is_the_solutions_own_languages() {
    if !needs("node") || !needs("ruby") {
        return;
    }
    with_python(
        "judge = 'truthy'",
        "lambda n:n>1",
        &[
            ("exhaustive.py", "lambda n:[0]*~-n"),
            ("wrong.js", "n=>Array(n-1)"),
            ("exhaustive.js", "n=>n-1"),
            ("wrong.rb", "->n{n-1}"),
        ],
    );
    with_python(
        "judge = 'truthy'\ncall = 'stdin'",
        "print(int(input())>1)",
        &[
            ("exhaustive.py", "print(int(input())-1)"),
            ("wrong.rb", "p gets.to_i-1"),
        ],
    );
}

#[test]
fn a_checker_takes_any_valid_answer_and_needs_no_reference() {
    if !needs("python3") {
        return;
    }
    let course = hole(
        &format!("{N}output = 'int'\ncall = 'stdin'\njudge = {{ checker = 'c.py' }}"),
        "",
    );
    course.write(
        "seeds/h/c.py",
        "def check(input, expected, actual): return actual > input[0]",
    );
    let ran = earn(
        &course,
        &[
            ("exhaustive-1.py", "print(9)"),
            ("exhaustive-2.py", "print(input()*2)"),
            ("wrong.py", "print(3)"),
        ],
    );
    assert_eq!(
        ran.result("wrong.py")["counterexample"]["input"],
        json!([3])
    );
}

#[test]
fn a_reference_of_the_wrong_type_is_the_holes_fault() {
    if !needs("python3") {
        return;
    }
    let course = hole(&format!("{N}output = 'int'"), "lambda n:n/2");
    course.write("golf/h/a.py", "lambda n:n/2");
    course
        .run(&["check"])
        .exits(2)
        .says("is not of the output type int");
}

#[test]
fn contradictory_options_are_named_at_their_line() {
    let course = hole(
        &format!("{N}judge = {{ decimals = 2, tolerance = 0.1 }}"),
        "lambda n:n",
    );
    course.write("golf/h/a.py", "lambda n:n");
    course
        .run(&["check"])
        .exits(2)
        .says("hole.toml:2")
        .says("contradict");
}

#[test]
fn a_whole_float_stays_one_where_its_type_shows() {
    if !needs("python3") {
        return;
    }
    let keys = format!("{N}call = 'stdin'\noutput = 'float'\njudge = 'exact'");
    let course = hole(&keys, "def solve(n): return n / 2");
    course.write("reference/h.py.toml", "call = 'function'");
    course.write("seeds/h/examples.txt", "2 -> 1.0");
    let golfs = [
        ("exhaustive.py", "print(int(input())/2)"),
        ("wrong.py", "print('%g'%(int(input())/2))"),
    ];
    earn(&course, &golfs);

    let course = hole(&format!("{N}judge = {{ checker = 'check.py' }}"), "");
    course.write("seeds/h/check.py", "check = lambda i, _, a: type(a) is int");
    let golfs = [
        ("exhaustive.py", "abs"),
        ("wrong.py", "lambda n:[n,n/1][n==3]"),
    ];
    earn(&course, &golfs);
}

#[test]
fn a_fraction_is_no_int_however_near() {
    if !needs("python3") || !needs("ruby") {
        return;
    }
    let golfs = [
        (
            "exhaustive.py",
            "from fractions import*\nf=lambda n:Fraction(n)",
        ),
        (
            "wrong.py",
            "from fractions import*\nf=lambda n:n+Fraction(1,10**30)",
        ),
        ("wrong.rb", "->n{n+1r/10**30}"),
    ];
    earn(&hole(&format!("{N}output = 'int'"), "solve = abs"), &golfs);
}

#[test]
fn a_python_function_has_the_usual_builtins_and_may_return_an_array() {
    if !needs("python3") {
        return;
    }
    let golfs = [
        (
            "exhaustive-1.py",
            "lambda n:help and copyright and quit and[n]",
        ),
        (
            "exhaustive-2.py",
            "import array\nf=lambda n:array.array('i',[n])",
        ),
    ];
    earn(&hole(N, "solve = lambda n: [n]"), &golfs);
}

#[test]
fn a_wrapper_explains_its_part_in_a_failure() {
    if !needs("python3") {
        return;
    }
    let keys = "inputs = [{ name = 'a', int = '0..=1' }, { name = 'b', int = '0..=1' }]
        wrappers.head = { language = 'python', header = 'import math' }
        wrappers.swap = { language = 'python', adapter = 'lambda g,a,b:g(b,a)' }";
    let course = hole(keys, "solve = max");
    course.write("golf/h/invalid.py.toml", "wrapper = 'head'");
    course.write("golf/h/crashed.py.toml", "wrapper = 'swap'\ncurried = true");
    let ran = earn(
        &course,
        &[("invalid.py", "("), ("crashed.py", "lambda a:lambda b:a|b")],
    );
    assert_eq!(ran.notices("invalid.py"), ["wrapper-header"]);
    assert_eq!(ran.notices("crashed.py"), ["adapted"]);
}

#[test]
fn in_a_run_each_line_has_its_own_list() {
    if !needs("python3") {
        return;
    }
    let keys = format!("{N}call = 'args'\nbatch = '2..=4'\noutput = '[int]'\njudge = 'unordered'");
    let course = hole(&keys, "lambda n: [*range(n - 1)]");
    course.write("reference/h.py.toml", "call = 'function'");
    course.write("seeds/h/examples.txt", "1 -> []\n3 -> [0, 1]");
    course.run(&["snapshot"]).exits(0);
    let each = |order: &str, line: &str| {
        format!("import sys\nfor n in map(int,sys.argv[{order}]):print({line})")
    };
    let golfs = [
        ("sampled-bare.py", &*each("1:", "*range(n-1)[::-1]")),
        ("sampled-brackets.py", &*each("1:", "[*range(n-1)]")),
        ("wrong-order.py", &*each(":0:-1", "*range(n-1)")),
        (
            "wrong-more.py",
            &*(each("1:", "*range(n-1)") + "\nprint([])"),
        ),
    ];
    earn(&course, &golfs);
}

#[test]
fn an_unnamed_javascript_function_may_have_helpers_after_it() {
    if !needs("node") {
        return;
    }
    let golfs = [
        ("exhaustive-1.js", "function(n){return n};"),
        (
            "exhaustive-2.js",
            "function(n){return-f(n)}\nfunction f(n){return-n}",
        ),
    ];
    with_python("", "solve = abs", &golfs);
}
