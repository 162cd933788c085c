pub fn solve(items: Vec<i64>) -> Vec<i64> {
    let mut totals: Vec<i64> = Vec::new();
    let mut total: i64 = 0;
    for item in items.iter() {
        total = total + item;
        totals.push(total);
    }
    return totals;
}
