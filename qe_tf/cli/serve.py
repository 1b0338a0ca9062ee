"""`serve`: keep a model loaded, and score segments over HTTP."""

import contextlib
import logging
import os
from collections.abc import Sequence
from pathlib import Path

from qe_tf.cli import model_flags
from qe_tf.cli.flags import Flags
from qe_tf.core.errors import SettingError, import_extra
from qe_tf.inputs import languages

_LANGUAGES = ("src_language", "tgt_language")
_log = logging.getLogger(__name__)


def main(arguments: Sequence[str]) -> None:
    flags = _flags()
    flags.parse(arguments)
    service = import_extra("qe_tf.service", "serve")
    token = _token(flags.token_file)
    with service.listen(flags.host, flags.port, token) as listening:
        defaults = model_flags.options(flags) | _languages(flags)
        app = service.create_app(model_flags.estimator(flags), token, **defaults)
        host, port, *_ = listening.getsockname()
        address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        _log.info("Listening on %s; %s/docs describes the requests.", address, address)
        with contextlib.suppress(KeyboardInterrupt):  # The usual way to stop a server.
            service.run(app, listening)


def _flags() -> Flags:
    flags = Flags()
    model_flags.add_folder(flags)
    flags.add("host", "127.0.0.1", "The address to listen on. Any but loopback needs a token.")
    flags.add("port", 8000, "0 takes any free port.", lower_bound=0, upper_bound=65535)
    flags.add("token_file", "", "A file with the token that callers must send. Or set QE_TF_TOKEN.")
    flags.section("For requests that do not give their own")
    model_flags.add_options(flags)
    flags.add("src_language", "", "The source's language, such as en.")
    flags.add("tgt_language", "", "The translation's language, such as de-CH.")
    model_flags.add_details(flags)
    return flags


def _languages(flags: Flags) -> dict[str, str]:
    codes = {name: languages.code(text) for name, text in flags.given(_LANGUAGES).items()}
    for name, code in codes.items():
        if not code:
            raise SettingError(f"--{name} is not a known language; give a code such as pt-BR")
    return codes


def _token(path: str) -> str:
    """No flag takes the token itself, since other users can read a command line."""
    if not path:
        return os.environ.get("QE_TF_TOKEN", "").strip()
    if not (token := Path(path).read_text(encoding="utf-8-sig", errors="replace").strip()):
        raise SettingError(f"--token_file={path} is empty")
    return token
