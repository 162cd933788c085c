pub fn solve(first: i64, second: i64) -> i64 {
    let mut larger = first;
    let mut smaller = second;
    // Euclid's algorithm.
    while smaller != 0 {
        let remainder = larger % smaller;
        larger = smaller;
        smaller = remainder;
    }
    larger
}
