"""Map symbol font codes, which documents use for checkboxes and bullets, to Unicode."""

SYMBOL_FONTS = {
    "symbol": {0xA3: "≤", 0xB3: "≥", 0xB0: "°", 0xB1: "±", 0xAD: "↑", 0xAE: "→", 0xAF: "↓"},
    "wingdings": {
        **dict.fromkeys([0x6F, 0x70, 0x71, 0x72, 0xA8], "☐"),
        0x78: "☒",
        0xFD: "☒",
        0xFE: "☑",
        0xFB: "✗",
        0xFC: "✓",
        0xE0: "→",
        0xE8: "→",
    },
    "wingdings 2": {0xA3: "☐", 0x52: "☑", 0x51: "☒", 0x53: "☒", 0x54: "☒", 0x4F: "✗", 0x50: "✓"},
}


def decode_symbol(font: str, code: int) -> str:
    """Return the character for `code` in `font`, or a bullet if it is unmapped.

    Word writes `code` either unchanged or offset by 0xF000.
    """
    if code > 0xFF and code >> 8 != 0xF0:
        return chr(code)
    font, code = font.lower(), code & 0xFF
    is_literal = code == 0x20 or (font == "symbol" and code < 0x80)
    return chr(code) if is_literal else SYMBOL_FONTS.get(font, {}).get(code, "•")
