from itertools import groupby


def solve(s: str) -> int:
    return max(len(list(run)) for _, run in groupby(s))
