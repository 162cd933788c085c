from collections import Counter


def solve(a: list[int]) -> int:
    [(value, _)] = Counter(a).most_common(1)
    return value
