"""A table that is printed as it is measured, with figures beside their targets."""

from collections.abc import Sequence


class Report:
    """One suite's table. `missed` becomes true once any figure misses its target."""

    def __init__(self, title: str, headings: Sequence[str]) -> None:
        self.missed = False
        self._widths = [max(len(heading), 8) for heading in headings[1:]]
        print(f"\n{title}")
        self.row(*headings)

    def row(self, name: str, *cells: str) -> None:
        """Print a row. Cells beyond the headings are remarks."""
        aligned = [cell.rjust(width) for cell, width in zip(cells, self._widths, strict=False)]
        print("  ".join([name.ljust(24), *aligned, *cells[len(aligned) :]]).rstrip(), flush=True)

    def at_least(self, target: float, value: float, unit: str) -> str:
        """Record whether a value reaches its target, and return the remark that says so."""
        return self._judge(f"at least {target:g}{unit}", value >= target)

    def at_most(self, target: float, value: float, unit: str) -> str:
        """Record whether a value stays within its limit, and return the remark that says so."""
        return self._judge(f"at most {target:g}{unit}", value <= target)

    def _judge(self, target: str, met: bool) -> str:
        self.missed |= not met
        return f"[{target}: {'met' if met else 'MISSED'}]"
