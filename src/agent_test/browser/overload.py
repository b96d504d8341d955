"""How much longer than usual a sound page may take, because the machine is overloaded."""

import psutil

_OWN_LOAD = 5  # for each core: what a run brings about by itself
_MAX_FACTOR = 5.0


def load_factor() -> float:
    """Returns the factor, from 1 to 5, by which to stretch a timeout under the current load."""
    load = psutil.getloadavg()[0] / (psutil.cpu_count() or 1)
    return float(min(max(load / _OWN_LOAD, 1.0), _MAX_FACTOR))
