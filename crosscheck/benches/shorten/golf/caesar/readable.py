def caesar(text: str, shift: int) -> str:
    result = ""
    for letter in text:
        if letter == " ":
            result += letter
        else:
            # Wrap around at the end of the alphabet.
            offset = (ord(letter) - ord("a") + shift) % 26
            result += chr(ord("a") + offset)
    return result
