//! The example course under `docs/`.

use crate::support::{Scratch, needs, repository};

fn example() -> Option<Scratch> {
    let scratch = Scratch::new();
    scratch.copy(repository().join("docs/example"), "");
    ["python3", "node", "perl"]
        .into_iter()
        .all(needs)
        .then_some(scratch)
}

#[test]
fn every_golf_of_the_example_course_holds() {
    let Some(course) = example() else { return };
    let ran = course.check(&["--cases", "200"]);
    let mut holes = Vec::new();
    for result in ran.exits(0).results() {
        let hole = result["hole"].as_str().unwrap().to_owned();
        let is_small = ["catalan", "diamond", "multiple", "quine"].contains(&&*hole);
        let verdict = if is_small { "exhaustive" } else { "sampled" };
        assert_eq!(result["verdict"], verdict, "{result}");
        assert_eq!(result["notices"], serde_json::json!([]), "{result}");
        holes.push(hole);
    }
    holes.dedup();
    assert_eq!(holes.len(), 8);
}

#[test]
fn every_hole_of_the_example_course_refutes_a_near_miss() {
    let Some(course) = example() else { return };
    let near_misses = [
        (
            "golf/squeeze/miss.js",
            r"s=>s.replace(/(\w)\1+/g,'$1').replace('  ',' ')",
        ),
        ("golf/majority/miss.py", "lambda a:a[-1]"),
        (
            "golf/crop/miss.py",
            "lambda g:[c for c in zip(*filter(any,g))if any(c)]",
        ),
        (
            "golf/balanced/miss.py",
            "lambda s:s.count('(')*2==len(s)and s[:1]!=')'",
        ),
        ("golf/catalan/miss.js", "f=n=>n?f(n-1)*(4*n-2)/++n:1"),
        (
            "golf/diamond/miss.py",
            "for i in 1,3,5,7,9,7,5,3,1:print(f'{\"*\"*i:^11}')",
        ),
        ("golf/multiple/miss.py", "lambda n:1001*10**n"),
        ("golf/quine/miss.py", "s='s=%r;print(s%%s)';print(s%s)"),
    ];
    for (path, source) in near_misses {
        course.write(path, source);
    }
    let paths = near_misses.map(|(path, _)| path);
    let ran = course.check(&[&["--cases", "2000"], &paths[..]].concat());
    for path in paths {
        ran.exits(1).gives(path, "wrong");
    }
}
