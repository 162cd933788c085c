def peaks(items: list[int]) -> list[int]:
    found = []
    for index in range(1, len(items) - 1):
        item = items[index]
        if items[index - 1] < item and item > items[index + 1]:
            found.append(item)
    return found
