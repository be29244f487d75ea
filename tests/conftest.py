"""Fixtures for the tests that drive the `tela` program from outside."""

import csv
import functools
import importlib.util
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from tela._paths import LIBRARY

ROOT = Path(__file__).resolve().parent.parent

# Tests use more threads than there may be free cores, and threads that spin while they wait then
# make a run many times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

# Open MPI 4 and 5 need leave to run as root and on more ranks than cores. MPICH ignores these.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",  # or each launch looks for fast networks, which takes 0.3 s
}
for name, value in MPI_ENVIRONMENT.items():
    os.environ.setdefault(name, value)
# Ranks that wait for each other for ever are ended by their launcher after this many seconds.
os.environ.setdefault("MPIEXEC_TIMEOUT", "600")


def pytest_configure(config: pytest.Config) -> None:
    """What tests compile stays out of the user's cache. The workers of xdist inherit this one."""
    if not hasattr(config, "workerinput"):
        cache = tempfile.TemporaryDirectory(prefix="tela-cache-")
        config.add_cleanup(cache.cleanup)
        os.environ["TELA_CACHE"] = cache.name
        # Myokit's first import makes its folder of settings, over which the workers would race.
        if importlib.util.find_spec("myokit"):
            importlib.import_module("myokit")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items: list[pytest.Function]) -> Generator[None, None, None]:
    """Marks the tests before -m and xdist read the marks, and then orders those that are left."""
    for item in items:
        if item.get_closest_marker("long_on_the_cpu") and item.callspec.params["device"] == "cpu":
            item.add_marker(pytest.mark.long)
        if item.get_closest_marker("long"):
            item.add_marker(pytest.mark.slow)
        # A file's tests stay in one process, so the runs that they share are made once.
        if "mpi" not in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    yield
    # Ranks go first and together: beside a busy program, one that yields its core while it waits
    # loses a time slice for each message. Slow files are next, so that the workers end together.
    slow = Counter(item.path for item in items if item.get_closest_marker("slow"))
    items.sort(key=lambda item: ("mpi" not in item.fixturenames, -slow[item.path], item.path))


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

    def command(self, *arguments: object, ranks: int | None = None) -> list[str]:
        """With `ranks` it starts under mpirun, for which a test needs the `mpi` fixture."""
        # MPI frees little when it ends, which a build with AddressSanitizer would report.
        launcher = ["env", "ASAN_OPTIONS=detect_leaks=0", "mpirun", "-n", str(ranks)]
        return [*(launcher if ranks else []), str(self.program), *map(str, arguments)]

    def __call__(
        self, *arguments: object, ranks: int | None = None, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Calls it with any arguments. `options` are those of subprocess.run."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        if ranks:
            options.setdefault("stdin", subprocess.DEVNULL)
        command = self.command(*arguments, ranks=ranks)
        return subprocess.run(command, cwd=self.scratch, text=True, check=False, **options)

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
        ranks: int | None = None,
        seed: int | None = None,
        flags: tuple[str, ...] = (),
    ) -> Run:
        """Runs a scenario into a new folder, and insists that it succeeds.

        Each override is "key=value". With `threads=None` the program uses every core.
        """
        folder = self.scratch / f"run-{next(self._numbers)}"
        words = ["run", self.scenario(scenario), f"--out={folder}", *flags]
        if seed is not None:
            overrides = (*overrides, f"seed={seed}")
        return self._finish(folder, words, overrides, device, threads, ranks)

    def resume(
        self,
        folder: Path,
        *overrides: str,
        branch: bool = False,
        device: str = "cpu",
        threads: int | None = 1,
        ranks: int | None = None,
        flags: tuple[str, ...] = (),
    ) -> Run:
        """Resumes a run in its folder, or branches into a new one, and insists that it succeeds."""
        words = ["resume", folder, *flags]
        if branch:
            folder = self.scratch / f"run-{next(self._numbers)}"
            words.append(f"--out={folder}")
        return self._finish(folder, words, overrides, device, threads, ranks)

    def _finish(
        self,
        folder: Path,
        words: Sequence[object],
        overrides: Sequence[str],
        device: str,
        threads: int | None,
        ranks: int | None,
    ) -> Run:
        arguments = [f"--device={device}", *(f"--set={override}" for override in overrides)]
        if threads is not None:
            arguments.append(f"--threads={threads}")
        done = self(*words, *arguments, ranks=ranks)
        assert done.returncode == 0, done.stderr
        return Run.read(folder, done.stdout, done.stderr)


@functools.cache
def mpirun_forwards() -> bool:
    """Whether it passes SIGUSR1 on to its ranks, which Ubuntu 24.04's does not."""
    rank = "trap 'kill $!; exit 0' USR1; sleep 20 & echo ready; wait; exit 1"
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["mpirun", "-n", "1", "sh", "-c", rank], **pipes) as launcher:
        launcher.stdout.readline()
        launcher.send_signal(signal.SIGUSR1)
    return launcher.returncode == 0


class Viewer:
    """The program while it serves a viewer, and a client of its routes."""

    PATIENCE_S = 120  # after which a wait counts as a hang

    def __init__(self, command: list[str], folder: Path, log: Path) -> None:
        self._log = log
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with log.open("w") as file:
            self.process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )

    @property
    def output(self) -> str:
        """All that it has printed."""
        return self._log.read_text()

    @property
    def url(self) -> str:
        """With the token."""
        return str(self.until(lambda: re.search(r"(http://\S+)\n", self.output))[1])

    def until(self, probe: Callable[[], Any]) -> Any:
        """Waits until `probe` gives something true, and returns that."""
        deadline = time.monotonic() + self.PATIENCE_S
        while True:
            alive = self.process.poll() is None
            if found := probe():
                return found
            assert alive and time.monotonic() < deadline, self.output
            time.sleep(0.005)

    def request(self, route: str, body: object = None) -> tuple[int, Any, bytes]:
        """Gets "api/state" and the like, or posts `body`. Gives the status, headers and content."""
        origin, token = self.url.split("/?token=")
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{origin}/{route}", data, headers)
        try:
            with self._opener.open(request, timeout=self.PATIENCE_S) as reply:
                return reply.status, reply.headers, reply.read()
        except urllib.error.HTTPError as refusal:
            with refusal:
                return refusal.code, refusal.headers, refusal.read()

    def ask(self, name: str, body: object = None) -> Any:
        """The JSON of a route under api/, which must not refuse."""
        status, _, content = self.request(f"api/{name}", body)
        assert status == 200, content
        return json.loads(content)

    def do(self, command: str, **members: object) -> int:
        """Gives a command, and returns the step that it acts on."""
        return int(self.ask("command", {"do": command, **members})["step"])

    def wait_for(self, **wanted: object) -> Any:
        """The state, once it has these members."""
        return self.until(
            lambda: state if wanted.items() <= (state := self.ask("state")).items() else None
        )

    def stop(self) -> int:
        """Ends it with the one signal that most launchers pass on, and gives its exit status."""
        if "mpirun" in self.process.args and not mpirun_forwards():
            subprocess.run(["pkill", "-USR1", "-P", str(self.process.pid)], check=False)
        self.process.send_signal(signal.SIGUSR1)
        try:
            return self.process.wait(self.PATIENCE_S)
        finally:
            self.process.kill()


@pytest.fixture(scope="session")
def program() -> Path:
    path = Path(os.environ.get("TELA_PROGRAM", ROOT / "build" / "tela")).resolve()
    if not path.is_file():
        pytest.fail(f"there is no {path}: build it, or set TELA_PROGRAM", pytrace=False)
    return path


@pytest.fixture(scope="module")
def library(program: Path) -> Iterator[None]:
    """Has the Python package load that of the build under test."""
    cache = program.parent / "CMakeCache.txt"
    if cache.is_file() and "TELA_SANITIZE:BOOL=ON" in cache.read_text():
        pytest.skip("Python cannot load a library that was built with AddressSanitizer")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TELA_LIBRARY", str(program.parent / LIBRARY))
        yield


@pytest.fixture
def tela(program: Path, tmp_path: Path) -> Tela:
    return Tela(program, tmp_path)


@pytest.fixture
def viewer(tela: Tela, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callable[..., Viewer]]:
    """Starts `tela ARGUMENTS --view 0` in the scratch folder, and waits for its URL.

    For example: viewer("run", tela.scenario("wound/biopsy"), "--out=a", "--paused", "--stay").
    """
    started: list[Viewer] = []

    def start(*arguments: object, ranks: int | None = None) -> Viewer:
        command = tela.command(*arguments, "--view", 0, ranks=ranks)
        started.append(Viewer(command, tela.scratch, tmp_path_factory.mktemp("viewer") / "log"))
        assert started[-1].url
        return started[-1]

    yield start
    for each in started:
        each.stop()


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
def mpi(program: Path) -> None:
    """Skips a test unless the program can run on several ranks."""
    if "with MPI" not in Tela(program, ROOT)("--version").stdout:
        pytest.skip("this build has no MPI")
    if not shutil.which("mpirun"):
        pytest.skip("there is no mpirun")


@pytest.fixture(scope="session")
def openmp(program: Path, tmp_path_factory: pytest.TempPathFactory) -> None:
    """Skips a test that would only compare one thread with one thread."""
    tela = Tela(program, tmp_path_factory.mktemp("openmp"))
    run = tela.run("{model: tumour, duration: 0 h, initial.cells: 1}", threads=2)
    if run.summary["threads"] == 1:
        pytest.skip("this build has no OpenMP")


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


@pytest.fixture
def gpu(gpu_refusal: str | None) -> str:
    """For a test that compares the two devices."""
    if gpu_refusal:
        pytest.skip(gpu_refusal)
    return "cuda"
