import math


def solve(a: int, b: int) -> int:
    return math.gcd(a, b)
