"""Models saved by released versions, brought to today's format as they are loaded."""

import re
from typing import Any

import numpy as np

from qe_tf.core import labels
from qe_tf.core.state import Arrays, pack, prefixed, section
from qe_tf.data import splits
from qe_tf.features import baseline
from qe_tf.features.units import LanguageModelUnits
from qe_tf.metrics import held_out
from qe_tf.recipe import SHARED_SETTINGS, Recipe

Manifest = dict[str, Any]

# Format 1's array names, as patterns, and today's.
_RENAMED = {
    r"baseline/(source|target)(\d)/": r"extraction/baseline/\1/ngrams/\2/",
    r"baseline/(source|target)(\d)_context/": r"extraction/baseline/\1/contexts/\2/",
    r"baseline/choices/": r"extraction/baseline/translations/",
    r"checks/novelty/(centre|whitening)$": r"checks/unfamiliar/features/\1",
    r"checks/novelty/distance$": r"checks/unfamiliar/features/limit",
    r"checks/novelty/(src|mt)_longest$": r"checks/unfamiliar/\1/longest",
    r"checks/novelty/(src|mt)_(\w+)": r"checks/unfamiliar/\1/\2",
    r"checks/copying/": r"checks/untranslated/",
    r"checks/relatedness/weights$": r"checks/unrelated/weights",
    r"checks/relatedness/": r"checks/unrelated/statistics/",
    r"checks/lost_stops$": r"checks/truncated/lost_stops",
    r"(calibration/.*)/spread$": r"\1/expected_error",
}


def upgrade(manifest: Manifest, arrays: Arrays) -> tuple[Manifest, Arrays]:
    """A saved model's manifest and arrays, in today's format."""
    return (
        _from_format_1(manifest, arrays) if manifest["format_version"] == 1 else (manifest, arrays)
    )


def _from_format_1(manifest: Manifest, old: Arrays) -> tuple[Manifest, Arrays]:
    settings, model_state = manifest["settings"], section("model", old)
    if manifest["model"] == "stack":
        from qe_tf.models.stack import migration

        own = {name: value for name, value in settings.items() if name not in SHARED_SETTINGS}
        own, model_state = migration.from_format_1(own, model_state)
        settings = {name: settings[name] for name in SHARED_SETTINGS} | own
    arrays = {_renamed(name): array for name, array in old.items() if not name.startswith("model/")}
    arrays |= prefixed("model", model_state)
    arrays |= prefixed("extraction", _extraction(settings, old))
    arrays |= prefixed("checks", _checks(old))
    report = manifest["report"]
    for index, inputs in enumerate(
        map("+".join, manifest["views"] if settings["calibrate"] else ())
    ):
        arrays |= _calibrator(inputs, report, old)
        if report and not index:
            report = report | {"beats_mean": bool(arrays[f"calibration/{inputs}/beats_mean"])}
    return manifest | {"settings": settings, "schema": _schema(manifest), "report": report}, arrays


def _renamed(name: str) -> str:
    for pattern, replacement in _RENAMED.items():
        if re.match(pattern, name):
            return re.sub(pattern, replacement, name, count=1)
    return name


def _split(prefix: str, array: np.ndarray, names: str) -> Arrays:
    """Format 1 kept some things by position in one array."""
    return prefixed(prefix, dict(zip(names.split(), map(np.asarray, array), strict=True)))


def _schema(manifest: Manifest) -> dict[str, Any]:
    kept = ("label_range", "higher_is_better", "feature_count", "feature_names")
    # Format 1 did not record the kind of label, which decides the limits that are accepted.
    low, high = manifest["label_range"]
    like_hter = not manifest["higher_is_better"] and low >= 0 and high <= 1
    schema = {"input_sets": manifest["views"], "label_name": labels.HTER if like_hter else ""}
    return schema | {name: manifest[name] for name in kept}


def _extraction(settings: dict[str, Any], old: Arrays) -> Arrays:
    arrays = {"units_only": np.array("units" in old and settings["units_only"])}
    if "baseline/quartiles0" in old:
        arrays["baseline/quartiles"] = np.array([old[f"baseline/quartiles{n}"] for n in range(3)])
        arrays["baseline/names"] = pack(baseline.NAMES)
    if "units" in old:
        chosen = Recipe(object, settings).units
        arrays |= prefixed(
            "units", LanguageModelUnits.having(old["units"], chosen, format1_inputs=True).state()
        )
    return arrays


def _checks(old: Arrays) -> Arrays:
    """Today's checks are more lenient. These values keep the scores that were calibrated."""
    arrays: Arrays = {}
    if "checks/lost_stops" in old:
        arrays |= {"truncated/min_heading": np.array(0), "truncated/certain_share": np.array(0.0)}
    if "checks/length" in old:
        arrays |= _split("truncated/lengths", old["checks/length"], "centre variance slope")
    if "checks/relatedness/weights" in old:
        arrays["unrelated/unknown_log_odds"] = np.array(0.0)
    return arrays


def _calibrator(inputs: str, report: dict[str, Any] | None, old: Arrays) -> Arrays:
    place = f"calibration/{inputs}"
    # Format 1 said "beats the mean" of scores that only came nearer the dev labels' level.
    follows = held_out.follows_labels(old[f"{place}/label"], old[f"{place}/score"])
    arrays = {f"{place}/beats_mean": np.array(bool(report and report["beats_mean"] and follows))}
    rows = len(old[f"{place}/label"])
    arrays |= {f"{place}/words": np.zeros(rows), f"{place}/job": splits.runs(rows)}
    if "spread" in old:
        arrays |= _split(f"{place}/error_line", old["spread"], "slope intercept floor")
    if f"correction/{inputs}" in old:
        arrays |= _split(f"{place}/correction", old[f"correction/{inputs}"], "knots shifts")
    return arrays
