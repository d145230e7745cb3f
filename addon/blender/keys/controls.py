"""One animatable number."""

import math
import re
from dataclasses import dataclass
from typing import Any

import bpy
from idprop.types import IDPropertyArray

Address = tuple[str, int]
"""An F-curve's data path and array index."""

_LAST_STEP = re.compile(r'(?:\.?(\w+)|\["((?:[^"\\]|\\.)*)"\])$')
_QUATERNION = "rotation_quaternion"
_OTHER_SLIDERS = ("influence", "default_value", "delta_location")
_TRANSFORM = re.compile(r'(pose\.bones\[".*"\]\.)?(location|scale|rotation_(quaternion|euler|axis_angle))')


@dataclass(frozen=True, slots=True)
class Control:
    owner: bpy.types.ID  # whose animation data moves it
    path: str
    index: int = 0  # into a vector

    @property
    def address(self) -> Address:
        return self.path, self.index

    @property
    def is_quaternion(self) -> bool:
        return self.path.endswith(_QUATERNION)

    @property
    def is_scale(self) -> bool:
        """The NLA combines scales by multiplying them."""
        return self.path.endswith((".scale", "delta_scale")) or self.path == "scale"

    @property
    def is_transform(self) -> bool:
        return isinstance(self.owner, bpy.types.Object) and bool(_TRANSFORM.fullmatch(self.path))

    @property
    def is_whole(self) -> bool:
        return isinstance(self._value(), int)

    @property
    def is_gradual(self) -> bool:
        """Whether it is a slider of an animator's: a transform, a shape key, or a number that was added."""
        holder, attribute, _ = self._last_step()
        declared = holder.bl_rna.properties.get(attribute)
        is_added = not declared or (declared.is_runtime and declared.is_animatable)
        is_slider = is_added or self.is_transform or self.is_shape_key or attribute in _OTHER_SLIDERS
        return is_slider and not isinstance(self._value(), bool) and hasattr(self.owner, "animation_data")

    @property
    def is_shape_key(self) -> bool:
        return self.path.startswith("key_blocks") and self.path.endswith(".value")

    @property
    def holder(self) -> Any:
        """The bone, the shape key or whatever else has the value."""
        return self._last_step()[0]

    @property
    def label(self) -> str:
        """The name by which an animator knows it."""
        holder, attribute, name = self._last_step()
        return str(holder.name if self.is_transform or self.is_shape_key else name or attribute)

    def parts(self) -> list["Control"]:
        """The NLA resets all of a quaternion, whichever part of it is keyed."""
        return [Control(self.owner, self.path, index) for index in range(4)] if self.is_quaternion else [self]

    def resolves(self) -> bool:
        try:
            self.owner.path_resolve(self.path)
        except ValueError:
            return False
        return True

    def exists(self) -> bool:
        try:
            self.read()
        except (ValueError, IndexError, TypeError):  # also for a choice, which is no number
            return False
        return True

    def read(self) -> float:
        return float(self._value())

    def default(self) -> float:
        """The value that the NLA starts from, and from which it measures a layer that it combines."""
        if self.path.startswith("key_blocks") or self.path.endswith("rotation_axis_angle"):
            return 0.0
        if self.is_quaternion or self.is_scale:
            return float(self.is_scale or self.index == 0)
        holder, attribute, name = self._last_step()
        if not attribute:
            value: Any
            is_declared = name in holder and isinstance(holder[name], float | int | IDPropertyArray)
            value = holder.id_properties_ui(name).as_dict()["default"] if is_declared else 0
        elif (declared := holder.bl_rna.properties[attribute]).type == "ENUM":
            value = declared.enum_items[declared.default].value if declared.default else 0
        else:
            value = declared.default_array if declared.is_array else declared.default
        return float(value[self.index] if hasattr(value, "__len__") else value)

    def limits(self, *, soft: bool = False) -> tuple[float, float]:
        """As far as it can be set; if soft, as far as its slider can be dragged."""
        holder, attribute, name = self._last_step()
        if self.is_shape_key:
            return holder.slider_min, holder.slider_max
        if attribute:
            declared = holder.bl_rna.properties[attribute]
            ends = [getattr(declared, f"{'soft' if soft else 'hard'}_{end}", None) for end in ("min", "max")]
        else:
            given = holder.id_properties_ui(name).as_dict() if name in holder else {}
            ends = [given.get("soft_" * soft + end) for end in ("min", "max")]
            if numbers := [item[-1] for item in given.get("items", ())]:
                ends = [min(numbers), max(numbers)]
        return -math.inf if ends[0] is None else ends[0], math.inf if ends[1] is None else ends[1]

    def limited(self, value: float) -> float:
        """What it shows when the value is played on it."""
        low, high = self.limits()
        return float(min(max(math.trunc(value) if self.is_whole else value, low), high))

    def set(self, value: float) -> None:
        now = self._resolved()
        holder, attribute, name = self._last_step()
        if hasattr(now, "__len__"):
            now[self.index] = type(now[self.index])(value)
        elif attribute:
            setattr(holder, attribute, type(now)(value))
        else:
            holder[name] = type(now)(value)
        if not attribute:
            self.owner.update_tag()

    def _value(self) -> Any:
        value = self._resolved()
        return value[self.index] if hasattr(value, "__len__") else value

    def _resolved(self) -> Any:
        """A custom property with a menu is a number, though Blender gives the name of its item."""
        value = self.owner.path_resolve(self.path)
        if isinstance(value, str) and self.path.endswith("]"):
            holder, _, name = self._last_step()
            return holder[name]
        return value

    def _last_step(self) -> tuple[Any, str, str]:
        """What holds the value, and its name there: as an attribute, or else as a custom property."""
        step = _LAST_STEP.search(self.path)
        assert step
        holder = self.owner.path_resolve(self.path[: step.start()]) if step.start() else self.owner
        return holder, step[1] or "", re.sub(r"\\(.)", r"\1", step[2] or "")
