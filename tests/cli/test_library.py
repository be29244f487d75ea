"""libtela as an outside program sees it, once installed."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

CLIENT = """
#include <stdio.h>
#include <tela.h>
int main(void) { return printf("tela %s", tela_version()) < 0; }
"""


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads ELF symbols")
def test_it_exports_the_header_and_nothing_else(program: Path) -> None:
    declared = re.findall(r"\b(tela_\w+)\(", (ROOT / "include" / "tela.h").read_text())
    symbols = output_of("nm", "-D", "--defined-only", program.parent / "libtela.so")
    assert sorted(line.split()[-1] for line in symbols.splitlines()) == sorted(declared)


def test_a_program_builds_against_an_installed_copy(program: Path, tmp_path: Path) -> None:
    output_of("cmake", "--install", program.parent, "--prefix", tmp_path)
    (description,) = tmp_path.rglob("tela.pc")
    flags = shlex.split(output_of("pkg-config", "--cflags", "--libs", description))
    flags.append(f"-Wl,-rpath,{description.parent.parent}")
    if "TELA_SANITIZE:BOOL=ON" in (program.parent / "CMakeCache.txt").read_text():
        flags.append("-fsanitize=address,undefined")
    (tmp_path / "client.c").write_text(CLIENT)
    output_of("cc", "-std=c11", tmp_path / "client.c", "-o", tmp_path / "client", *flags)
    version = output_of(tmp_path / "client")
    assert output_of(tmp_path / "bin" / "tela", "--version").startswith(f"{version} (")
