class HookError(Exception):
    """The message gives the cause and the fix. It is shown and stored, so it never holds a prompt or a token."""
