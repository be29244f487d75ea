"""`tela converge`."""

import json
import math

import pytest
from conftest import Run, Tela

pytestmark = [pytest.mark.slow, pytest.mark.sanitized]

PIPE = """model: flow
geometry: {tube: {radius: 1 mm, length: 4 mm}}
lattice: {spacing: 0.16 mm}
inlets: {inlet: {flow: 0.05 mL/s}}
probes: {axis: [0 mm, 0 mm, 2 mm]}
output: {fields: never}
"""


def test_a_study_is_its_runs_and_their_trends(tela: Tela) -> None:
    scenario = tela.scenario(PIPE)
    done = tela("converge", scenario, "--threads=1")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("nodes across") == 1
    folder = tela.scratch / "runs" / f"{scenario.stem}-converge"
    study = json.loads((folder / "convergence.json").read_text())
    assert [level["spacing_mm"] for level in study["levels"]] == [0.36, 0.24, 0.16]
    runs = [Run.read(folder / level["folder"]).summary for level in study["levels"]]
    assert runs[-1]["state_hash"] == tela.run(scenario).summary["state_hash"]

    trends = study["results"]
    drops = [run["results"]["pressure_drop_mmHg"] for run in runs]
    assert trends["pressure_drop_mmHg"]["values"] == drops
    speed = math.hypot(*runs[-1]["results"]["probes"]["axis"]["velocity_m_s"])
    assert trends["probes.axis.velocity_m_s"]["values"][-1] == pytest.approx(speed)
    assert trends["openings.inlet.radius_mm"]["trend"] == "unchanged" and "mflups" not in trends
    assert "\npressure_drop_mmHg " in done.stdout and "radius_mm" not in done.stdout

    assert "--force" in tela("converge", scenario).stderr
    assert tela("converge", scenario, "--force", "--levels=2", "--threads=1").returncode == 0
    assert len(json.loads((folder / "convergence.json").read_text())["levels"]) == 2


def test_ranks_share_a_study(tela: Tela, mpi: None) -> None:
    words = ["converge", tela.scenario(PIPE), "--levels=2", "--threads=1"]
    alone, shared = tela(*words, "--out=alone"), tela(*words, "--out=shared", ranks=2)
    assert shared.returncode == 0, shared.stderr
    assert shared.stdout == alone.stdout.replace("alone/", "shared/")


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--levels=1", "2 to 8 levels"),
        ("--levels=6", "try fewer --levels"),
        ("--ratio=0.5", "a number above 1"),
        ("--ratio=10", "from 1.1 to 4"),
    ],
)
def test_refusals(tela: Tela, flag: str, words: str) -> None:
    assert words in tela.refusal("converge", tela.scenario("flow/pipe"), flag)


def test_a_model_must_have_a_spacing(tela: Tela) -> None:
    assert "no spacing to refine" in tela.refusal("converge", tela.scenario("wound/biopsy"))
