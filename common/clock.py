"""Reading stored times on a machine whose clock may have been set back since."""

from datetime import UTC, datetime, timedelta

AT_ONCE = datetime(1970, 1, 1, tzinfo=UTC)  # a deadline that has passed, whatever the clock says


def seconds_left(until: datetime, longest: timedelta) -> float:
    """Of a wait that was no longer than `longest`. If more than that seems to be left, it is over."""
    left = until - datetime.now(UTC)
    return left.total_seconds() if timedelta(0) < left <= longest else 0
