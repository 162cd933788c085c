import datetime


def solve(y: int, m: int, d: int) -> int:
    return datetime.date(y, m, d).timetuple().tm_yday
