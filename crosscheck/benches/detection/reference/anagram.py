def solve(a: str, b: str) -> bool:
    return sorted(a) == sorted(b)
