"""A bar chart, as SVG, of how many times as fast as the official SDK each contender is."""

from contenders import Ours, Sdk

WIDTH, LABELS, LONGEST_BAR, ROW = 640, 110, 380, 22


def draw(panels: dict[str, dict[str, float]]) -> str:
    parts, y = [], 0
    for title, times in panels.items():
        y += ROW + 8
        parts.append(f'<text x="10" y="{y}" font-weight="bold">{title}: speed, where the SDK is 1</text>')
        y += 4
        for name, time in sorted(times.items(), key=lambda item: item[1]):
            y += ROW
            length = LONGEST_BAR * min(times.values()) / time
            colour = "#1f6feb" if name == Ours.name else "#afb8c1"
            parts += [
                f'<text x="{LABELS - 8}" y="{y}" text-anchor="end">{name}</text>',
                f'<rect x="{LABELS}" y="{y - 13}" width="{length:.1f}" height="16" fill="{colour}"/>',
                f'<text x="{LABELS + length + 6:.1f}" y="{y}">{times[Sdk.name] / time:.1f}</text>',
            ]
    size = f'width="{WIDTH}" height="{y + 16}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
