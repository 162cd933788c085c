def solve(g: list[list[int]]) -> int:
    return sum(all(column) for column in zip(*g, strict=True))
