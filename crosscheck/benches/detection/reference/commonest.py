from collections import Counter


def solve(a: list[int]) -> int:
    return max(Counter(a).values())
