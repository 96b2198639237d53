"""Sizes, times and counts in words, for plans and summaries."""


def size_text(size: float) -> str:
    from humanize import naturalsize

    return naturalsize(float(f"{size:.3g}"), format="%.3g").replace("Byte", "byte")


def time_text(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
