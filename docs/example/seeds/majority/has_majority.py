def valid(input: list[list[int]]) -> bool:
    [a] = input
    return any(2 * a.count(value) > len(a) for value in a)
