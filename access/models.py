from django.db import models


class Scope(models.TextChoices):
    """Each scope includes those before it."""

    READ = "read"
    WRITE = "write"
    ADMIN = "admin"


class Token(models.Model):
    name = models.TextField(unique=True)
    digest = models.TextField(unique=True)
    scope = models.TextField(choices=Scope)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(scope__in=Scope.values), name="token_scope_is_known")]

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """The key in the one-time link that creates the first staff account."""

    digest = models.TextField(primary_key=True)
