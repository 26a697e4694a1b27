"""What goes wrong."""

import inspect
import warnings


class IndexRangeError(ValueError, IndexError):
    """An index names an item that does not exist."""

    __module__ = "meshlane"


class ModelWarning(UserWarning):
    """Something in a model was skipped, repaired or dropped. `kind` is a word to branch on, such as "missing_file"."""

    __module__ = "meshlane"

    def __init__(self, message: str, kind: str = "dropped", count: int = 1) -> None:
        super().__init__(message)
        self.kind = kind
        self.count = count


class PrecisionWarning(RuntimeWarning):
    """Positions lie so far from the origin that float32 loses their detail, where no origin can take the offset."""

    __module__ = "meshlane"


def warn(*raised: Warning) -> None:
    """Warns at the line that called the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for warning in raised:
        warnings.warn(warning, stacklevel=level)


def warn_of_model(listed: list[tuple[str, str, int]]) -> tuple[ModelWarning, ...]:
    raised = tuple(ModelWarning(*each) for each in listed)
    warn(*raised)
    return raised
