"""What a busy machine means for the times that a run measures."""

_OWN_SLOWDOWN = 1.5  # a run's own tabs bring this about, and the timeouts allow for it
_MAX_FACTOR = 6.0


def patience(slowdown: float) -> float:
    """Returns by how much timeouts are stretched when work takes `slowdown` times as long."""
    return min(max(slowdown / _OWN_SLOWDOWN, 1.0), _MAX_FACTOR)


def is_beyond_patience(slowdown: float) -> bool:
    """Whether the machine is so busy that even the longest timeout says nothing of the app."""
    return slowdown > _OWN_SLOWDOWN * _MAX_FACTOR
