"""maturin's build hooks, with libtorch found first: in a checkout after ./x, or else in PyPI's torch."""

import importlib.util
import os
from pathlib import Path
from typing import Any

import maturin
from maturin import *  # noqa: F403  (the hooks of PEP 517)

_is_checkout = Path(".libtorch/lib").exists()
if not _is_checkout and (spec := importlib.util.find_spec("torch")) and spec.origin:
    os.environ.setdefault("LIBTORCH", str(Path(spec.origin).parent))


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    return [*maturin.get_requires_for_build_wheel(config_settings), *([] if _is_checkout else ["torch==2.11.0"])]


get_requires_for_build_editable = get_requires_for_build_wheel
