"""What goes wrong."""

import inspect
import warnings


class IndexRangeError(ValueError, IndexError):
    """An index names an item that does not exist."""

    __module__ = "meshlane"


class ModelWarning(UserWarning):
    """Something in a model was skipped, repaired or dropped."""

    __module__ = "meshlane"


class PrecisionWarning(RuntimeWarning):
    """Positions lie so far from the origin that float32 loses their detail."""

    __module__ = "meshlane"


def warn(category: type[Warning], *messages: str) -> None:
    """Warns at the line that called the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, category, stacklevel=level)
