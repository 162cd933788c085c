def solve(a: list[int]) -> bool:
    return a == sorted(a)
