def solve(g: list[list[int]]) -> bool:
    return g == [list(column) for column in zip(*g, strict=True)]
