"""What belongs to a dev server, as opposed to the app that it serves."""


def is_hot_reload(url: str, message: str | bytes) -> bool:
    """Whether a message from the server would reload the page or swap its code."""
    return False
