def solve(a: int, b: int, c: int) -> int:
    return sorted([a, b, c])[1]
