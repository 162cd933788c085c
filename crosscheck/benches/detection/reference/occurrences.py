def solve(s: str, t: str) -> int:
    return sum(s.startswith(t, start) for start in range(len(s)))
