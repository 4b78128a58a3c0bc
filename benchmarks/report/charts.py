"""Charts as SVG elements, so that the report needs nothing but Python."""
import math
from collections.abc import Callable
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
COLORS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555"]
WIDTH = 760


@dataclass
class Bar:
    series: int
    value: float
    label: str


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    """ElementTree escapes the text and the attributes, so nothing in them becomes markup."""
    child = SubElement(parent, tag, {
        key.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for key, value in attributes.items()})
    child.text = text
    return child


def color(series: int) -> str:
    return COLORS[series % len(COLORS)]


def canvas(title: str, height: float) -> Element:
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "width": str(WIDTH),
                          "viewBox": f"0 0 {WIDTH} {height}", "role": "img",
                          "font-family": "sans-serif", "font-size": "12"})
    add(svg, "title", title)
    add(svg, "rect", width=WIDTH, height=height, fill="white")
    add(svg, "text", title, x=10, y=22, font_size=15, font_weight="bold")
    return svg


def add_key(svg: Element, series: int, name: str, x: float, y: float) -> None:
    add(svg, "rect", x=x, y=y - 10, width=11, height=11, fill=color(series))
    add(svg, "text", name, x=x + 16, y=y)


def bar_chart(title: str, series: list[str], groups: dict[str, list[Bar]],
              tick_label: Callable[[float], str], from_one: bool) -> Element:
    """On a logarithmic axis. Bars start at 1, so that a loss points left, or else at its end."""
    groups = {name: bars for name, bars in groups.items() if bars}
    powers = [math.log10(bar.value) for bars in groups.values() for bar in bars] + [0]
    low, high = min(powers) - 0.15, max(powers) + 0.05
    letter_width = 7
    left = 20 + letter_width * min(max(map(len, groups), default=0), 40)
    longest_label = max((len(bar.label) for bars in groups.values() for bar in bars), default=0)
    right, pitch = WIDTH - 10 - letter_width * min(longest_label, 36), 15
    top = 52 + 18 * math.ceil(len(series) / 3)
    bottom = top + sum(pitch * len(bars) + 9 for bars in groups.values())

    def x_of(value: float) -> float:
        return left + (math.log10(value) - low) / (high - low) * (right - left)

    svg = canvas(title, bottom + 10)
    for k, name in enumerate(series):
        add_key(svg, k, name, 10 + 250 * (k % 3), 44 + 18 * (k // 3))
    for power in range(math.ceil(low), math.floor(high) + 1):
        x = x_of(10**power)
        add(svg, "line", x1=x, x2=x, y1=top - 4, y2=bottom, stroke="#ddd" if power else "#333")
        add(svg, "text", tick_label(10**power), x=x, y=top - 8, text_anchor="middle", fill="#555")
    y = top
    for name, bars in groups.items():
        add(svg, "text", name, x=left - 10, y=y + pitch * len(bars) / 2 + 3, text_anchor="end")
        for bar in bars:
            start, end = sorted([x_of(1) if from_one else left, x_of(bar.value)])
            add(svg, "rect", x=start, y=y, width=max(end - start, 1.5), height=pitch - 3,
                fill=color(bar.series))
            add(svg, "text", bar.label, x=end + 5, y=y + 10, font_size=11)
            y += pitch
        y += 9
    return svg


def scaling_chart(title: str, curves: dict[str, dict[int, float]]) -> Element:
    """Speed-ups against threads, beside the line of perfect scaling."""
    counts = sorted({count for curve in curves.values() for count in curve})
    most = max(counts[-1], *(value for curve in curves.values() for value in curve.values()), 2)
    left, right, top, bottom = 50, WIDTH - 220, 45, 300

    def x_of(threads: float) -> float:
        return left + threads / most * (right - left)

    def y_of(speed_up: float) -> float:
        return bottom - speed_up / most * (bottom - top)

    svg = canvas(title, bottom + 42)
    for count in counts:
        add(svg, "line", x1=left, x2=right, y1=y_of(count), y2=y_of(count), stroke="#ddd")
        add(svg, "text", f"{count}×", x=left - 6, y=y_of(count) + 4, text_anchor="end")
        add(svg, "text", str(count), x=x_of(count), y=bottom + 14, text_anchor="middle")
    add(svg, "text", "threads", x=(left + right) / 2, y=bottom + 32, text_anchor="middle")
    add(svg, "line", x1=x_of(1), y1=y_of(1), x2=x_of(counts[-1]), y2=y_of(counts[-1]),
        stroke="#333", stroke_dasharray=4)
    for k, (name, curve) in enumerate(curves.items()):
        points = " ".join(f"{x_of(n):.1f},{y_of(curve[n]):.1f}" for n in sorted(curve))
        add(svg, "polyline", points=points, fill="none", stroke=color(k), stroke_width=2)
        add_key(svg, k, f"{name}: {curve[max(curve)]:.1f}×", right + 25, top + 10 + 20 * k)
    return svg
