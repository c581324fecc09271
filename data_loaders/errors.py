"""The one exception for faults that a user can mend."""


class InputError(ValueError):
    """A file or an option cannot be used. The message names the cause and the remedy."""
