"""The one exception that users are expected to catch."""


class RbmError(Exception):
    """A fault that the user can mend: a bad file, setting or model directory.

    The message is one line that names the cause. The command line prints it and exits 2.
    """
