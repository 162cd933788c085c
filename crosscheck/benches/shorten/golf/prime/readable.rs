pub fn solve(number: i64) -> bool {
    if number < 2 {
        return false;
    }
    for divisor in 2..number {
        if number % divisor == 0 {
            return false;
        }
    }
    true
}
