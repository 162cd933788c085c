def solve(a: int, b: int, c: int, d: int) -> bool:
    return a * d == b * c
