"""Sanitize user-supplied text for display on a terminal."""


def replace_unprintable(text: str) -> str:
    """Replace unprintable characters with spaces, so that `text` cannot control a terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
