from math import comb


def solve(n: int) -> int:
    return comb(2 * n, n) // (n + 1)
