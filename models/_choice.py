"""A model with its options set: what one MODEL argument stands for."""

from dataclasses import dataclass

from models._model import Model, Options
from models._options import show_value


@dataclass(frozen=True, eq=False)
class Choice:
    """`text` is the MODEL as typed, and `label` is the name that tables show."""

    model: Model
    options: Options
    text: str
    label: str

    @property
    def imports(self) -> tuple[str, ...]:
        return self.model.driver_imports + self.model.imports

    @property
    def shown_options(self) -> dict[str, str]:
        """Every option, defaults included, as it would be typed."""
        return {name: show_value(value) for name, value in self.options.items()}
