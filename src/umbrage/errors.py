"""The errors that Umbrage raises on purpose. Each message names the cause and the next step."""


class UmbrageError(Exception):
    """A problem that the user can put right. The command line prints it without a traceback."""


class BundleError(UmbrageError):
    """A model folder is missing, damaged or of a newer format."""


class TextTooLongError(UmbrageError, ValueError):
    """A text is past the length limit."""
