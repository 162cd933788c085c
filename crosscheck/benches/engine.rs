//! The engine's cases a second, end to end through the binary, for an O(1) Rust golf.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};

#[allow(dead_code)]
#[path = "../tests/cli/support.rs"]
mod support;

use support::{Scratch, repository};

fn engine(criterion: &mut Criterion) {
    let course = Scratch::from_hole("spiral");
    for file in ["golf/spiral/formula.rs", "golf/spiral/formula.rs.toml"] {
        course.copy(repository().join(file), file);
    }
    let mut group = criterion.benchmark_group("engine");
    group.sample_size(10);
    for (name, args) in [
        (
            "sweep",
            &["--no-cache", "--exhaustive", "--shard", "500/1000"][..],
        ),
        ("sample", &["--no-cache", "--cases", "10000000"]),
    ] {
        let check = || {
            course.check(args).exits(0).results()[0]["cases"]
                .as_u64()
                .unwrap()
        };
        group.throughput(Throughput::Elements(check()));
        group.bench_function(name, |bencher| bencher.iter(check));
    }
    group.finish();
}

criterion_group!(benches, engine);
criterion_main!(benches);
