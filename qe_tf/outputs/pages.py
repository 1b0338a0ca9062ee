"""Self-contained HTML pages. Whatever goes into one is escaped."""

import base64
import hashlib
from pathlib import Path
from typing import Any, TextIO

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("qe_tf.outputs"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def render(template: Path, **content: Any) -> str:
    """Fills a template, which may extend `base.html`."""
    return _load(template).render(**content)


def write(template: Path, out: TextIO, **content: Any) -> None:
    """Fills a template into `out` a piece at a time, for a page that may be large."""
    out.writelines(_load(template).generate(**content))


def script_hash(script: str) -> str:
    """The source by which a Content Security Policy allows this inline script, and no other."""
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"


def _load(template: Path) -> jinja2.Template:
    return _TEMPLATES.from_string(template.read_text(encoding="utf-8"))
