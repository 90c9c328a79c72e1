"""What a service raises when it declines a request. The message names the cause and the fix."""


class Refusal(Exception):
    pass


class Invalid(Refusal):
    pass


class NotFound(Refusal):
    pass


class Conflict(Refusal):
    pass


class BootProtected(Refusal):
    pass


class BadSettings(Refusal):
    pass


class Forbidden(Refusal):
    pass


class ConnectionTestFailed(Refusal):
    pass


class TooSlow(Refusal):
    pass


class DiskFull(Refusal):
    pass


class Busy(Exception):
    """A request gave up waiting for its turn. It is no refusal: nothing is wrong with it, and it may be sent again."""


class Proposed(Exception):
    """The write is not saved, but waits for an owner. It is no refusal: there is nothing to correct and send again."""
