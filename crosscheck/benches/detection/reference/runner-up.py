def solve(a: list[int]) -> int:
    return max((x for x in a if x < max(a)), default=0)
