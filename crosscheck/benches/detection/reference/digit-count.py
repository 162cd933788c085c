def solve(n: int) -> int:
    return len(str(n))
