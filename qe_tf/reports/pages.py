"""Self-contained HTML pages. Whatever goes into one is escaped."""

from typing import Any

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("qe_tf.reports"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def render(template: str, **content: Any) -> str:
    return _TEMPLATES.get_template(template).render(**content)
