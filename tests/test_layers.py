"""The shape of src/: what may include what."""

import os
import re
import shlex
import subprocess
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent

# From the top down. A folder includes only itself and those after it.
LAYERS = [
    *("cli", "study", "plan", "run", "view", "models", "rules", "equations", "space"),
    *("formats", "scenario", "device", "comm", "core"),
]

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def sources(src: Path) -> list[Path]:
    return sorted(path for path in src.rglob("*") if path.suffix in {".c", ".h", ".cu", ".cuh"})


def includes(src: Path, file: Path) -> list[Path]:
    """The files under `src` that it includes, however it spells them."""
    names = INCLUDE.findall(file.read_text(encoding="utf-8"))
    paths = [(folder / name).resolve() for name in names for folder in (file.parent, src)]
    return [path.relative_to(src) for path in paths if path.is_file() and src in path.parents]


def model_of(file: Path) -> str | None:
    return file.parts[1] if file.parts[0] == "models" and len(file.parts) > 2 else None


def may_include(file: Path, header: Path) -> bool:
    if model_of(header) not in (None, model_of(file)):
        return False
    return LAYERS.index(header.parts[0]) >= LAYERS.index(file.parts[0])


def wrong_includes(src: Path) -> list[str]:
    return [
        f"{file.relative_to(src)} includes {header}"
        for file in sources(src)
        for header in includes(src, file)
        if not may_include(file.relative_to(src), header)
    ]


def is_rule_header(file: Path) -> bool:
    """A header that declares a table of kernels holds loops, and is for the host to launch."""
    text = file.read_text(encoding="utf-8")
    has_rules = re.search(r"\bTELA_(RARE_)?RULE\b", text) is not None
    return file.name == "rules.h" or (has_rules and "TELA_DECLARE_KERNELS" not in text)


def rule_headers(src: Path) -> list[Path]:
    return [file for file in sources(src) if file.suffix == ".h" and is_rule_header(file)]


def nvrtc_complaint(src: Path, header: Path) -> str:
    """Preprocesses it as NVRTC would: for a GPU, and with no system header to be found."""
    command = shlex.split(os.environ.get("CC", "cc"))
    command += ["-E", "-x", "c", "-nostdinc", "-undef", f"-I{src}", f"-I{ROOT / 'include'}"]
    command += ["-D__CUDACC__", "-D__CUDACC_RTC__", "-D__CUDA_ARCH__=900", str(header)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stderr if done.returncode else ""


def test_every_folder_is_a_layer() -> None:
    folders = {file.relative_to(ROOT / "src").parts[0] for file in sources(ROOT / "src")}
    assert {"cli", "core"} <= folders <= set(LAYERS)


def test_includes_point_downwards_and_never_into_another_model() -> None:
    assert wrong_includes(ROOT / "src") == []


def test_rule_headers_need_nothing_that_nvrtc_lacks() -> None:
    headers = rule_headers(ROOT / "src")
    assert ROOT / "src/core/random.h" in headers
    assert "".join(nvrtc_complaint(ROOT / "src", header) for header in headers) == ""


def test_every_kernel_waits_for_the_one_before() -> None:
    """A launch may start early, so a kernel that forgot would race."""
    kernel = re.compile(r"__global__[^{]*\{[\s\\]*([^;}]*)")
    starts = Counter(
        (file.name, start)
        for folder in ("src", "examples", "bench")
        for file in sources(ROOT / folder)
        for start in kernel.findall(file.read_text(encoding="utf-8"))
    )
    assert starts["loop.h", "tela_await_turn()"] == 2
    assert [each for each in starts if each[1] not in {"tela_await_turn()", ""}] == []


def tree(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder.resolve()


@pytest.mark.parametrize(
    ("file", "spelling", "header", "allowed"),
    [
        ("space/a.c", '"formats/b.h"', "formats/b.h", True),
        ("formats/a.c", '"space/b.h"', "space/b.h", False),
        ("core/a.cu", "<run/b.h>", "run/b.h", False),
        ("models/lung/a.c", '"models/lung/b.h"', "models/lung/b.h", True),
        ("models/lung/a.c", '"../wound/b.h"', "models/wound/b.h", False),
        ("models/a.c", '"models/wound/b.h"', "models/wound/b.h", False),
        ("run/a.c", '"models/wound/b.h"', "models/wound/b.h", False),
    ],
)
def test_a_wrong_include_is_found(
    tmp_path: Path, file: str, spelling: str, header: str, allowed: bool
) -> None:
    src = tree(tmp_path, {file: f"#include {spelling}\n", header: ""})
    assert wrong_includes(src) == ([] if allowed else [f"{file} includes {header}"])


def test_a_system_header_behind_another_header_is_found(tmp_path: Path) -> None:
    files = {"rules.h": '#include "b.h"\nTELA_RULE void f(void);\n', "b.h": "#include <stdio.h>\n"}
    src = tree(tmp_path, files)
    assert rule_headers(src) == [src / "rules.h"]
    assert "stdio.h" in nvrtc_complaint(src, src / "rules.h")
