def solve(s: str) -> bool:
    while "()" in s:
        s = s.replace("()", "")
    return not s
