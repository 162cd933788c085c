def solve(a: list[int], b: list[int]) -> bool:
    return any(a[start : start + len(b)] == b for start in range(len(a)))
