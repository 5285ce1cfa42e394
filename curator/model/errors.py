"""The errors that Curator raises on purpose."""


class CuratorError(Exception):
    """A failure whose message names its cause and is fit to show to a person."""


class BadInput(CuratorError, ValueError):
    """Text or a record that cannot be read. Trying again will not help."""
