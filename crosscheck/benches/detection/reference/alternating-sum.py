def solve(a: list[int]) -> int:
    return sum(a[::2]) - sum(a[1::2])
