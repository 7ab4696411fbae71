"""Each parameter's path through a search."""

from collections.abc import Sequence

from matplotlib.ticker import MaxNLocator

from arena.report.drawing.page import ACCENT, MARGIN, Page
from arena.tuning.parameters import Parameter, show_value
from arena.tuning.playing import Step

_WIDTH, _HEIGHT = 2.7, 1.7


def draw_paths(page: Page, parameters: Sequence[Parameter], steps: Sequence[Step]) -> None:
    columns, matches = 2 if len(parameters) == 4 else 3, [step.matches for step in steps]
    for place, parameter in enumerate(parameters):
        row, column = divmod(place, columns)
        left, top = MARGIN + 0.45 + column * (_WIDTH + 0.75), page.top + row * (_HEIGHT + 0.95)
        best, low, high = zip(*([values[parameter.name] for values in step.guess] for step in steps), strict=True)
        page.text(left, top - 0.2, parameter.name, size=10, weight="bold")
        page.text(left + _WIDTH, top - 0.2, show_value(best[-1]), size=10, weight="bold", color=ACCENT, ha="right")
        axes = page.panel(left, top, _WIDTH, _HEIGHT)
        axes.set(xlim=(0, matches[-1]), xlabel="Matches played", yscale="log" if parameter.kind == "log" else "linear")
        axes.set_ylim(parameter.low, parameter.high)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        if parameter.kind != "log":
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=parameter.kind == "int", steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.grid(axis="y")
        band = [parameter.low, *low], [parameter.high, *high]
        axes.fill_between([0, *matches], *band, color=ACCENT, alpha=0.15, linewidth=0)
        axes.plot(matches, best, color=ACCENT, linewidth=1.7, marker="o", markersize=3.5, clip_on=False, zorder=3)
        page.reach(left + _WIDTH + 0.15, top + _HEIGHT + 0.55)
    page.note("The line is the best guess. The band holds most of the values that were still worth trying.")
