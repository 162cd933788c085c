def solve(a: list[int]) -> bool:
    return sorted(a) == list(range(1, len(a) + 1))
