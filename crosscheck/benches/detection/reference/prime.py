import math


def solve(n: int) -> bool:
    return all(n % divisor for divisor in range(2, math.isqrt(n) + 1))
