"""The bar chart of the manual's page on performance."""

LEFT, WIDTH, ROW = 130, 400, 64


def draw(rates):
    """`rates` holds each case's name, flowbot's turns a second, and aiogram's."""
    scale = WIDTH / max(ours for _, ours, _ in rates)
    parts = ['<text x="16" y="26" font-weight="bold">Turns a second</text>']
    for row, (case, ours, theirs) in enumerate(rates):
        top = 44 + row * ROW
        parts.append(f'<text x="16" y="{top + 28}">{case}</text>')
        bars = (("flowbot", ours, "#2563eb", top), ("aiogram", theirs, "#9ca3af", top + 24))
        for name, rate, colour, y in bars:
            end = round(rate * scale)
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{end}" height="21" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + end + 6}" y="{y + 15}">{name} {rate:,.0f}</text>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{44 + len(rates) * ROW}" '
        'font-family="sans-serif" font-size="13">\n<rect width="100%" height="100%" fill="#fff"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )
