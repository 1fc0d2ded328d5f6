"""The ways in which a request can fail."""


class InputError(ValueError):
    """A file or an argument cannot be used. The message names the place and the cause.

    Attributes:
        code: The kind of fault, as the `problems` table lists it, such as "malformed", "unsupported" or "too_large".
    """

    def __init__(self, message: str, code: str = "malformed") -> None:
        super().__init__(message)
        self.code = code


class IllegalActionError(ValueError):
    """A well-formed action that the rules do not allow in this state."""


class SolverError(RuntimeError):
    """Two of the solver's own results contradict each other, so neither is reported."""

    def __init__(self, breach: str) -> None:
        super().__init__(f"a self-check failed: {breach}. If the source was edited, the edit broke the solver")
