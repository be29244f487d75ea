"""Fixtures for the tests that drive the `tela` program from outside."""

import csv
import itertools
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent

# Tests use more threads than there may be free cores, and threads that spin while they wait then
# make a run many times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")


@dataclass(frozen=True)
class Run:
    """A run folder, read back."""

    folder: Path
    series: dict[str, NDArray[np.float64]]
    summary: dict[str, Any]
    stdout: str = ""
    stderr: str = ""

    @classmethod
    def read(cls, folder: Path, stdout: str = "", stderr: str = "") -> "Run":
        with (folder / "series.csv").open(newline="") as file:
            names, *rows = csv.reader(file)
        series = dict(zip(names, np.array(rows, dtype=np.float64).T, strict=True))
        summary = json.loads((folder / "summary.json").read_text())
        return cls(folder, series, summary, stdout, stderr)


class Tela:
    """The program, working in a scratch folder."""

    def __init__(self, program: Path, scratch: Path) -> None:
        self.program = program
        self.scratch = scratch
        self._numbers = itertools.count(1)

    def command(self, *arguments: object) -> list[str]:
        return [str(self.program), *map(str, arguments)]

    def __call__(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
        """Calls it with any arguments. `options` are those of subprocess.run."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run(
            self.command(*arguments), cwd=self.scratch, text=True, check=False, **options
        )

    def refusal(self, *arguments: object, status: int = 2) -> str:
        """Insists that it fails with one line, prints nothing else and leaves no file behind."""
        before = sorted(self.scratch.rglob("*"))
        done = self(*arguments)
        assert (done.returncode, done.stdout) == (status, ""), done.stderr
        assert done.stderr.startswith("tela: ") and done.stderr.count("\n") == 1, done.stderr
        assert sorted(self.scratch.rglob("*")) == before
        return done.stderr

    def scenario(self, source: str | Path) -> Path:
        """A file, given as its path, as YAML text or as the name of an example ("wound/rat")."""
        if isinstance(source, Path):
            return source
        if ":" not in source:
            return ROOT / "examples" / f"{source}.yaml"
        path = self.scratch / f"scenario-{next(self._numbers)}.yaml"
        path.write_text(source)
        return path

    def run(
        self,
        scenario: str | Path,
        *overrides: str,
        device: str = "cpu",
        threads: int | None = 1,
        seed: int | None = None,
        flags: tuple[str, ...] = (),
    ) -> Run:
        """Runs a scenario into a new folder, and insists that it succeeds.

        Each override is "key=value". With `threads=None` the program uses every core.
        """
        folder = self.scratch / f"run-{next(self._numbers)}"
        arguments = [f"--out={folder}", f"--device={device}", *flags]
        arguments += [f"--set={override}" for override in overrides]
        if threads is not None:
            arguments.append(f"--threads={threads}")
        if seed is not None:
            arguments.append(f"--seed={seed}")
        done = self("run", self.scenario(scenario), *arguments)
        assert done.returncode == 0, done.stderr
        return Run.read(folder, done.stdout, done.stderr)


@pytest.fixture(scope="session")
def program() -> Path:
    path = Path(os.environ.get("TELA_PROGRAM", ROOT / "build" / "tela")).resolve()
    if not path.is_file():
        pytest.fail(f"there is no {path}: build it, or set TELA_PROGRAM", pytrace=False)
    return path


@pytest.fixture
def tela(program: Path, tmp_path: Path) -> Tela:
    return Tela(program, tmp_path)


@pytest.fixture
def toy(program: Path, tmp_path: Path) -> Tela:
    """The same program around the model of tests/run/toy.c, whose values are all known."""
    path = program.parent / "tests" / "run" / "tela_toy"
    if not path.is_file():
        pytest.fail(f"there is no {path}: build with -DTELA_TESTS=ON", pytrace=False)
    return Tela(path, tmp_path)


@pytest.fixture(scope="session")
def shared() -> Path:
    """The specifications' scenarios and reference data, which live beside the checkout."""
    path = ROOT.parent / "shared"
    if not path.is_dir():
        pytest.skip(f"there is no reference data at {path}")
    return path


@pytest.fixture(scope="session")
def gpu_refusal(program: Path) -> str | None:
    """What the program says when it is asked for a GPU, or None if it has one."""
    tela = Tela(program, ROOT)
    done = tela("check", tela.scenario("wound/biopsy"), "--device=cuda")
    if done.returncode == 0:
        return None
    assert "GPU" in done.stderr, done.stderr
    return done.stderr.strip()


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def device(request: pytest.FixtureRequest) -> str:
    if request.param == "cuda" and (refusal := request.getfixturevalue("gpu_refusal")):
        pytest.skip(refusal)
    return str(request.param)
