"""Calling a function in a short-lived process. Bytes pass to and from it through pipes alone."""

import os
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import msgspec

from classifier.data.limits import MAX_PARSER_BYTES, MAX_PARSER_SECONDS, check_unpacked
from classifier.errors import InputError


class ParserFailed(Exception):
    """The file is damaged, locked, or too much for the parser's memory or time."""


def apart(module: str, function: str, data: bytes, *arguments: Any) -> Any:
    """`function(data, *arguments)`, from a module of this package."""
    settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    try:
        done = subprocess.run(
            [sys.executable, "-P", __file__],
            input=msgspec.msgpack.encode([module, function, data, *arguments]),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a parser's complaint may quote a cell
            env=os.environ | settings,
            timeout=MAX_PARSER_SECONDS,
            check=True,
        )
        refusal, result = msgspec.msgpack.decode(done.stdout)
    except (subprocess.SubprocessError, msgspec.DecodeError):
        raise ParserFailed from None
    if refusal:
        raise InputError(refusal)
    return result


def _serve() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would put patients on disk
        with suppress(ValueError, OSError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_PARSER_BYTES, MAX_PARSER_BYTES))
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # parsers print
        module, function, *arguments = msgspec.msgpack.decode(sys.stdin.buffer.read())
        parse = getattr(import_module(f"classifier.data.parsers.{module}"), function)
        try:
            answer = msgspec.msgpack.encode([None, parse(*arguments)])
            check_unpacked(len(answer))  # a file may store once a text that many cells hold
        except InputError as error:
            answer = msgspec.msgpack.encode([str(error), None])
        answers.write(answer)


if __name__ == "__main__":
    _serve()
