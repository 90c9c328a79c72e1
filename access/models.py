from django.db import models
from django.utils.translation import gettext_lazy as _


class Scope(models.TextChoices):
    """Each scope includes those before it."""

    READ = "read", _("Read")
    WRITE = "write", _("Read and write")
    ADMIN = "admin", _("Do everything")


class Token(models.Model):
    name = models.TextField(unique=True)
    digest = models.TextField(unique=True)
    scope = models.TextField(choices=Scope)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(scope__in=Scope.values), name="token_scope_is_known")]

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """The key in the one-time link that creates the first staff account."""

    digest = models.TextField(primary_key=True)


class SharedValue(models.Model):
    """What `lore up` keeps in its home, but a team's machines must all know. No backup holds it."""

    name = models.TextField(primary_key=True)
    value = models.TextField()
