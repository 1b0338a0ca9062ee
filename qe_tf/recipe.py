"""Which model to train, and how: its name, every setting's value, and the seed."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from qe_tf import settings
from qe_tf.core.errors import SettingError
from qe_tf.core.state import Arrays
from qe_tf.features.units import UnitSettings
from qe_tf.models import READY_MADE, loading
from qe_tf.models.protocol import Model
from qe_tf.settings import Setting, setting

Group = TypeVar("Group")


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """The settings of training itself."""

    calibrate: bool = setting(
        True, "Keep the dev rows for intervals and the report. If not, they choose the best epoch."
    )
    clip: bool = setting(True, "Keep scores within the range of the training labels.")
    label_divisor: float = setting(1.0, "Divide the training labels by this.", least=1e-9)


# The settings that are not a model's own.
SHARED_SETTINGS = settings.declared(TrainingOptions) | settings.declared(UnitSettings)


def declared_settings(model: str | type) -> dict[str, Setting]:
    """Every setting that training this model takes, by name."""
    return loading.declared_settings(loading.model_class(model)) | SHARED_SETTINGS


@dataclasses.dataclass(frozen=True)
class Recipe:
    """All that training needs, but for the data.

    Attributes:
        model_class: The class of the model.
        settings: Every setting's value, the model's own and the shared ones.
        seed: Fixes every random choice.
    """

    model_class: type
    settings: Mapping[str, Any]
    seed: int = 0

    @classmethod
    def of(
        cls,
        model: str | type,
        given: Mapping[str, Any],
        seed: int = 0,
        literal: bool = False,
    ) -> Self:
        """Checks the `given` settings, and fills in the rest.

        Args:
            model: A name in `qe_tf.models.MODELS`, `module:Class`, or a class.
            given: The settings that the user chose.
            seed: Fixes every random choice.
            literal: Whether the shortcuts that `given` does not name are off.
        """
        owner = loading.model_class(model)
        declared = declared_settings(owner)
        if unknown := sorted(given.keys() - declared.keys()):
            own = ", ".join(loading.declared_settings(owner)) or "none"
            name = loading.name_of(owner)
            raise SettingError(f"{name} has no setting {unknown[0]}; its own are: {own}")
        values = {
            name: s.literal if literal and s.literal is not None else s.default
            for name, s in declared.items()
        }
        values |= given
        for name, value in values.items():
            declared[name].validate(name, value)
        recipe = cls(owner, values, seed)
        recipe.build()  # A constructor may refuse a combination of settings.
        return recipe

    @property
    def name(self) -> str:
        """The model's name in `MODELS`, or else `module:Class`."""
        return loading.name_of(self.model_class)

    @property
    def plain_settings(self) -> dict[str, Any]:
        """The settings as JSON holds them. Another library's objects are written as text."""
        return json.loads(json.dumps(dict(self.settings), default=repr))

    @property
    def options(self) -> TrainingOptions:
        return self._group(TrainingOptions)

    @property
    def units(self) -> UnitSettings:
        return self._group(UnitSettings)

    def _group(self, kind: type[Group]) -> Group:
        return kind(**{name: self.settings[name] for name in settings.declared(kind)})

    @property
    def resources(self) -> dict[str, str]:
        """The files, folders and pretrained models that it reads, by their settings' names."""
        shared = SHARED_SETTINGS if self.units.units else {}
        declared = loading.declared_settings(self.model_class) | shared
        return {n: self.settings[n] for n, s in declared.items() if s.path and self.settings[n]}

    def with_absolute_folders(self) -> Self:
        """The recipe with its folders named in full, since prediction may start from elsewhere."""
        folders = {n: str(Path(p).resolve()) for n, p in self.resources.items() if _is_folder(p)}
        return dataclasses.replace(self, settings={**self.settings, **folders})

    def relocated(self, resources: Mapping[str, str]) -> Self:
        """The recipe with other places for some of its `resources`."""
        if unused := sorted(resources.keys() - self.resources.keys()):
            raise SettingError(f"this model was trained without {unused[0]}, so it takes none")
        return dataclasses.replace(self, settings={**self.settings, **resources})

    def check_can_be_saved(self) -> None:
        """Raises SettingError if the model, once trained, could not be saved."""
        if not self.build().capabilities.can_be_saved:
            raise SettingError(
                f"{self.name} can be trained and scored, but not saved, since that would take "
                "pickle. To save it, make it a qe_tf.models.regressor.Regressor."
            )

    def build(self, state: Arrays | None = None) -> Model:
        """The model: fitted if its `state` is given, and otherwise new."""
        own = {name: value for name, value in self.settings.items() if name not in SHARED_SETTINGS}
        return loading.build(self.model_class, own, self.seed, state)


def _is_folder(resource: str) -> bool:
    """A pretrained model's name does not yield to the folder that `--out=general` left."""
    from qe_tf.encoders import hub

    return Path(resource).is_dir() and resource != READY_MADE and not hub.is_nickname(resource)
