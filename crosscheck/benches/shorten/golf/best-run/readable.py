def best_run(items: list[int]) -> int:
    best = 0
    current = 0
    for item in items:
        # A negative prefix never helps.
        current = current + item
        if current < 0:
            current = 0
        if current > best:
            best = current
    return best
