"""What a run writes, and what it refuses to write over."""

import json
import re
import resource

import pytest
from conftest import ROOT, Run, Tela
from folders import files_in

TOY = "model: toy"


def test_a_run_fills_the_default_folder(toy: Tela) -> None:
    (toy.scratch / "first.try.yaml").write_text(TOY)
    done = toy("run", "first.try.yaml")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Report: runs/first.try/report.html" in done.stdout
    assert files_in(toy.scratch / "runs" / "first.try").keys() == {
        "scenario.yaml",
        "series.csv",
        "summary.json",
        "report.html",
        "fields/step_000010.hdf",
        "fields/snapshots.hdf.series",
    }


def test_the_summary_describes_the_run(toy: Tela) -> None:
    run = toy.run(TOY, "rate=48 /d", seed=7, flags=("--simd=baseline", "--quiet"))
    expected = {
        "model": "toy",
        "status": "done",
        "error": None,
        "seed": 7,
        "device": "cpu",
        "simd": "baseline",
        "threads": 1,
        "ranks": 1,
        "steps": 10,
        "resumed_at_step": 0,
        "checkpoint_s": None,
        "results": {"level": 20},
        "derived": {"points": 960},
    }
    assert {key: run.summary[key] for key in expected} == expected
    assert re.fullmatch("[0-9a-f]{16}", run.summary["state_hash"])
    assert run.summary["peak_bytes"] > 0
    assert run.stdout == run.stderr == ""

    manual = (ROOT / "docs" / "run-folder.md").read_text()
    assert [
        key for key in {**run.summary, **run.summary["balance"]} if f"`{key}`" not in manual
    ] == []


def test_files_say_which_format_they_are_in(toy: Tela) -> None:
    run = toy.run(TOY)
    files = files_in(run.folder)
    mark = f"Written by Tela {run.summary['version']} in format 1.".encode()
    assert files["scenario.yaml"].startswith(b"# " + mark)
    assert mark in files["report.html"]
    assert run.summary["format_version"] == 1
    assert json.loads(files["fields/snapshots.hdf.series"])["format_version"] == 1


def test_stepping_time_leaves_out_snapshots(toy: Tela) -> None:
    # The toy sleeps in each read, which is a floor on the time that is neither set-up nor steps.
    summary = toy.run(TOY, "read_delay=10 ms", "output.fields=5 h").summary
    slept_s = 0.01 * 3 * 3
    assert summary["setup_s"] > 0 and summary["step_s"] > 0
    assert summary["setup_s"] + summary["step_s"] + slept_s <= summary["wall_s"]


def test_the_series_has_the_start_each_interval_and_the_end(toy: Tela) -> None:
    run = toy.run(TOY, "output.series=240 min")
    assert list(run.series) == ["time_h", "level_pg_ml"]
    assert list(run.series["time_h"]) == [0, 4, 8, 10]


def test_a_run_of_no_steps_is_complete(toy: Tela) -> None:
    run = toy.run(TOY, "duration=0 h")
    assert (run.summary["status"], run.summary["steps"]) == ("done", 0)
    assert (run.folder / "fields" / "step_000000.hdf").is_file()


def test_overrides_apply_in_order_and_are_recorded(toy: Tela) -> None:
    run = toy.run(TOY, "rate=5 /h", "rate=3 /h", "events=[{at: 8 h, set: {rate: 0 /h}}]")
    assert run.summary["results"] == {"level": 24}
    again = toy.run(run.folder / "scenario.yaml")
    for name in ("scenario.yaml", "series.csv", "fields/step_000010.hdf"):
        assert (again.folder / name).read_bytes() == (run.folder / name).read_bytes()


@pytest.mark.parametrize(
    ("override", "warning"),
    [
        ("duration=90 min", "duration: 1.5 h is not a whole number of steps of 1 h; using 2 h"),
        ("output.series=10 min", "output.series: 10 min is not a whole number of steps"),
        ("output.fields=2.2 h", "using 2 h"),
        ("events=[{at: 9.5 h, set: {rate: 0 /h}}]", "the event at 9.5 h will not happen"),
    ],
)
def test_what_cannot_be_done_as_asked_gets_a_warning(
    toy: Tela, override: str, warning: str
) -> None:
    stderr = toy.run(TOY, override, flags=("--quiet",)).stderr
    assert stderr.startswith("tela: warning: ") and stderr.count("\n") == 1
    assert warning in stderr


@pytest.mark.parametrize(
    ("override", "status", "message"),
    [
        ("model=tyo", 2, 'did you mean "toy"?'),
        ("duration=1e12 d", 2, "a run takes at most 2147483647"),
        ("size=[1e6, 1e6, 1e6]", 1, "size: this world needs 1 EB of memory"),
        ("output.include=[levle]", 2, 'output.include: unknown field "levle"; did you mean'),
        ("output.region.sphere={centre: [1 m, 0 m, 0 m], radius: 1 mm}", 2, "outside the world"),
        ("output.region.sphere={centre: [0 m, 0 m], radius: 1 mm}", 2, "needs 3 coordinates"),
    ],
)
def test_a_refused_scenario_makes_no_folder(
    toy: Tela, override: str, status: int, message: str
) -> None:
    scenario = toy.scenario(TOY)
    for command in ("run", "check"):
        assert message in toy.refusal(command, scenario, "--set", override, status=status)


@pytest.mark.parametrize("folder", ["file", "file/out"])
def test_a_folder_that_cannot_be_made_is_refused(toy: Tela, folder: str) -> None:
    (toy.scratch / "file").touch()
    message = toy.refusal("run", toy.scenario(TOY), "--out", folder, status=1)
    assert f'"{folder}": Not a directory' in message


def test_results_are_replaced_only_by_force_and_a_good_scenario(toy: Tela) -> None:
    run = toy.run(TOY)
    before = files_in(run.folder)
    again = ("run", run.folder / "scenario.yaml", "--out", run.folder)
    assert "--force" in toy.refusal(*again)
    assert "has no unit" in toy.refusal(*again, "--force", "--set=rate=2")
    assert files_in(run.folder) == before

    assert toy(*again, "--force", "--set=rate=2 /h").returncode == 0
    assert Run.read(run.folder).summary["results"] == {"level": 20}
    assert files_in(run.folder).keys() == before.keys()


def test_force_removes_only_what_tela_wrote(toy: Tela) -> None:
    folder = toy.run(TOY, "output.fields=2 h").folder
    own = ["notes.txt", "series.csv.bak", "fields/mine.hdf", "fields/step_000002.hdf.png"]
    for name in own:
        (folder / name).write_text("mine")
    (folder / "fields" / "step_000012.hdf.partial").touch()
    done = toy("run", toy.scenario(TOY), "--out", folder, "--force", "--set=output.fields=never")
    assert done.returncode == 0
    files = files_in(folder)
    assert [files.pop(name) for name in own] == [b"mine"] * len(own)
    assert files.keys() == {"scenario.yaml", "series.csv", "summary.json", "report.html"}


def test_a_users_own_scenario_yaml_is_kept(toy: Tela) -> None:
    text = "model: toy  # my notes\n"
    (toy.scratch / "scenario.yaml").write_text(text)
    assert "already holds scenario.yaml" in toy.refusal("run", "scenario.yaml", "--out=.")
    done = toy("run", "scenario.yaml", "--out=.", "--force")
    assert done.returncode == 0
    assert "yours is now ./scenario.original.yaml" in done.stderr
    assert (toy.scratch / "scenario.original.yaml").read_text() == text


def test_a_failed_run_keeps_its_series_and_says_why(toy: Tela) -> None:
    done = toy("run", toy.scenario(TOY), "--out=out", "--set=fail_at=4")
    assert (done.returncode, done.stderr) == (1, "tela: the toy broke\n")
    run = Run.read(toy.scratch / "out")
    assert list(run.series["time_h"]) == [0, 1, 2, 3]
    outcome = [run.summary[key] for key in ("status", "error", "steps", "state_hash")]
    assert outcome == ["failed", "the toy broke", 3, None]


@pytest.mark.parametrize(
    ("limit", "override", "name"),
    [
        (2_000, "duration=1000 d", "series.csv"),
        (2_000, "output.fields=never", "report.html"),
        (200_000, "size=[90, 90, 90]", "fields/step_000048.hdf"),
    ],
)
def test_a_full_disk_leaves_no_broken_file(toy: Tela, limit: int, override: str, name: str) -> None:
    done = toy(
        *("run", toy.scenario("{model: toy, duration: 2 d}"), "--out=out", "--set", override),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert (done.returncode, done.stderr) == (
        1,
        f'tela: cannot write "out/{name}": File too large\n',
    )
    run = Run.read(toy.scratch / "out")
    assert run.summary["status"] == "failed"
    assert files_in(run.folder).keys() == {"scenario.yaml", "series.csv", "summary.json"}
