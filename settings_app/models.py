from django.db import models


class StoredSetting(models.Model):
    """A value that the owner set. A setting with no row has its default."""

    key = models.TextField(primary_key=True)
    value = models.JSONField()
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.key
