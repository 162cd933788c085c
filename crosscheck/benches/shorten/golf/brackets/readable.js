function isBalanced(text) {
    let depth = 0;
    for (const bracket of text) {
        if (bracket === "(") {
            depth += 1;
        } else {
            depth -= 1;
        }
        // A closing bracket came too early.
        if (depth < 0) {
            return false;
        }
    }
    return depth === 0;
}
