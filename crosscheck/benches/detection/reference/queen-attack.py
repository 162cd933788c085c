def solve(a: int, b: int, c: int, d: int) -> bool:
    return a == c or b == d or abs(a - c) == abs(b - d)
