"""What a sweep has left to do, in the figures that the terminal, `status` and a host are given."""

from dataclasses import dataclass

from agent_test.model.text import counted


@dataclass(frozen=True)
class WorkLeft:
    """The controls are those seen so far. The time allows for those that are not."""

    current_pass: int
    routes: int
    routes_not_loaded: int
    controls: int
    minutes: int | None  # None: too little has been done to tell

    def sentence(self) -> str:
        unloaded = f" ({self.routes_not_loaded} not loaded yet)" if self.routes_not_loaded else ""
        controls = f" and {counted(self.controls, 'known control')}" if self.controls else ""
        time = f", about {counted(self.minutes, 'minute')}" if self.minutes else ""
        left = f"{counted(self.routes, 'route')}{unloaded}{controls} left{time}"
        return f"Pass {self.current_pass} of 3: {left}."
