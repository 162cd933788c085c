def check(input: list[int], expected: object, actual: object) -> bool:
    [n] = input
    if not isinstance(actual, int) or actual <= 0:
        return False
    return actual % n == 0 and set(str(actual)) <= {"0", "1"}
