"""What a scenario adds, as its user meets it: in checks, reports, the viewer, studies, Python and
plans."""

import csv
import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tela as package
from conftest import Run

BUSY = Path(__file__).parent / "busy" / "wound.yaml"
SHEET = {
    "model": "wound",
    "duration": "6 h",
    "tissue": {"size": ["0.45 mm", "0.6 mm"]},
    "wound": {"size": ["0.2 mm", "0.3 mm"]},
    "constants": {"potency": "10 ng/mL", "dose": "0.1 pg"},
    "signals": {"drug": {"unit": "ng/mL", "diffusivity": "100 um^2/min", "half_life": "6 h"}},
    "kinds": {"second": {"like": "macrophages", "density": "20000 /mm^3"}},
    "rules": [
        {"key": "cells.macrophages.secretes.tnf", "times": "1 - hill(drug, potency, 1)"},
        {"key": "cells.fibroblasts.division", "instead": "if(TGF < 0.5, 1, 2)"},
    ],
    "events": [{"at": "1 h", "add": {"signal": "drug", "amount": "dose"}}],
    "probes": {"near": ["0.1 mm", "0.3 mm"]},
    "output": {"fields": "3 h"},
}
TEXT = json.dumps(SHEET)
FADING = [{"key": "cells.macrophages.secretes.tnf", "times": "1 - time / (3 h)"}]


def rules_on(*keys):
    return "--set=rules=" + json.dumps([{"key": key, "times": "2"} for key in keys])


def underlined(message):
    _, formula, carets = message.rstrip("\n").split("\n")
    return formula[carets.index("^") : len(carets)]


def page_of(folder):
    return ElementTree.fromstring((folder / "report.html").read_text().partition("\n")[2])


def texts(page, path):
    return ["".join(element.itertext()).strip() for element in page.iterfind(path)]


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


# ---- tela check ----


def test_check_says_what_is_added(tela):
    done = tela("check", tela.scenario(TEXT))
    assert done.stderr == ""
    assert (
        "  adds    2 constants (potency, dose), 1 signal (drug), 1 kind of cell (second), "
        "2 rules and 1 dose\n"
    ) in done.stdout


def test_a_rule_on_a_zero_is_warned_of(tela):
    idle = [
        "cells.neutrophils.secretes.il10",
        "signals.drug.secreted_by.macrophages",
        "kinds.second.secretes.mmp8",  # which it inherits
        "kinds.second.arises",
    ]
    acting = [
        "cells.neutrophils.secretes",  # some of which are not zero
        "kinds.second.secretes.tnf",
        "cells.neutrophils.secretes.il6",  # after the event
        "cells.macrophages.recruitment",  # through the kind that is like them
    ]
    done = tela(
        "check",
        tela.scenario(TEXT),
        rules_on(*idle, *acting),
        "--set=events.1={at: 2 h, set: {cells.neutrophils.secretes.il6: 1 nL/h}}",
        "--set=cells.macrophages.recruitment=0",
        "--set=kinds.second.recruitment=100 /mm^3/h",
    )
    assert done.returncode == 0, done.stderr
    assert re.findall(r"can never act, since it multiplies (\S+)", done.stderr) == idle


def test_a_signal_without_a_source_and_a_misspelt_constant_are_warned_of(tela):
    check = ("check", tela.scenario(TEXT), "--set=events=[]")
    assert "signals.drug: nothing secretes it or adds it" in tela(*check).stderr
    done = tela(*check, "--set=signals.drug.secreted_by.second=1 fg/h", "--set=constants.potensy=1")
    assert done.stderr.count("\n") == 1 and 'did you mean "potency"?' in done.stderr


def test_an_override_that_nothing_reads_and_a_name_that_is_always_zero_are_warned_of(tela):
    rule = "--set=rules.0={key: cells.neutrophils.secretes.tnf, times: age / 1 h}"
    warnings = tela("check", tela.scenario(TEXT), "--set=constants.stray=1", rule).stderr
    assert "constants.stray: no formula reads it" in warnings and '"age" is always 0' in warnings


# ---- A run ----


def test_the_report_lists_draws_and_charts_what_is_added(tela):
    run = tela.run(TEXT)
    page = page_of(run.folder)
    assert {"10 ng/mL", "100 µm²/min", "macrophages", "if(TGF < 0.5, 1, 2)"} <= set(
        texts(page, ".//td")
    )
    assert "drug" in texts(page, ".//h3")
    assert {"second", "resting second", "active second"} <= set(texts(page, ".//li"))
    captions = set(texts(page, ".//figcaption"))
    assert {"drug, mean ng/mL", "drug, total ng", "drug ng/mL"} <= captions
    assert any("a dose of drug (1 h)" in note for note in texts(page, ".//p"))
    assert "1.5 h after a dose" in captions
    assert tela("render", run.folder, "--size=160x90", "--threads=1").returncode == 0


def check_stop_by_formula(tela, device, ranks=None):
    words = [f"--set=rules={json.dumps(FADING)}", f"--device={device}", "--threads=1"]
    command = tela.command("run", BUSY, "--out=run", *words, ranks=ranks)
    # Each rank tells its own status, which also spares mpirun the seconds that it takes to abort.
    at = command.index(str(tela.program))
    command[at:at] = ["sh", "-c", '"$@"; echo $?', "sh"]
    done = subprocess.run(
        command,
        cwd=tela.scratch,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.split() == ["1"] * (ranks or 1)
    assert done.stderr.count("tela: ") == 1 and "stopped after 4 of 14 steps" in done.stderr
    assert "is -0.333333 at 4 h" in done.stderr and "unstable" not in done.stderr
    run = Run.read(tela.scratch / "run")
    assert (run.summary["status"], run.series["time_h"][-1]) == ("failed", 4)
    page = page_of(run.folder)
    assert run.summary["error"] in texts(page, ".//p")
    assert "drug, mean ng/mL" in texts(page, ".//figcaption")


def test_a_run_that_a_formula_stops_keeps_its_series_and_report(tela, device):
    check_stop_by_formula(tela, device)


@pytest.mark.slow
def test_it_stops_all_ranks(tela, mpi):
    check_stop_by_formula(tela, "cpu", ranks=2)


# ---- The viewer ----


@pytest.mark.slow
def test_steering_and_doses_repeat_from_the_scenario_after_a_rewind(tela, viewer):
    live = viewer("run", tela.scenario(TEXT), "--out=run", "--threads=1", "--paused", "--stay")
    about = live.ask("about")
    added = {one["key"] for one in about["parameters"] if one.get("added")}
    assert {"constants", "signals.drug.half_life", "kinds.second.speed"} <= added
    assert live.ask("state")["values"]["kinds.second.speed"] == "30 um/h"
    assert about["signals"] == [{"name": "drug", "amount_unit": "ng", "first_dose": "dose"}]
    assert [one["shown"] for one in about["look"]["layers"] if one["field"] == "drug"] == [True]
    charted = {curve["column"] for chart in about["charts"] for curve in chart["curves"]}
    assert {"drug_ng_ml", "drug_total_ng", "second", "active_second"} <= charted

    live.do("step", steps=4)
    live.wait_for(step=4)
    dose = {"do": "act", "act": "add", "signal": "drug", "amount": "0.3 pg"}
    for command, cause in [
        ({"do": "set", "values": {"constants.potency": "3 h"}}, "give them like units"),
        ({"do": "set", "values": {"constants.potensy": "3 ng/mL"}}, 'did you mean \\"potency'),
        ({**dose, "amount": "3 mm"}, "an amount of drug"),
        ({**dose, "signal": "drugg"}, 'did you mean \\"drug'),
        ({**dose, "radius_mm": 0.1}, "centre_mm"),
    ]:
        status, _, content = live.request("api/command", command)
        assert status == 400 and cause in content.decode()
    live.do("set", values={"constants.potency": "2 ng/mL", "kinds.second.speed": "5 um/h"})
    live.ask("command", {**dose, "centre_mm": [0.1, 0.3], "radius_mm": 0.1})
    live.do("play")
    live.wait_for(status="finished")
    live.do("rewind", time_s=4 * 3600, play=True)
    live.wait_for(status="finished", run=1)

    first, branch = (Run.read(tela.scratch / name) for name in ("run", "run/branches/1"))
    again = tela.run(first.folder / "scenario.yaml")
    assert first.series["drug_total_ng"][5] > 3e-4 > first.series["drug_total_ng"][4]
    assert len({run.summary["state_hash"] for run in (first, branch, again)}) == 1

    recorded = viewer("view", again.folder)
    recorded.do("seek", time_s=3 * 3600)
    recorded.wait_for(step=6)
    _, headers, _ = recorded.request("api/frame", {"width": 64, "height": 48})
    assert "drug" in json.loads(headers["Tela-Frame"])["ranges"]


# ---- Studies ----


def study_of(tela, **keys):
    path = tela.scratch / "study.yaml"
    path.write_text(json.dumps({"scenario": tela.scenario(TEXT).name, **keys}))
    return path


def test_a_sweep_varies_what_is_added_and_gives_each_failure_one_line(tela):
    misspelt = [{"key": "cells.macrophages.speed", "times": "1 - hill(drugg, potency, 1)"}]
    study = study_of(
        tela,
        set={"signals.drug.half_life": "never", "kinds.second.arises": "0.1 /h"},
        vary={"events.0.add.amount": ["1 pg", "2 pg"], "rules": [[], misspelt, FADING]},
        measure={"most": {"column": "drug_total_ng", "take": "max"}},
    )
    assert tela("sweep", study, "--out=sweep", "--threads=1").returncode == 0
    rows = rows_of(tela.scratch / "sweep" / "runs.csv")
    assert [row["status"] for row in rows] == ["ok", "failed", "failed"] * 2
    assert float(rows[3]["most"]) == pytest.approx(2 * float(rows[0]["most"]), rel=1e-5)
    assert rows[1]["error"].endswith('unknown name "drugg"; did you mean "drug"?')
    assert "drug, total ng" in texts(page_of(tela.scratch / "sweep"), ".//figcaption")

    done = tela("sweep", study_of(tela, arms={"a": {}, "b": {"rules": misspelt}}), "--out=other")
    assert done.returncode == 2 and underlined(done.stderr) == "drugg"


@pytest.mark.slow
def test_a_fit_recovers_a_constant_and_a_half_life(tela):
    truth = tela.run(TEXT, "constants.dose=0.37 pg", "signals.drug.half_life=2.5 h")
    study = study_of(
        tela,
        vary={
            "constants.dose": {"from": "0.05 pg", "to": "2 pg", "scale": "log"},
            "signals.drug.half_life": {"from": "1 h", "to": "10 h", "scale": "log"},
        },
        data=[{"file": str(truth.folder / "series.csv"), "compare": "near_drug_ng_ml"}],
        evaluations=90,
    )
    done = tela("fit", study, "--out=fit", "--threads=1")
    assert done.returncode == 0, done.stderr
    best = min(
        rows_of(tela.scratch / "fit" / "evaluations.csv"), key=lambda row: float(row["loss"])
    )
    found = [float(best[key].split()[0]) for key in ("constants.dose", "signals.drug.half_life")]
    assert found == pytest.approx([0.37, 2.5], rel=0.02)


# ---- Python ----


def test_python_sets_constants_and_gives_doses(library, device, tmp_path):
    place = {"centre": ["0.1 mm", "0.3 mm"], "radius": "0.1 mm"}
    with package.Simulation(SHEET, device=device, threads=1) as simulation:
        simulation.run(until="2 h")
        with pytest.raises(package.BadInputError) as refusal:
            simulation.set({"constants.potency": "3 h"})
        assert underlined(str(refusal.value)) == "potency"
        simulation.set({"constants.potency": "2 ng/mL"})
        simulation.add("drug", "0.3 pg", sphere=place)
        simulation.add("drug", "2 * dose")
        simulation.run()
        levels = simulation.field("drug")
        patch_ml = (simulation.lattice.spacing_mm / 10) ** 3
        total = simulation.series["drug_total_ng"][-1]
        assert levels.sum() * patch_ml == pytest.approx(total, rel=1e-3)
        run = package.run(simulation.scenario, out=tmp_path / "run", device=device, threads=1)
        assert run.state_hash == simulation.state_hash
    assert np.allclose(package.load(tmp_path / "run").snapshots[-1].field("drug"), levels)
    with pytest.raises(package.DivergedError, match="cannot be negative"):
        package.run(SHEET, {"rules": FADING}, device=device, threads=1)


# ---- Plans ----


def workload_of(tela, *overrides):
    words = ["--json", "--threads=1", "--machines", tela.scratch / "machines.yaml"]
    words[-1].write_text(
        "machines: {here: {nodes: 1, cores: 1, memory: 100 GB,"
        " bandwidth: {per_core: 10 GB/s, per_extra_core: 1 GB/s, knee: 1}}}"
    )
    done = tela("plan", tela.scenario(TEXT), *words, *(f"--set={each}" for each in overrides))
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["workload"]


def test_a_run_that_a_formula_would_stop_is_still_planned(tela):
    assert workload_of(tela, f"rules={json.dumps(FADING)}")["points"] > 0


@pytest.mark.slow
def test_a_sheet_foretells_a_block_with_doses(tela):
    block = [
        "tissue.size=[0.9 mm, 3 mm, 2.4 mm]",
        "wound.size=[0.4 mm, 1 mm, 0.6 mm]",
        "probes={}",
        "duration=10 h",
        "output.fields=never",
        "kinds.second.density=500 /mm^3",
        "events.0.add.sphere={centre: [0.3 mm, 2.6 mm, 2 mm], radius: 0.2 mm}",
        "events.1={at: 4 h, add: {signal: drug, amount: 0.1 ng}}",
    ]
    planned = workload_of(tela, *block)
    run = tela.run(TEXT, *block, flags=("--record=history.csv",))
    points = float(rows_of(tela.scratch / "history.csv")[-1]["points"])
    assert planned["points_low"] < points < planned["points_high"] < 3 * planned["points_low"]
    assert planned["points"] == pytest.approx(points, rel=0.2)
    assert planned["peak_bytes"] == pytest.approx(run.summary["peak_bytes"], rel=0.1)
