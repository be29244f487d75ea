"""The model of docs/add-a-model.md, which gets all this from an engine that does not name it."""

import csv
import io
import json
import math
import os
import re
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from conftest import ROOT, Run, Tela
from PIL import Image
from tela._paths import LIBRARY

FOLDER = ROOT / "examples/models/glioma"
SURGERY = FOLDER / "surgery.yaml"
# Still several threads' worth of points.
COARSE = {"spacing": "3 mm", "step": "8 h", "output.fields": "never"}
OVERRIDES = [f"{key}={value}" for key, value in COARSE.items()]
FLAGS = [f"--set={override}" for override in OVERRIDES]


@pytest.fixture(scope="module")
def glioma(program):
    return program.parent / "tests/examples/tela_glioma"


@pytest.fixture
def tela(glioma, tmp_path):
    return Tela(glioma, tmp_path)


@pytest.fixture(scope="module")
def whole(glioma, tmp_path_factory) -> Run:
    """On whatever device the program picks."""
    tela = Tela(glioma, tmp_path_factory.mktemp("glioma"))
    return tela.run(SURGERY, *OVERRIDES, "output.fields=end", device="auto")


# ---- The source and its guide ----


def test_it_has_under_200_lines_and_the_engine_never_names_it():
    sources = [path for path in FOLDER.iterdir() if path.suffix in {".c", ".h", ".cu"}]
    assert 0 < sum(path.read_bytes().count(b"\n") for path in sources) < 200
    engine = [path for path in (ROOT / "src").rglob("*") if path.is_file()]
    assert [path for path in engine if b"glioma" in path.read_bytes().lower()] == []


def test_the_guide_quotes_it():
    guide = (ROOT / "docs/add-a-model.md").read_text(encoding="utf-8")
    source = (FOLDER / "glioma.c").read_text(encoding="utf-8")
    quotes = re.findall(r"^```c\n(.*?)^```", guide, re.DOTALL | re.MULTILINE)
    assert quotes and [quote for quote in quotes if quote not in source] == []


def test_only_this_build_has_it(tela, program):
    assert tela("describe", "glioma").returncode == tela("describe", "heart").returncode == 0
    assert "unknown model" in Tela(program, tela.scratch).refusal("describe", "glioma")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folders", "words"),
    [
        ("first;../second/", "&heart_model, &first_model, &second_model, NULL"),
        ("absent", "there is no .c file"),
        ("My-model", "must have its model's name"),
        ("lung", "there is already a lung model"),
    ],
)
def test_cmake_lists_folders_or_says_why_not(tmp_path, folders, words):
    for folder in ("own/first", "second", "own/My-model", "own/lung"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "model.c").touch()
    (tmp_path / "own/CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(own NONE)\n"
        f'include("{ROOT}/cmake/Models.cmake")\ntela_gather_models(list ${{TELA_MODELS}})\n'
    )
    command = ["cmake", "-S", "own", "-B", ".", f"-DTELA_MODELS={folders}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    said = done.stderr if done.returncode else (tmp_path / "list.c").read_text()
    assert words in " ".join(said.split())


# ---- Answers from outside ----


@pytest.mark.slow
@pytest.mark.parametrize("axis", range(3))
def test_a_flat_front_has_fishers_speed(tela, axis):
    """It tends to 2 sqrt(D rho), and lags by 3/2 sqrt(D / rho) log t, which here is 1.5 %.

    The step slows it by rho dt = 0.5 %. The spacing adds 0.2 %, and the next term in t 0.4 %.
    """
    diffusivity, proliferation, spacing, early, late = 0.025, 0.1, 0.1, 400, 600

    def rod(length):
        return [f"{length if each == axis else spacing} mm" for each in range(3)]

    scenario = {
        "model": "glioma",
        "duration": f"{late} d",
        "size": rod(75),
        "initial": {"box": {"from": ["0 mm"] * 3, "to": rod(1)}},
        "spacing": f"{spacing} mm",
        "step": "0.05 d",
        "diffusivity": f"{diffusivity} mm^2/d",
        "proliferation": f"{proliferation} /d",
        "output": {"series": "200 d", "fields": "never"},
    }
    places = tela.run(json.dumps(scenario)).series["burden_mm3"] / spacing**2
    lag = 1.5 * math.sqrt(diffusivity / proliferation) * math.log(late / early)
    speed = (places[-1] - places[-2] + lag) / (late - early)
    assert speed == pytest.approx(2 * math.sqrt(diffusivity * proliferation), rel=0.01)


def test_a_full_block_under_treatment_follows_the_logistic_curve(tela):
    """Euler's error is at most about the fastest rate times the step, or 0.1 %."""
    run = tela.run(
        "{model: glioma, size: [2 mm, 2 mm, 2 mm], step: 0.01 d, kill: 0.06 /d, duration: 20 d, "
        "initial: {sphere: {centre: [1 mm, 1 mm, 1 mm], radius: 2 mm}}, output.series: 5 d}"
    )
    rho, net = 0.03, 0.03 - 0.06
    exact = net / (rho + (net - rho) * np.exp(-net * run.series["time_d"]))
    assert run.series["burden_mm3"] == pytest.approx(8 * exact, rel=1e-3)
    assert run.series["radius_mm"] == pytest.approx((8 * 3 / (4 * math.pi)) ** (1 / 3))


# ---- What the engine gives it ----


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--device=cuda", "the glioma model has no GPU path; use --device cpu or auto"),
        ("--set=step=1 d", "step: this may be unstable; use under 9.23 h"),
        ("--set=initial.sphere.radius=0.1 mm", "initial: this holds no point"),
        ("--set=events.0.resect.sphere.centre=[1 mm, 1 mm]", "give three coordinates"),
        ("--set=probes.a=[1 mm, 1 mm, 1 mm]", "probes: the glioma model takes none"),
    ],
)
def test_refusals(tela, flag, words):
    assert words in tela.refusal("run", SURGERY, flag)


@pytest.mark.slow
@pytest.mark.sanitized
def test_a_run_has_results_and_a_report(whole):
    assert whole.summary["device"] == "cpu"
    last = {name: whole.series[name][-1] for name in ("burden_mm3", "radius_mm")}
    assert whole.summary["results"] == pytest.approx(last)
    days = whole.series["time_d"]
    radii = whole.series["radius_mm"][np.isin(days, (200, 270, 400))]
    assert radii[2] > radii[0] > radii[1] == 0
    page = (whole.folder / "report.html").read_text(encoding="utf-8")
    assert "The plane z = 30 mm" in page and "Density of tumour cells: Day 400" in page


@pytest.mark.slow
@pytest.mark.sanitized
def test_a_checkpoint_and_other_threads_give_the_same_bits(tela, whole):
    """It stops during the treatment, so the load must bring back that event's rate."""
    part = tela.run(SURGERY, *OVERRIDES, "duration=250 d", "output.checkpoint=250 d", threads=3)
    rest = tela.resume(part.folder, "duration=400 d", threads=2)
    assert rest.summary["resumed_at_step"] == part.summary["steps"]
    assert part.summary["state_hash"] != rest.summary["state_hash"] == whole.summary["state_hash"]
    assert np.array_equal(rest.series["burden_mm3"], whole.series["burden_mm3"])


@pytest.mark.slow
@pytest.mark.sanitized
def test_the_viewer_shows_the_tumour(viewer):
    view = viewer("run", SURGERY, *FLAGS, "--set=initial.sphere.radius=15 mm", "--paused")

    def settled():
        status, headers, content = view.request("api/frame", {"width": 160, "height": 120})
        assert status == 200, content
        return json.loads(headers["Tela-Frame"])["settled"] and content

    view.wait_for(status="paused")
    picture = np.asarray(Image.open(io.BytesIO(view.until(settled))).convert("L"))
    background = int(picture[0, 0])
    assert picture[60, 80] > 3 * background and abs(int(picture[60, 50]) - background) < 5


@pytest.mark.slow
def test_a_sweep(tela, whole):
    study = FOLDER / "margins.yaml"
    assert "GPU" in tela("sweep", study, "--device=cuda").stderr
    done = tela("sweep", study, "--out=out", "--threads=2", *FLAGS)
    assert done.returncode == 0, done.stderr
    with (tela.scratch / "out/runs.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    burdens = np.array([float(row["burden_mm3"]) for row in rows]).reshape(-1, 3)
    assert (np.diff(burdens, axis=1) < 0).all() and (np.diff(burdens, axis=0) > 0).all()
    assert rows[4]["state_hash"] == whole.summary["state_hash"]


@pytest.mark.slow
def test_python(glioma, whole):
    """In a process of its own, since the package loads one library for good."""
    script = f"""
        import tela
        print(tela.run({str(SURGERY)!r}, {COARSE}).state_hash)
        with tela.Simulation({str(SURGERY)!r}, {COARSE} | {{"events": []}}) as sim:
            sim.run(until="200 d")
            assert sim.field("density")[10, 10, 10] > 0.5
            sim.act("resect", sphere={{"centre": ["32 mm"] * 3, "radius": "18 mm"}})
            sim.step()
            assert sim.field("density")[10, 10, 10] == 0
            for day, kill in (("228 d", "0.06 /d"), ("270 d", "0 /d")):
                sim.run(until=day)
                sim.set({{"kill": kill}})
            sim.run()
            print(sim.state_hash)
    """
    paths = {"PYTHONPATH": str(ROOT / "python"), "TELA_LIBRARY": str(glioma.parent / LIBRARY)}
    command = [sys.executable, "-c", textwrap.dedent(script)]
    done = subprocess.run(command, env=os.environ | paths, capture_output=True, text=True)
    assert done.stdout.split() == [whole.summary["state_hash"]] * 2, done.stderr
