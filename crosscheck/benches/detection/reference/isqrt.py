import math


def solve(n: int) -> int:
    return math.isqrt(n)
