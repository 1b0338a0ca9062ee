"""Each command's own set of absl flags, with its help."""

import collections
import contextlib
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from absl import flags

from qe_tf.cli.file_flags import FILE_FLAGS, JOB_HELP, LAYOUT_FLAGS
from qe_tf.cli.main import COMMANDS
from qe_tf.core.errors import SettingError
from qe_tf.inputs import jobs
from qe_tf.inputs.reading import Files

DEFINERS: dict[type, Any] = {
    bool: flags.DEFINE_boolean,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    str: flags.DEFINE_string,
    list: flags.DEFINE_list,
}
# These apply to parallel text too. The other layout flags describe a table or an export.
_TEXT_LAYOUT = ("encoding", "src_language", "tgt_language", "target_language")
_OTHER_FILE_FLAGS = (
    *("gold", "glossary", "corpus_src", "corpus_tgt"),
    *("model_dir", "test_dataset", "out"),
)


class Flags:
    """A command's flags. After `parse`, each one's value is an attribute."""

    def __init__(self) -> None:
        self._values = flags.FlagValues()
        self._sections: dict[str, list[str]] = collections.defaultdict(list)
        self._heading = ""
        self._jobs: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._values, name)

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def section(self, heading: str) -> None:
        """Lists the flags that are added next under this heading of `--help`."""
        self._heading = heading

    def add(
        self, name: str, default: Any, text: str, kind: type | None = None, **limits: Any
    ) -> None:
        """The default gives the type, unless it is None."""
        DEFINERS[kind or type(default)](name, default, text, flag_values=self._values, **limits)
        self._sections[self._heading].append(name)

    def add_choice(self, name: str, choices: Sequence[str], text: str) -> None:
        """The first choice is the default."""
        flags.DEFINE_enum(name, choices[0], choices, text, flag_values=self._values)
        self._sections[self._heading].append(name)

    def add_files(self, names: Iterable[str]) -> None:
        for name in names:
            self.add(name, "", (FILE_FLAGS | LAYOUT_FLAGS)[name])

    def add_job(self, name: str, text: str = JOB_HELP) -> None:
        """`input` or the like, as a flag that takes several files, folders or `-`."""
        flags.DEFINE_multi_string(name, [], text, flag_values=self._values)
        self._values[name].help = text
        self._sections[self._heading].append(name)
        self._jobs.add(name)

    def add_seed(self, text: str = "Fixes every random choice.") -> None:
        self.add("seed", 0, text, lower_bound=0, upper_bound=2**30)

    def given(self, names: Iterable[str]) -> dict[str, Any]:
        """The values of those flags that the user gave."""
        present = [name for name in names if name in self and self._values[name].present]
        return {name: getattr(self, name) for name in present}

    def files(self, prefix: str = "") -> Files:
        """The files that the flags name; with the prefix `dev_`, those of the dev set."""
        has_table = not prefix or getattr(self, f"{prefix}input")
        names = {name: prefix + name for name in FILE_FLAGS}
        names |= {name: name for name in (LAYOUT_FLAGS if has_table else _TEXT_LAYOUT)}
        single = {name: flag for name, flag in names.items() if flag not in self._jobs}
        return Files(**{name: getattr(self, flag) for name, flag in single.items() if flag in self})

    def job(self, prefix: str = "") -> contextlib.AbstractContextManager[jobs.Job]:
        """The job that the flags name, to be used in a `with` block; `prefix` as for `files`."""
        own = f"{prefix}input"
        others = [*self.given(["glossary"]).values()]
        others += [value for name in self._jobs - {own} for value in getattr(self, name)]
        # The training files do not take a dev set's files from it.
        return jobs.opened(getattr(self, own), self.files(prefix), [] if prefix else others)

    def parse(self, arguments: Sequence[str]) -> None:
        """Reads the arguments, the first of which is the command. `--help` prints and exits."""
        command = arguments[0]
        if {"--help", "-h"} & set(arguments):
            print(self._help(command))
            sys.exit(0)
        arguments, job_paths = self._without_jobs(arguments)
        self._refuse_repeats(arguments)
        try:
            rest = self._values(list(arguments))[1:]
        except (flags.Error, UnicodeError) as error:
            raise SettingError(f"{error}; see `qe-tf {command} --help`") from error
        if rest:
            raise SettingError(f"unexpected argument {rest[0]!r}; flags are written --name=value")
        for name, paths in job_paths.items():  # These replace a flagfile's, as other flags do.
            self._values[name].unparse()
            self._values[name].parse([*filter(None, paths)])

    def _without_jobs(self, arguments: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
        """Takes out `--input=a`, and `--input a b` as a shell's wildcard gives it."""
        rest, paths, taking = [], collections.defaultdict(list), ""
        for word in arguments:
            name, equals, value = word.lstrip("-").partition("=")
            is_flag = word.startswith("-") and word != jobs.STANDARD_INPUT
            if is_flag and name in self._jobs:
                paths[name].append(value)
                taking = "" if equals else name
            elif taking and not is_flag:
                paths[taking].append(word)
            else:
                rest.append(word)
                taking = ""
        return rest, paths

    def _refuse_repeats(self, arguments: Sequence[str]) -> None:
        """absl keeps a flag's last value, which would drop a file without a word."""
        names = [word.lstrip("-").partition("=")[0] for word in arguments if word.startswith("-")]
        for name, count in collections.Counter(names).items():
            if count == 1 or name not in self:
                continue
            if isinstance(self._values[name].parser, flags.ListParser):
                raise SettingError(f"--{name} is given {count} times; give one, as --{name}=a,b")
            if name.removeprefix("dev_") in (*FILE_FLAGS, *_OTHER_FILE_FLAGS, "dataset"):
                raise SettingError(f"--{name} is given {count} times, but takes only one value")

    def _help(self, command: str) -> str:
        lines = [f"qe-tf {command}: {COMMANDS[command][1]}"]
        for heading, names in self._sections.items():
            lines += ["", f"{heading}:"] if heading else [""]
            lines += map(self._flag_help, names)
        return "\n".join([*lines, "", "--flagfile=FILE reads more flags from a file."])

    def _flag_help(self, name: str) -> str:
        flag = self._values[name]
        default = "" if flag.default in (None, "", [], False) else f" Default: {flag.default}."
        spelling = f"--[no]{name}" if flag.boolean else f"--{name}"
        return textwrap.fill(
            flag.help + default,
            100,
            initial_indent=f"  {spelling:<23} ",
            subsequent_indent=" " * 26,
        )


def peek(arguments: Sequence[str], name: str) -> list[str]:
    """The values of one list flag, before the others are defined. Empty if it cannot be read."""
    values = flags.FlagValues()
    holder = flags.DEFINE_list(name, [], "", flag_values=values)
    try:
        values(list(arguments), known_only=True)
    except (flags.Error, UnicodeError):  # The full parse reports it.
        return []
    return holder.value
