"""How much longer than usual a sound page may take, because the machine is overloaded."""

import psutil

_OWN_LOAD = 5  # for each core: what a run brings about by itself
_MOST_STRAIN = 5.0


def strain() -> float:
    load = psutil.getloadavg()[0] / (psutil.cpu_count() or 1)
    return float(min(max(load / _OWN_LOAD, 1.0), _MOST_STRAIN))
