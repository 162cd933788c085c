pub fn solve(text: &str) -> usize {
    let mut count = 0;
    for letter in text.chars() {
        if "aeiou".contains(letter) {
            count += 1;
        }
    }
    count
}
