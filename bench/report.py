"""The results of a run, as text and as JSON."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .measure import Result, Timing


@dataclass
class Report:
    device: str
    date: str
    #: By library, Claret first.
    versions: dict[str, str]
    copy_bytes_per_ms: float
    results: list[Result] = field(default_factory=list)
    footprints: dict[str, dict[str, float]] = field(default_factory=dict)
    overhead_us: dict[str, float] = field(default_factory=dict)
    function_ms: dict[str, float] = field(default_factory=dict)
    builds: list[int] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Report":
        report = json.loads(path.read_text())
        for result in report["results"]:
            result["timings"] = {name: Timing(**entry) for name, entry in result["timings"].items()}
        return Report(**report | {"results": [Result(**result) for result in report["results"]]})

    def ratios(self, group: str) -> dict[str, float]:
        return {r.name: r.ratio for r in self.results if r.group == group and r.ratio}

    def heading(self) -> str:
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        return (
            f"{self.device}, where a copy moves {self.copy_bytes_per_ms / 1e6:.1f} GB/s\n"
            f"{versions}\n"
            "Median milliseconds. The ratio is the fastest peer's time over plain Claret's.\n\n"
            + columns(["", "first call", *self.versions, "ratio", "of copy"])
        )

    def line(self, result: Result) -> str:
        cells = [cell(result.timings.get(name, Timing())) for name in self.versions]
        first = result.timings["Claret"].first_ms
        ratio = f"{result.ratio:.2f}" if result.ratio else ""
        share = ""
        if result.bytes and result.own_ms:
            share = f"{result.bytes / result.own_ms / self.copy_bytes_per_ms:.0%}"
        return columns([result.name, f"{first:.0f}" if first else "", *cells, ratio, share])

    def summary(self) -> str:
        lines = [""]
        for group in ("fused", "programs", "sweep"):
            if ratios := self.ratios(group):
                worst = min(ratios, key=ratios.__getitem__)
                mean = statistics.geometric_mean(ratios.values())
                lines.append(
                    f"{len(ratios)} {group} rows: geometric mean {mean:.2f}, "
                    f"lowest {ratios[worst]:.2f} ({worst})"
                )
        if self.footprints:
            lines += ["", columns(["", "launches", "peak / data", "10x the data"])]
        for name, found in self.footprints.items():
            cells = [f"{found['launches']}", f"{found['peak']:.3f}", f"{found['growth']:.1f}x"]
            lines.append(columns([name, *cells]))
        if self.overhead_us:
            lines += ["", *(f"{us:.2f} us: {name}" for name, us in self.overhead_us.items())]
        lines += [f"{ms:.3f} ms: sum(f(a, b) * 2), f as {k}" for k, ms in self.function_ms.items()]
        if self.builds:
            lines.append(
                "Built from source: {} programs, and in a second process {}".format(*self.builds)
            )
        return "\n".join(lines)


def cell(timing: Timing) -> str:
    if timing.median_ms is None:
        return (timing.failure or "").partition(":")[0]
    return (
        f"{timing.median_ms:#.3g}".rstrip(".")
        if timing.median_ms < 999
        else f"{timing.median_ms:.0f}"
    )


def columns(cells: list[str]) -> str:
    return (f"{cells[0]:<22}" + "".join(f"{text:>14}" for text in cells[1:])).rstrip()
