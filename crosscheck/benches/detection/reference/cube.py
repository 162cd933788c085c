def solve(n: int) -> bool:
    root: int = round(n ** (1 / 3))
    return root**3 == n
