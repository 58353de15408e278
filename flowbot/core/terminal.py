"""Text that is safe to print."""

# All control characters but tab and line feed, and those that reorder the rest of a line.
_UNSAFE = [*range(9), *range(11, 32), *range(127, 160), 0x202D, 0x202E]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _UNSAFE}


def printable(text: str) -> str:
    """Shows control characters as escapes, so that they cannot drive a terminal."""
    return text.translate(_ESCAPES)
