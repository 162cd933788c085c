def solve(n: int) -> bool:
    return n.bit_count() == 1
