def solve(a: list[int]) -> int:
    best = ending_here = a[0]
    for x in a[1:]:
        ending_here = max(x, ending_here + x)
        best = max(best, ending_here)
    return best
