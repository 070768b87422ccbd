"""What can go wrong."""


class InputError(ValueError):
    """Bad input: what the command refuses with exit status 2."""


class Undecided(Exception):
    """There is no answer: the budget ran out, a limit was met, or two enclosures overlap."""


class ModelWarning(UserWarning):
    """A row was repaired, a default was taken, or the like."""


class Stop(BaseException):
    """Ends a conjecture's function on an instance that is not tested. `except Exception` lets it pass."""
