def solve(a: list[int]) -> float:
    n = len(a)
    return (n * sum(x * x for x in a) - sum(a) ** 2) / n**2
