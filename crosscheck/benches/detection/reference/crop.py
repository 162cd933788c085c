def solve(g: list[list[int]]) -> list[list[int]]:
    used = [index for index, row in enumerate(g) if any(row)]
    return g[used[0] : used[-1] + 1] if used else []
