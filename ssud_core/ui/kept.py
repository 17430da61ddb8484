"""State that a page keeps in the address, declared in the page's own file."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ssud_core.errors import excerpt
from ssud_core.ui import checks, shell
from ssud_core.ui.link import decoded, not_understood
from ssud_core.ui.view import View, encoded

T = TypeVar("T")


@dataclass(frozen=True)
class Kept(Generic[T]):
    """A value that outlasts a reload, Back and a change of page. Anything that JSON holds, with tuples for lists."""

    name: str
    """Written page.what, which is how the address tells it from the shared settings."""
    default: T
    check: checks.Check

    def get(self, view: View) -> T:
        if self.name not in view.kept:
            return self.default
        value: T = checks.frozen(decoded(view.kept[self.name], is_text=isinstance(self.default, str)))
        if self.check(value):
            return value
        del view.kept[self.name]
        shell.remark(not_understood([self.name]))
        return self.default

    def set(self, view: View, value: Any) -> None:
        value = checks.frozen(value)
        if value == self.default:
            view.kept.pop(self.name, None)
        elif not self.check(value):
            shell.remark(f"{excerpt(str(value))} cannot be kept in this page's link, so the earlier value stands.")
        elif isinstance(self.default, str):
            view.kept[self.name] = value
        else:
            view.kept[self.name] = encoded(value)

    def bound(self, view: View) -> dict[str, Any]:
        """The arguments that tie a widget to it."""
        value = self.get(view)
        return shell.bound(
            self.name, list(value) if isinstance(value, tuple) else value, lambda new: self.set(view, new)
        )

    def field(self: "Kept[str]", view: View) -> dict[str, Any]:
        """As `bound`, for a field of text."""
        return shell.field(self.name, self.get(view), lambda typed: self.set(view, typed))
