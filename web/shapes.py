"""The base of every request and reply serializer."""

import math
from functools import cache, cached_property
from typing import Any, Self

from django.http import QueryDict
from rest_framework import serializers
from rest_framework.fields import empty


class Shape(serializers.Serializer[Any]):
    """Used through one shared instance, which holds no state: building a serializer costs more than running it."""

    @classmethod
    def read(cls, data: object) -> dict[str, Any]:
        fields: dict[str, Any] = cls._shared().run_validation(data.dict() if isinstance(data, QueryDict) else data)
        return fields

    @classmethod
    def show(cls, instance: object) -> dict[str, Any]:
        return cls._shared().to_representation(instance)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):  # in this protocol, null means "not given"
            data = {name: value for name, value in data.items() if value is not None}
        return super().to_internal_value(data)

    def run_validators(self, value: Any) -> None:
        if self.validators:
            super().run_validators(value)

    # DRF works these out again for each request.
    @cached_property
    def _writable_fields(self) -> list[Any]:
        return [field for field in self.fields.values() if not field.read_only]

    @cached_property
    def _readable_fields(self) -> list[Any]:
        return [field for field in self.fields.values() if not field.write_only]

    @classmethod
    @cache
    def _shared(cls) -> Self:
        return cls()


class Text(serializers.CharField):
    """A string, kept exactly as it was sent."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, **options)
        # DRF looks for surrogates one character at a time, and `web.bodies` has already replaced them.
        self.validators = [check for check in self.validators if "Surrogate" not in type(check).__name__]

    def run_validation(self, data: Any = empty) -> Any:
        """The two usual cases first, in which DRF would find nothing wrong after a dozen calls."""
        if data is empty and isinstance(self.default, str):
            return self.default
        if isinstance(data, str) and data and "\0" not in data and len(self.validators) == 1:  # the one for NUL
            return self.to_internal_value(data)
        return super().run_validation(data)


class Fraction(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=1, **options)

    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if math.isnan(value):
            self.fail("invalid")
        return value


class Clamped(serializers.IntegerField):
    """A count that is brought into range rather than refused."""

    def __init__(self, low: int, high: int, **options: Any) -> None:
        super().__init__(help_text=f"Clamped to {low}-{high}.", **options)
        self.low, self.high = low, high

    def to_internal_value(self, data: Any) -> int:
        return min(max(super().to_internal_value(data), self.low), self.high)
