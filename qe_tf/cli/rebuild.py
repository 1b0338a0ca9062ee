"""`rebuild`: train the ready-made model's weights again, from openly licensed data."""

from collections.abc import Sequence
from pathlib import Path

from qe_tf.cli.flags import Flags
from qe_tf.core.errors import SettingError
from qe_tf.models.general import parts
from qe_tf.models.general.building import build
from qe_tf.models.general.building.training import Recipe


def main(arguments: Sequence[str]) -> None:
    flags = Flags()
    flags.add("out", "", f"The file to write. To use it, put it in place of {parts.SHIPPED}.")
    flags.add("seed", 0, "Fixes every random choice.")
    flags.parse(arguments)
    out = Path(flags.out)
    if out.suffix != ".safetensors" or not out.parent.is_dir():
        raise SettingError("give --out, a .safetensors file in a folder that exists")
    weights, warned = build.build(Recipe(), flags.seed)
    weights.write(out)
    print("The share of held-out pairs on which the meaning check warns. Changes are synthetic.")
    for kind, share in warned.items():
        print(f"  {kind:<18}{share:6.1%}")
