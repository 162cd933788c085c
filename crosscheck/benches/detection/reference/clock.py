def solve(t: int) -> str:
    return f"{t // 3600}:{t // 60 % 60:02}:{t % 60:02}"
