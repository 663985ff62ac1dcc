"""The box demo's eight frames, rendered and saved with their page, sheet and notes."""

from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.report import Report
from benchmarks.settings import Settings
from benchmarks.timing import seconds

NAMES = ["turntable-box"]


def run(names: list[str], settings: Settings) -> Report:
    """Time the one case, from building the scene to the last file."""
    from veduta.demos import box

    report = Report("Eight frames at 256², rendered and saved, once warm", ["case", "ms"])
    with TemporaryDirectory() as folder:
        box.save(f"{folder}/warm")
        spent = median(seconds(box.save, f"{folder}/{run}") for run in range(settings.frames))
    report.row(names[0], f"{spent * 1000:.1f}", report.at_most(0.1, spent, " s"))
    return report
