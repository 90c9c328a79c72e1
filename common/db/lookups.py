from typing import Any

from django.db.models import Field, Lookup


@Field.register_lookup
class AnyOf(Lookup):
    """`field__any=[...]`: like `__in`, but one parameter, so a list of any length fits and one statement serves all."""

    lookup_name = "any"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, parameters = self.process_lhs(compiler, connection)
        element = self.lhs.output_field.cast_db_type(connection)
        return f"{column} = any(%s::{element}[])", (*parameters, list(self.rhs))
