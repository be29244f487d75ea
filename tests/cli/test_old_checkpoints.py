"""A checkpoint of each format that a release has written still goes on.

Each file in checkpoints/ is the last of a run of the scenario inside it, gzipped.
"""

import gzip
from pathlib import Path

import h5py
import pytest
from conftest import Tela
from folders import assert_same_results, checkpoint

COLUMNS = {
    "wound": ["platelets", "neutrophils", "macrophages", "fibroblasts"],
    "lung": ["healthy", "dead", "t_cells_blood", "t_cells_tissue"],
}


@pytest.mark.parametrize(
    ("model", "version", "step", "duration", "counts"),
    [
        ("wound", 1, 24, "1 d", [13, 83, 85, 781]),
        ("lung", 1, 180, "4 h", [293, 261, 352463430598, 389]),
    ],
)
def test_it_goes_on_to_a_known_result(
    tela: Tela, model: str, version: int, step: int, duration: str, counts: list[int]
) -> None:
    stored = Path(__file__).parent / "checkpoints" / f"{model}-{version}.h5.gz"
    folder = tela.scratch / "old"
    path = checkpoint(folder, step)
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.decompress(stored.read_bytes()))
    with h5py.File(path) as file:
        assert file.attrs["format_version"] == version
        assert all(len(table) > 0 for table in file["state"].values())

    run = tela.resume(folder, f"duration={duration}")
    assert (run.summary["resumed_at_step"], run.stderr) == (step, "")
    assert [run.series[column][-1] for column in COLUMNS[model]] == counts
    assert_same_results(folder, tela.run(folder / "scenario.yaml").folder)
