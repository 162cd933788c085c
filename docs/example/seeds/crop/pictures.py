import random


def generate(seed: int) -> list[list[list[int]]]:
    """The argument list: one grid, blank but for a few cells."""
    rng = random.Random(seed)
    height, width = rng.randint(1, 10), rng.randint(1, 10)
    grid = [[0] * width for _ in range(height)]
    for _ in range(rng.randint(1, 5)):
        grid[rng.randrange(height)][rng.randrange(width)] = rng.randint(1, 9)
    return [grid]
