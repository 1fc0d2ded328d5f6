"""How a table is declared. Nothing here imports polars, so the declarations are quick to load."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Column:
    name: str
    type: type[str | int | float | bool]
    description: str
    after_release_1: bool = False  # release 1 did not write it, so it reads as null in that release's files

    def meaning(self, description: str) -> "Column":
        """The same column, described for another table."""
        return replace(self, description=description)


def added(name: str, type: type[str | int | float | bool], description: str) -> Column:
    """A column that release 1 did not write."""
    return Column(name, type, description, after_release_1=True)


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    order: tuple[str, ...]  # the columns that the rows are sorted by; rows that tie keep their order
    after_release_1: bool = field(default=False, kw_only=True)  # release 1 did not write it, so it reads as empty there

    def pick(self, *names: str) -> tuple[Column, ...]:
        """The named columns, for another table that repeats them."""
        by_name = {column.name: column for column in self.columns}
        return tuple(by_name[name] for name in names)
