"""A run of a SIMCoV config goes on as one."""

import shutil
from pathlib import Path

import pytest
from conftest import Tela
from folders import assert_same_results

CONFIG = "dim = 60 50 1\ntimesteps = 25\ninfection-coords = 30,25,0,0\nsample-period = 10\n"


def options_in(folder: Path) -> list[str]:
    texts = [(folder / name).read_text() for name in ("simcov.config", "simcov.log")]
    return [text.replace(str(folder), "DIR") for text in texts]


@pytest.mark.parametrize("way", ["in place", "branch", "start over"])
def test_its_files_are_those_of_an_unbroken_run(tela: Tela, way: str) -> None:
    config = tela.scratch / "a.config"
    config.write_text(CONFIG)
    folder = tela.run(config, "output.checkpoint=1 h").folder
    if way == "start over":
        shutil.rmtree(folder / "checkpoints")
    resumed = tela.resume(folder, "timesteps=45", branch=way == "branch")
    assert resumed.summary["resumed_at_step"] == (0 if way == "start over" else 25)
    unbroken = tela.run(config, "timesteps=45")
    assert_same_results(resumed.folder, unbroken.folder)
    assert options_in(resumed.folder) == options_in(unbroken.folder)


@pytest.mark.slow
def test_it_may_list_more_foci_than_a_scenario_file_can(tela: Tela) -> None:
    config = tela.scratch / "a.config"
    foci = " ".join(f"{i % 400},{i // 400},0,0" for i in range(100_000))
    config.write_text(f"dim = 400 250 1\ntimesteps = 2\ninfection-coords = {foci}\n")
    folder = tela.run(config, "output.checkpoint=1 h").folder
    assert "too large" in tela.refusal("check", folder / "scenario.yaml")
    assert tela.resume(folder, "timesteps=4").summary["resumed_at_step"] == 2
    assert_same_results(folder, tela.run(config, "timesteps=4").folder)
