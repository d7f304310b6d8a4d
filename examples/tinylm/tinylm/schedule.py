"""Learning-rate schedules."""

import math
import warnings


def warmup_cosine(step: int, peak: float, warmup: int, total: int, *, floor: float = 0.0) -> float:
    """Climb in a straight line to `peak`, then fall along a cosine.

    Args:
        step: Counted from zero.
        peak: The rate at the end of the warm-up.
        warmup: The number of steps that the climb takes.
        total: The step at which the rate reaches `floor`.
        floor: The final rate.
    """
    if step < 0:
        raise ValueError(f"step {step} is negative")
    if step >= total:
        return floor
    if step < warmup:
        return peak * (step + 1) / warmup
    progress = (step - warmup) / (total - warmup)
    return floor + (peak - floor) * (1 + math.cos(math.pi * progress)) / 2


def cosine(step: int, peak: float, total: int) -> float:
    """Fall along a cosine from the first step."""
    warnings.warn("cosine is deprecated; use warmup_cosine instead", DeprecationWarning, stacklevel=2)
    return warmup_cosine(step, peak, 0, total)
