"""Learning-rate schedules."""

from math import cos, pi

_WARM_UP = 0.05


def rate_factor(schedule: str, progress: float) -> float:
    """What the learning rate is multiplied by when this share of the run is done."""
    if schedule == "constant":
        return 1
    if schedule == "steps":
        return 0.1 ** ((progress >= 0.5) + (progress >= 0.75))
    if progress < _WARM_UP:
        return 0.1 + 0.9 * progress / _WARM_UP
    past = min(1, (progress - _WARM_UP) / (1 - _WARM_UP))
    return 1 - past if schedule == "linear" else (1 + cos(pi * past)) / 2
