"""The two ways in which a request can fail: an input is unreadable, or an action is illegal."""


class InputError(ValueError):
    """An input that cannot be used. The message names the place and the cause; `code` classes it for `problems`."""

    def __init__(self, message: str, code: str = "malformed") -> None:
        super().__init__(message)
        self.code = code


class IllegalActionError(ValueError):
    """A well-formed action that the rules do not allow in this state."""
