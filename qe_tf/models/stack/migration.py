"""A `stack` that was saved in format 1, as today's settings and state."""

from typing import Any

import numpy as np

from qe_tf.core.errors import DataError
from qe_tf.core.state import Arrays, prefixed, section, unpack
from qe_tf.encoders.encoder import Encoder
from qe_tf.encoders.spec import EncoderSpec
from qe_tf.models.stack import columns, format1_columns
from qe_tf.models.stack.blend import Blend, Regressors
from qe_tf.models.stack.edit_memory import EditMemory
from qe_tf.models.stack.neural_tagger import NeuralTagger
from qe_tf.models.stack.ngram_ridge import NgramRidges
from qe_tf.models.stack.source_memory import SourceMemory
from qe_tf.models.stack.tagger_network import InputScales, TaggerNetwork
from qe_tf.models.stack.text_features import TextFeatures
from qe_tf.models.stack.text_stack import TextStack
from qe_tf.models.stack.transfer_stack import TransferStack
from qe_tf.models.stack.tree_tagger import TreeTagger
from qe_tf.models.stack.trees import Trees
from qe_tf.models.word_networks import Layer
from qe_tf.text.hashed_counts import HashedCounts

# Format 1 knew its encoder by the states for this pair, allowing this mean relative difference.
_PROBE = ("Open the file.", "Öffnen Sie die Datei.")
_PROBE_TOLERANCE = 0.03


def from_format_1(settings: dict[str, Any], state: Arrays) -> tuple[dict[str, Any], Arrays]:
    """Takes and gives the model's own settings and arrays."""
    text = section("text", state)
    if not text:
        arrays = prefixed("features_only", _blend(section("with_features", state), []).state())
    elif settings.get("transferable"):
        arrays = prefixed("transfer", _transfer_stack(text, state).state())
    else:
        arrays = prefixed("text", _text_stack(text, state).state())
    if settings["encoder"]:
        arrays["format1_probe"] = state["probe"]
    kept = {name: value for name, value in settings.items() if name != "transferable"}
    return kept | {"encoder_precision": "float32"}, arrays


def format_1_encoder(name: str, layer: int, probe: np.ndarray) -> Encoder:
    """The named encoder, run as in format 1. Raises DataError unless it gives the saved `probe`."""
    encoder = Encoder(EncoderSpec.of_format1(name, layer))
    [states] = encoder.word_states([_PROBE])
    allowed = _PROBE_TOLERANCE * np.abs(probe).mean()
    if states.shape != probe.shape or np.abs(states - probe).mean() > allowed:
        raise DataError(
            f"the encoder {name} is not the one that this model was trained with; "
            "restore it, or train again"
        )
    return encoder


def _text_stack(text: Arrays, state: Arrays) -> TextStack:
    features = _text_features(text)
    sources = features.source_memory is not None
    trees = tuple(Trees(unpack(model)) for _, model in sorted(section("tagger", text).items()))
    neural, with_features = section("neural", text), section("with_features", state)
    names = format1_columns.of_segments(sources, bool(trees), bool(neural))
    return TextStack(
        features=features,
        word_names=tuple(format1_columns.of_words(sources)),
        tree_tagger=TreeTagger(trees) if trees else None,
        neural_tagger=_neural_tagger(neural) if neural else None,
        risk_calibration=None,
        blend=_blend(section("without_features", state), names),
        blend_with_features=_blend(with_features, names) if with_features else None,
    )


def _transfer_stack(text: Arrays, state: Arrays) -> TransferStack:
    return TransferStack(
        on_states=_neural_tagger(section("states", text)),
        on_similarities=_neural_tagger(section("likeness", text)),
        tags_words=bool(text["tags_words"]),
        blend=_blend(section("without_features", state), format1_columns.TRANSFER),
    )


def _text_features(text: Arrays) -> TextFeatures:
    memory = section("memory", text)

    def table(name: str) -> HashedCounts:
        return HashedCounts.from_state(section(name, memory))

    def tables(name: str, count: int) -> tuple[HashedCounts, ...]:
        return tuple(table(f"{name}{index}") for index in range(count))

    sources = None
    if section("lexicon", memory):
        sources = SourceMemory(
            table("lexicon"), tables("aligned", 4), table("pairs"), tables("source", 3)
        )
    return TextFeatures(
        EditMemory(memory["mean"].item(), tables("words", 4), tables("endings", 3)),
        sources,
        NgramRidges(tuple(format1_columns.RIDGES), text["ridges"]),
    )


def _neural_tagger(arrays: Arrays) -> NeuralTagger:
    names = sorted({name.partition("/")[0] for name in arrays if "/" in name})
    networks = tuple(_network(section(name, arrays)) for name in names)
    return NeuralTagger(InputScales.from_state(arrays), networks)


def _network(weights: Arrays) -> TaggerNetwork:
    def layer(name: str) -> Layer:
        return Layer(weights[name], weights[f"{name}_bias"])

    return TaggerNetwork(
        src_projection=layer("source"),
        mt_projection=layer("target"),
        src_comparison=layer("source_mix"),
        mt_comparison=layer("target_mix"),
        convolutions=(layer("context0"), layer("context1")),
        word_output=layer("word"),
        segment_hidden=layer("pooled"),
        segment_output=layer("sentence"),
    )


def _blend(arrays: Arrays, text_names: list[str]) -> Blend:
    """The user's features, if any, followed the text's columns."""
    feature_count = len(arrays["centre"]) - len(text_names)
    mean_label, min_error = arrays["summary"]
    return Blend(
        column_names=(*text_names, *columns.feature_names(feature_count)),
        regressors=Regressors(
            arrays["centre"],
            arrays["inverse_scale"],
            arrays["line"],
            arrays["intercept"].item(),
            Trees(unpack(arrays["trees"])),
        ),
        weights=arrays["blend"],
        mean_label=mean_label,
        error_trees=Trees(unpack(arrays["errors"])),
        min_error=min_error,
    )
