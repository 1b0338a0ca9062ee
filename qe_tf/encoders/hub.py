"""Finds a pretrained model's files: in a folder, or on the Hugging Face hub."""

import contextlib
import difflib
import fnmatch
import logging
import re
from pathlib import Path

from qe_tf.core.errors import DataError, QEError, SettingError, UnavailableError
from qe_tf.encoders import checkpoint

# Each nickname's repository and commit.
NICKNAMES = {
    "xlmr": ("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"),
    "xlmr-large": ("FacebookAI/xlm-roberta-large", "c23d21b0620b635a76227c604d44e43a9f0ee389"),
    "labse": ("sentence-transformers/LaBSE", "836121a0533e5664b21c7aacc5d22951f2b8b25b"),
    "minilm": (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ),
    "distilgpt2": ("distilbert/distilgpt2", "2290a62682d06624634c1f46a6ad5be0f47f38aa"),
}
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
# The hub answers alike for a model that is missing and one that is private.
_REFUSALS = (401, 403, 404)
_TIMEOUT_SECONDS = 30
# By difflib's ratio, `xlm-r` (0.89) is a slip for a nickname, and `distilbert` (0.70) is not.
_TYPO_SIMILARITY = 0.75
_log = logging.getLogger(__name__)


def locate(name: str, revision: str = "") -> tuple[Path, str]:
    """A model's folder, and its commit, which a plain folder lacks.

    The network is used only for a model that has not been downloaded.

    Args:
        name: A nickname, a name on the hub, or a folder.
        revision: The commit that is wanted. The default is a nickname's own, or else the one
            already downloaded, or else the latest.
    """
    if Path(name).is_dir() and not (revision or is_nickname(name)):
        return Path(name), ""
    if not _HUB_NAME.fullmatch(name):
        raise DataError(f"there is no folder {name}, from which to load the pretrained model")
    repository, pinned = NICKNAMES.get(name, (name, "main"))
    wanted = revision or pinned
    folder = _downloaded(repository, wanted) or _download(name, repository, wanted)
    return folder, folder.name


def identity(name: str) -> str:
    """A string that changes when the model does. A nickname needs no download for it."""
    if is_nickname(name):
        return NICKNAMES[name][1]
    folder, commit = locate(name)
    return commit or checkpoint.Checkpoint(folder, name).checksum()


def is_nickname(name: str) -> bool:
    """A nickname yields to a folder that holds a model, but not to one from `--out=xlmr`."""
    return name in NICKNAMES and bool(checkpoint.missing_files(Path(name)))


def _downloaded(repository: str, revision: str) -> Path | None:
    import huggingface_hub

    with contextlib.suppress(ValueError):  # A name that the hub does not allow.
        config = huggingface_hub.try_to_load_from_cache(
            repository, checkpoint.CONFIG, revision=revision
        )
        if isinstance(config, str) and not checkpoint.missing_files(Path(config).parent):
            return Path(config).parent
    return None


def _download(name: str, repository: str, revision: str) -> Path:
    import huggingface_hub

    try:
        info = huggingface_hub.model_info(repository, revision=revision, timeout=_TIMEOUT_SECONDS)
        # The configuration comes first, so that an unsupported model costs no long download.
        config = Path(
            huggingface_hub.hf_hub_download(repository, checkpoint.CONFIG, revision=revision)
        )
        checkpoint.Architecture.read(config, name)
        commit = config.parent.name
        files = _needed_files(name, [file.rfilename for file in info.siblings or []])
        urls = (huggingface_hub.hf_hub_url(repository, file, revision=commit) for file in files)
        size = sum(huggingface_hub.get_hf_file_metadata(url).size or 0 for url in urls)
        _log.info("Downloading %s (%.0f MB), once, into %s.", repository, size / 1e6, config.parent)
        for file in files:  # Each shows a progress bar on a terminal.
            huggingface_hub.hf_hub_download(repository, file, revision=commit)
    except QEError:
        raise
    except Exception as error:  # The hub's client raises those of its HTTP library too.
        raise _failure(name, repository, revision, error) from error
    return config.parent


def _needed_files(name: str, offered: list[str]) -> list[str]:
    """The weights and then the tokenizer, which therefore marks a finished download."""
    needed = []
    for pattern in (checkpoint.WEIGHTS, checkpoint.TOKENIZER):
        if not (matches := fnmatch.filter(offered, pattern)):
            raise SettingError(f"{name} cannot be used, since it has no {pattern} on the hub")
        needed += matches
    return needed


def _failure(name: str, repository: str, revision: str, error: Exception) -> QEError:
    """Says whether the name, the disk or the network is at fault."""
    refused = getattr(getattr(error, "response", None), "status_code", None) in _REFUSALS
    similar = difflib.get_close_matches(name.lower(), NICKNAMES, 1, _TYPO_SIMILARITY)
    if similar and name not in NICKNAMES:
        return SettingError(f"no pretrained model is called {name}; did you mean {similar[0]}?")
    if refused and revision != "main":
        return UnavailableError(
            f"the Hugging Face hub refused {repository} at revision {revision}; "
            "name a folder with a copy of it"
        )
    if refused or isinstance(error, ValueError):
        return SettingError(
            f"{name} is no folder, and no model that the Hugging Face hub offers you. Check the "
            f"spelling, run `hf auth login` if it is private, or choose from {', '.join(NICKNAMES)}"
        )
    if isinstance(error, OSError) and error.strerror:
        return UnavailableError(
            f"could not save {repository} ({error.strerror}); "
            "free some disk, or set HF_HOME to another folder"
        )
    return UnavailableError(
        f"could not reach the Hugging Face hub to download {repository} ({type(error).__name__}). "
        f"Check the network, or run this where there is one, and name a copy of the folder: "
        f"hf download {repository} config.json tokenizer.json model.safetensors "
        f"--revision {revision} --local-dir FOLDER"
    )
