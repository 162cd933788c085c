def solve(s: str) -> int:
    return len(set(s.split()))
