"""The files that SIMCoV's scripts read, against Tela's own series and snapshots."""

import locale
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import Run, Tela
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOLegacy import vtkStructuredPointsReader

# Every state of a cell, and many T cells, within two hours.
BUSY = """model: lung
duration: 100 min
tissue: {size: [240 um, 160 um], lung_size: [1 mm, 1 mm, 1 mm]}
infection: {foci: 2}
epithelium: {incubation: 10 min, expressing: 30 min, apoptosis: 15 min}
virus: {infectivity: 0.02, production: 20}
chemokine: {decay: 0.3, floor: 1e-4}
t_cells: {delay: 50 min, generation: 3000}
output: {series: 7 min, region: all, stride: 1}
"""
NAMES = {"epicell": "epicell", "virus": "virus", "chemokine": "chemokine"}
NAMES["tcelltissue"] = "t-cell-tissue"


def test_stats_follow_the_series(tela: Tela) -> None:
    run = tela.run(BUSY)
    header, *rows = (run.folder / "simcov.stats").read_text().splitlines()
    assert header == "# time\tincb\texpr\tapop\tdead\ttvas\tttis\tchem\tvirs\tchempts\t%infct"
    assert len(rows) == len(run.series["time_min"]) - 1
    states = ["incubating", "expressing", "apoptotic", "dead"]
    for index, row in enumerate(rows, 1):
        at = {name: values[index] for name, values in run.series.items()}
        counts = [
            at["time_min"] - 1,
            *(at[name] for name in [*states, "t_cells_blood", "t_cells_tissue"]),
        ]
        sums = [at["chemokine"] / (48 * 32), at["virions"], at["affected_voxels"]]
        share = 100 * sum(at[name] for name in states) / (48 * 32)
        assert row.split("\t") == [
            *(f"{count:.0f}" for count in counts),
            *(f"{total:.2e}" for total in sums),
            f"{share:.2f}",
        ]
    assert not {"simcov.config", "simcov.log", "samples"} & {p.name for p in run.folder.iterdir()}


def read_sample(path: Path, name: str, edge: int) -> NDArray[np.uint8]:
    reader = vtkStructuredPointsReader()
    reader.SetFileName(str(path))
    before = locale.setlocale(locale.LC_ALL)
    reader.Update()
    locale.setlocale(locale.LC_ALL, before)  # this reader leaves the process in the C locale
    image = reader.GetOutput()
    assert image.GetSpacing() == (5 * edge,) * 3
    shape = [points - 1 for points in reversed(image.GetDimensions())]
    values: NDArray[np.uint8] = vtk_to_numpy(image.GetCellData().GetArray(name)).reshape(shape)
    assert path.read_bytes().endswith(b"\nLOOKUP_TABLE default\n" + values.tobytes())
    return values


def expected_samples(run: Run, edge: int, floor: float) -> dict[str, NDArray[np.float64]]:
    with h5py.File(run.folder / run.summary["snapshots"][-1]["file"]) as file:
        nx, ny, nz = file.attrs["size"]
        fields = {name: data[:nz, :ny, :nx] for name, data in file["VTKHDF/PointData"].items()}
    depth = edge if nz > 1 else 1

    def mean(values: NDArray[np.generic]) -> NDArray[np.float64]:
        blocks = values.reshape(nz // depth, depth, ny // edge, edge, nx // edge, edge)
        return np.asarray(blocks.astype(np.float64).mean(axis=(1, 3, 5)))

    shares = np.array([mean(fields["cell_state"] == state) for state in range(1, 6)])
    virions, chemokine, t_cells = (mean(fields[f]) for f in ("virions", "chemokine", "t_cells"))
    with np.errstate(divide="ignore"):
        virus = np.maximum(1, np.floor(255 * (np.log(virions) / np.log(125000))))
        signal = np.maximum(1, np.floor(255 * (np.log(chemokine / floor) / np.log(1 / floor))))
    return {
        "epicell": np.where(shares.any(axis=0), shares.argmax(axis=0) + 1, 0),
        "virus": np.where(virions > 0, virus, 0),
        "chemokine": np.where((chemokine > 0) & (t_cells == 0), signal, 0),
        "tcelltissue": np.sum([t_cells > share for share in (0, 1 / 8, 1 / 4, 1 / 2)], axis=0),
    }


@pytest.mark.parametrize("edge", [1, 4])
@pytest.mark.parametrize(
    "world",
    [
        ["events=[{at: 80 min, set: {chemokine.floor: 1e-4}}]", "chemokine.floor=1e-3"],
        ["dim=24,16,12", "t_cells.generation=100"],
        ["dim=1000,600,1", "infection.foci=40"],  # more than one strip
        ["dim=200,160,1", "airways.generations=2"],
    ],
    ids=["sheet", "block", "wide", "air"],
)
def test_vtk_reads_the_samples(tela: Tela, device: str, world: list[str], edge: int) -> None:
    run = tela.run(BUSY, *world, "sample-period=40", f"sample-resolution={edge}", device=device)
    folder = run.folder / "samples"
    assert {path.name for path in folder.iterdir()} == {
        f"sample_{kind}_{step}.vtk" for kind in NAMES for step in (0, 40, 80, 99)
    }
    for kind, expected in expected_samples(run, edge, 1e-4).items():
        found = read_sample(folder / f"sample_{kind}_99.vtk", NAMES[kind], edge)
        assert found.any() and np.array_equal(found, expected), kind


def test_a_sample_shows_the_state_after_its_step(tela: Tela) -> None:
    run = tela.run(BUSY, "sample-period=40")
    shorter = tela.run(BUSY, "sample-period=1000", "timesteps=81")
    for kind in NAMES:
        name = f"samples/sample_{kind}_80.vtk"
        assert (run.folder / name).read_bytes() == (shorter.folder / name).read_bytes()
    assert tela.run(BUSY).summary["state_hash"] == run.summary["state_hash"]


def test_force_clears_these_files_and_no_others(tela: Tela) -> None:
    (tela.scratch / "a.config").write_text("dim = 8 8 1\ntimesteps = 3\nsample-period = 1\n")
    folder = tela.run(tela.scratch / "a.config").folder
    (folder / "samples" / "mine.vtk").touch()
    wound = [tela.scenario("wound/biopsy"), "--set=duration=0", "--device=cpu"]
    assert tela("run", *wound, "--out", folder, "--force").returncode == 0
    assert not list(folder.glob("simcov*"))
    assert [path.name for path in (folder / "samples").iterdir()] == ["mine.vtk"]


def test_simcovs_own_results_and_config_are_not_lost(tela: Tela) -> None:
    text = "dim = 8 8 1\ntimesteps = 3\noutput = .\n"
    (tela.scratch / "simcov.config").write_text(text)
    assert "already holds simcov.config" in tela.refusal("run", "simcov.config", "--device=cpu")
    for _ in range(2):
        assert tela("run", "simcov.config", "--device=cpu", "--force").returncode == 0
    assert [path.read_text() for path in tela.scratch.glob("simcov.original*")] == [text]
