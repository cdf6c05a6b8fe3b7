"""References to code that is imported only when it is needed."""

from dataclasses import dataclass
from importlib import import_module


@dataclass(frozen=True)
class Lazy[T]:
    """A name in a module, such as Lazy(__name__, "task:Forecast"). It keeps torch and Qt from loading early."""

    package: str
    target: str

    def get(self) -> T:
        module, _, name = self.target.partition(":")
        value: T = getattr(import_module(f"{self.package}.{module}"), name)
        return value
