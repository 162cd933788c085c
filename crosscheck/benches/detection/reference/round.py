from fractions import Fraction


def solve(x: float) -> int:
    size = int(abs(Fraction(x)) + Fraction(1, 2))
    return -size if x < 0 else size
