def solve(s: str) -> int:
    return len(s)
