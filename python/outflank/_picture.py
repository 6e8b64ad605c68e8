"""A position as a picture, for notebooks."""

from ._native import Position

_SQUARE = 30


def svg(position: Position) -> str:
    """The board with its coordinates, a dot on each legal move, and whose turn it is."""
    size, (mover, opponent) = position.size, position.planes()
    colours = ("black", "white") if position.side == "black" else ("white", "black")
    legal = position.legal_actions()
    # One unit is a square, with a margin for the labels.
    width, height = size + 1, size + 1.7
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * _SQUARE}" '
        f'height="{round(height * _SQUARE)}" viewBox="-0.8 -0.8 {width} {height}" role="img" '
        'font-family="sans-serif" font-size="0.42" text-anchor="middle">',
        f"<title>{position}</title>",
        f'<rect x="-0.8" y="-0.8" width="{width}" height="{height}" fill="#f4f1ea"/>',
    ]
    for row in range(size):
        parts.append(f'<text x="{row + 0.5}" y="-0.25">{"abcdefgh"[row]}</text>')
        parts.append(f'<text x="-0.4" y="{row + 0.65}">{row + 1}</text>')
        for column in range(size):
            parts.append(
                f'<rect x="{column}" y="{row}" width="1" height="1" fill="#2e7d4f" '
                'stroke="#17452b" stroke-width="0.04"/>'
            )
            centre = f'cx="{column + 0.5}" cy="{row + 0.5}"'
            if mover[row, column] or opponent[row, column]:
                colour = colours[0] if mover[row, column] else colours[1]
                parts.append(f'<circle {centre} r="0.4" fill="{colour}"/>')
            elif 8 * row + column in legal:
                parts.append(f'<circle {centre} r="0.1" fill="#17452b"/>')
    caption = "Game over" if position.is_over else f"{position.side.title()} to move"
    parts.append(f'<text x="{size / 2}" y="{size + 0.6}">{caption}</text></svg>')
    return "".join(parts)
