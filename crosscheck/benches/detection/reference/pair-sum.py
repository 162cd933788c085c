def solve(a: list[int], t: int) -> bool:
    return any(t - x in a[:index] for index, x in enumerate(a))
