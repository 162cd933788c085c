def solve(x: float) -> int:
    return int(x)
