def solve(grid: list[list[int]]) -> list[list[int]]:
    rows = [y for y, row in enumerate(grid) if any(row)]
    columns = [x for row in grid for x, cell in enumerate(row) if cell]
    left, right = min(columns), max(columns)
    return [row[left : right + 1] for row in grid[rows[0] : rows[-1] + 1]]
