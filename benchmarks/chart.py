"""A bar chart, as SVG, of the tokens that each contender delivers in a second."""

from report import OURS, Row

WIDTH, LABELS, LONGEST_BAR, ROW = 640, 130, 420, 18


def draw(rows: list[Row]) -> str:
    parts, y = [], 0
    shortest = min(time for row in rows for time in row.seconds.values())
    for row in rows:
        y += ROW + 6
        parts.append(f'<text x="10" y="{y}" font-weight="bold">{row.work}: tokens a second</text>')
        for name, time in sorted(row.seconds.items(), key=lambda item: item[1]):
            y += ROW
            length = LONGEST_BAR * shortest / time
            colour = "#1f6feb" if name == OURS else "#afb8c1"
            parts += [
                f'<text x="{LABELS - 8}" y="{y}" text-anchor="end">{name}</text>',
                f'<rect x="{LABELS}" y="{y - 11}" width="{length:.1f}" height="13" fill="{colour}"/>',
                f'<text x="{LABELS + length + 6:.1f}" y="{y}">{round(1 / time, -3):,.0f}</text>',
            ]
    size = f'width="{WIDTH}" height="{y + 14}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
