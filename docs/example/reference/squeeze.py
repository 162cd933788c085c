from itertools import groupby


def solve(s: str) -> str:
    return "".join(character for character, _ in groupby(s))
