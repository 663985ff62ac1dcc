"""The sliders, buttons and other controls that a program puts on the page."""

from collections.abc import Callable, Iterable
from numbers import Integral
from operator import is_
from typing import Any, ClassVar

import numpy as np

from veduta.arguments import as_flag, as_integer, as_number, as_positive, as_text, refusal


def as_callback(value: Any, name: str) -> Callable[..., object]:
    if not callable(value):
        raise refusal(name, "a function", value)
    return value  # type: ignore[no-any-return]


class Control:
    """A handle on one control. Assigning `label` or `value` updates the page, and does not call the callback."""

    kind: ClassVar[str]

    def __init__(self, label: str, value: Any, callback: Callable[..., object] | None) -> None:
        self.on_assign: Callable[[], object] = lambda: None
        self._callback = callback
        self.label = label
        self.value = value

    @property
    def label(self) -> str:
        return self._label

    @label.setter
    def label(self, label: str) -> None:
        self._label = as_text(label, "label")
        self.on_assign()

    @property
    def value(self) -> Any:
        return self._value

    @value.setter
    def value(self, value: Any) -> None:
        self._value = self._checked(value)
        self.on_assign()

    def describe(self) -> dict[str, Any]:
        """What the page needs to draw it."""
        return {"kind": self.kind, "label": self.label, "value": self.value}

    def operate(self, sent: Any) -> None:
        """Take a value from the page, and tell the program."""
        if self._callback is not None:
            self.value = sent
            self._callback(self.value)

    def _checked(self, value: Any) -> Any:
        return value


class Slider(Control):
    kind = "slider"

    def __init__(self, label: str, low: float, high: float, value: float, on_change: Any, step: float | None) -> None:
        self._low = as_number(low, "low")
        self._high = as_number(high, "high", self._low, exclusive=True)
        self._step = None if step is None else as_positive(step, "step")
        self._whole = isinstance(low, Integral) and isinstance(step, Integral)
        super().__init__(label, value, as_callback(on_change, "on_change"))

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"low": self._low, "high": self._high, "step": self._step}

    def _checked(self, value: Any) -> float:
        number = as_number(value, "value", self._low, self._high)
        return round(number) if self._whole else number


class Button(Control):
    kind = "button"

    def __init__(self, label: str, on_click: Any) -> None:
        self._on_click = as_callback(on_click, "on_click")
        super().__init__(label, None, None)

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"value": None}

    def operate(self, sent: Any) -> None:
        self._on_click()


class Checkbox(Control):
    kind = "checkbox"

    def __init__(self, label: str, value: bool, on_change: Any) -> None:
        super().__init__(label, value, as_callback(on_change, "on_change"))

    def _checked(self, value: Any) -> bool:
        return as_flag(value, "value")


class Choice(Control):
    """The page knows the options by their position, so they can be any objects."""

    kind = "choice"

    def __init__(self, label: str, options: Iterable[Any], value: Any, on_change: Any) -> None:
        if isinstance(options, str) or not isinstance(options, Iterable):
            raise refusal("options", "a list of things to choose from", options)
        self._options = list(options)
        super().__init__(label, value, as_callback(on_change, "on_change"))

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"value": self._place(self.value), "options": [*map(str, self._options)]}

    def operate(self, sent: Any) -> None:
        super().operate(self._options[as_integer(sent, "value", 0, len(self._options) - 1)])

    def _checked(self, value: Any) -> Any:
        self._place(value)
        return value

    def _place(self, value: Any) -> int:
        """The very object comes before an equal one: arrays cannot be compared, and 1 equals True."""
        for matches in (is_, _equal):
            for place, option in enumerate(self._options):
                if matches(option, value):
                    return place
        raise refusal("value", f"one of {', '.join(map(repr, self._options))}", value)


def _equal(a: Any, b: Any) -> bool:
    return np.array_equal(a, b) if np.ndarray in (type(a), type(b)) else bool(a == b)


class Text(Control):
    kind = "text"

    def __init__(self, label: str, value: Any) -> None:
        super().__init__(label, value, None)

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"value": str(self.value)}
