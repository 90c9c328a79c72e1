"""What signing in and the admin leave behind."""

from datetime import timedelta

from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.utils import timezone

from common.db.deleting import delete_in_batches

KEEP_SIGN_INS = timedelta(days=90)


def drop_old_sign_ins() -> None:
    now = timezone.now()
    delete_in_batches(Session.objects.filter(expire_date__lt=now))
    delete_in_batches(LogEntry.objects.filter(action_time__lt=now - KEEP_SIGN_INS))
    for model in (AccessAttempt, AccessFailureLog, AccessLog):
        delete_in_batches(model.objects.filter(attempt_time__lt=now - KEEP_SIGN_INS))
