"""A vessel's snapshots, read back by VTK, and its report."""

import json
import re
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from conftest import Tela
from vessels import TINY, check, refusal, write_duct
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkFeatureEdges
from vtkmodules.vtkFiltersFlowPaths import vtkStreamTracer
from vtkmodules.vtkFiltersGeometry import vtkGeometryFilter
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOHDF import vtkHDFReader

pytestmark = [pytest.mark.slow, pytest.mark.sanitized]

# 16 nodes across, and far from the origin. Exact: 0.06366 m/s on the axis, 0.4456 Pa on the wall.
PIPE = """model: flow
geometry: {tube: {profile: [[20 mm, 1 mm], [26 mm, 1 mm]]}}
lattice: {spacing: 0.125 mm}
inlets: {inlet: {flow: 0.1 mL/s}}
outlets: {outlet: {pressure: 80 mmHg}}
probes: {middle: [0 mm, 0 mm, 23 mm]}
"""
BEATING = (
    "inlets.inlet.amplitude=0.2 mL/s",
    "inlets.inlet.period=0.1 s",
    "duration=0.2 s",
    "convergence=0",
    "output.fields=0.1 s",
)


def read(path):
    reader = vtkHDFReader()
    reader.SetFileName(str(path))
    reader.Update()
    assert reader.GetOutput().IsA("vtkUnstructuredGrid")
    return reader.GetOutput()


def last(run, key="file"):
    return read(run.folder / run.summary["snapshots"][-1][key])


def points_of(grid):
    return vtk_to_numpy(grid.GetPoints().GetData())


def arrays_of(grid):
    data = grid.GetPointData()
    arrays = map(data.GetArray, range(data.GetNumberOfArrays()))
    return {array.GetName(): vtk_to_numpy(array) for array in arrays}


def through(kind, data):
    stage = kind()
    stage.SetInputData(data)
    stage.Update()
    return stage.GetOutput()


def sizes_of(grid, measure):
    return vtk_to_numpy(through(vtkCellSizeFilter, grid).GetCellData().GetArray(measure))


def files_of(run):
    return {file.name: file.read_bytes() for file in (run.folder / "fields").iterdir()}


@pytest.fixture(scope="module")
def pipe(program, tmp_path_factory):
    return Tela(program, tmp_path_factory.mktemp("pipe")).run(PIPE)


def test_the_nodes_are_the_blood_in_its_own_coordinates_and_units(pipe):
    grid = last(pipe)
    points, arrays = points_of(grid), arrays_of(grid)
    assert len(np.unique(points, axis=0)) == len(points) == pipe.summary["results"]["fluid_nodes"]
    assert (points[:, 2].min(), points[:, 2].max()) == (20.0625, 25.9375)
    square = points[:, 0] ** 2 + points[:, 1] ** 2
    assert square.max() < 1
    assert arrays.keys() == {"velocity", "pressure", "viscosity"}
    assert arrays["velocity"][:, 2] == pytest.approx(0.06366 * (1 - square), abs=0.03 * 0.06366)
    assert arrays["viscosity"] == pytest.approx(3.5e-3, rel=1e-4)
    middle = arrays["pressure"][abs(points[:, 2] - 23) < 0.1].mean(dtype=np.float64) / 133.322
    assert middle == pytest.approx(
        pipe.summary["results"]["probes"]["middle"]["pressure_mmHg"], 1e-5
    )
    assert sizes_of(grid, "Volume") == pytest.approx(0.125**3)


def test_vtk_traces_a_streamline_from_end_to_end(pipe):
    tracer = vtkStreamTracer()
    grid = last(pipe)
    grid.GetPointData().SetActiveVectors("velocity")
    tracer.SetInputData(grid)
    tracer.SetStartPosition(0.4, 0.1, 20.2)
    tracer.SetMaximumPropagation(100)
    tracer.Update()
    assert points_of(tracer.GetOutput())[-1] == pytest.approx([0.4, 0.1, 25.9], abs=0.1)


def test_the_wall_is_whole_and_has_poiseuilles_shear(pipe):
    grid = last(pipe, "wall")
    points, arrays = points_of(grid), arrays_of(grid)
    assert sizes_of(grid, "Area").sum() == pytest.approx(2 * np.pi * 6, rel=1e-3)
    assert sizes_of(grid, "Area").min() > 0
    edges = vtkFeatureEdges()
    edges.SetInputData(through(vtkGeometryFilter, grid))
    edges.FeatureEdgesOff()
    edges.Update()
    assert set(points_of(edges.GetOutput())[:, 2]) == {20, 26}
    assert np.diff(np.unique(points[:, 2])).max() <= 2.5 * 0.125

    assert arrays.keys() == {"wss", "wss_vector", "tawss", "osi", "rrt"}
    middle = abs(points[:, 2] - 23) < 1.5
    assert arrays["wss"][middle].mean() == pytest.approx(0.4456, rel=0.04)
    assert arrays["wss_vector"][middle, 2] == pytest.approx(arrays["wss"][middle], rel=1e-3)
    assert arrays["rrt"] == pytest.approx(1 / arrays["tawss"], rel=1e-5)


def test_a_surface_keeps_its_vertices_and_those_far_from_any_sample_take_their_neighbours(tela):
    """Its flange is thinner than the spacing, so no node is in it."""
    rings = [(0, 1), (2, 1), (2.01, 2.5), (2.02, 1), (4, 1)]
    write_duct(tela.scratch / "duct.vtp", rings)
    scenario = TINY.replace("{tube: {radius: 1 mm, length: 6 mm}}", "{surface: duct.vtp}")
    grid = last(tela.run(scenario, "output.fields=end", "duration=0.05 s"), "wall")
    assert (grid.GetNumberOfPoints(), grid.GetNumberOfCells()) == (5 * 24, 4 * 48)
    wss, rim = arrays_of(grid)["wss"], np.hypot(*points_of(grid)[:, :2].T) > 2
    assert wss[~rim].min() <= wss[rim].min() and wss[rim].max() <= wss[~rim].max()
    assert wss.min() > 0


def test_a_heartbeat_gives_two_series_with_finite_values_from_the_start(tela):
    run = tela.run(TINY, *BEATING)
    for index, suffix in ("snapshots", r"\d\.hdf"), ("wall", r"\d\.wall\.hdf"):
        files = json.loads((run.folder / f"fields/{index}.hdf.series").read_text())["files"]
        assert [file["time"] for file in files] == pytest.approx([0, 0.1, 0.2])
        for file in files:
            assert re.search(suffix + "$", file["name"])
            arrays = arrays_of(read(run.folder / "fields" / file["name"]))
            assert all(np.isfinite(array).all() for array in arrays.values())
    wall = run.summary["results"]["patches"]["wall"]
    assert arrays["osi"].mean() == pytest.approx(wall["osi"], rel=0.05)
    assert arrays["tawss"].mean() == pytest.approx(wall["tawss_Pa"], rel=0.05)
    assert arrays["rrt"] == pytest.approx(1 / ((1 - 2 * arrays["osi"]) * arrays["tawss"]), 1e-4)


def test_a_region_and_a_stride_pick_from_the_same_values(tela, pipe):
    region = "output.region={box: {from: [-2 mm, 0 mm, 22 mm], to: [2 mm, 2 mm, 24 mm]}}"
    run = tela.run(PIPE, region, "output.stride=2", "output.include=[pressure, tawss]")
    for key, name in ("file", "pressure"), ("wall", "tawss"):
        part, whole = last(run, key), last(pipe, key)
        known = dict(zip(map(tuple, points_of(whole)), arrays_of(whole)[name], strict=True))
        assert arrays_of(part).keys() == {name}
        assert list(arrays_of(part)[name]) == [known[tuple(at)] for at in points_of(part)]
        assert part.GetBounds()[4:] == pytest.approx((22, 24), abs=2.5 * 0.125)
    assert sizes_of(last(run), "Volume") == pytest.approx(0.25**3)
    assert tela("render", run.folder, "--size=64x64", "--threads=1").returncode == 0


def test_the_nodes_of_one_plane_are_each_a_cell(tela):
    region = "output.region={box: {from: [-2 mm, -2 mm, 3 mm], to: [2 mm, 2 mm, 3.1 mm]}}"
    grid = last(tela.run(TINY, "duration=0.01 s", "output.fields=end", region))
    assert grid.GetNumberOfCells() == grid.GetNumberOfPoints() == 52


def test_the_wall_can_be_written_alone_and_force_clears_both_kinds(tela):
    run = tela.run(TINY, *BEATING)
    words = ["--set=duration=0.01s", "--set=output.fields=end", "--set=output.include=[wss]"]
    done = tela("run", tela.scenario(TINY), f"--out={run.folder}", "--force", *words)
    wall, index = sorted(files_of(run))
    assert (wall.endswith(".wall.hdf"), index) == (True, "wall.hdf.series")
    assert f"{wall} (the wall)" in done.stdout
    assert tela("render", run.folder, "--size=64x64", "--threads=1").returncode == 0


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("output.include=[tawws]", 'did you mean "tawss"?'),
        ("output.region={sphere: {centre: [0.95 mm, 0.95 mm, 3 mm], radius: 0.01 mm}}", "none of"),
        ("output.stride=1000", "passes over every node"),
    ],
)
def test_output_that_would_hold_nothing_is_refused(tela, override, words):
    assert words in refusal(tela, TINY, "output.fields=end", override)


def test_check_estimates_the_disk_before_compression(tela, pipe):
    sizes = []
    for path in (pipe.folder / "fields").glob("*.hdf"):
        with h5py.File(path) as file:
            file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))

    def estimate(fields):
        text = check(tela, PIPE, "output.series=1 s", f"output.fields={fields}").text
        size, unit = re.search(r"disk +about (\S+) (\w+)", text).groups()
        return float(size) * {"kB": 1e3, "MB": 1e6}[unit]

    # It counts a cell for each node, and at 16 nodes across a fifth of them have none.
    assert estimate("end") - estimate("never") == pytest.approx(sum(sizes), rel=0.2)


@pytest.mark.parametrize("branch", [False, True])
def test_a_resumed_run_has_the_files_of_an_unbroken_one(tela, branch):
    first = tela.run(TINY, *BEATING, "duration=0.15 s", "output.checkpoint=0.1 s")
    resumed = tela.resume(first.folder, "duration=0.2 s", branch=branch)
    assert files_of(resumed) == files_of(tela.run(TINY, *BEATING))


def test_ranks_write_the_same_files_and_draw_the_same_picture(tela, mpi):
    runs = [tela.run(TINY, *BEATING, "duration=0.02 s", ranks=ranks) for ranks in (None, 3)]
    assert files_of(runs[0]) == files_of(runs[1])
    pages = [ElementTree.parse(run.folder / "report.html") for run in runs]
    assert len({page.find(".//div[@class='still']/img").attrib["src"] for page in pages}) == 1


def test_a_snapshot_of_another_lattice_is_named_and_refused(tela):
    run, finer = (
        tela.run(TINY, "duration=0.01 s", "output.fields=end", f"geometry.tube.radius={radius} mm")
        for radius in (1, 0.9)
    )
    file = run.folder / run.summary["snapshots"][0]["file"]
    file.write_bytes((finer.folder / finer.summary["snapshots"][0]["file"]).read_bytes())
    done = tela("render", run.folder, "--threads=1")
    assert done.returncode == 2 and file.name in done.stderr


# ---- The report ----


def text_of(element):
    return "".join(element.itertext())


def test_the_report_has_the_results_in_tables_and_its_caveat(pipe):
    page = ElementTree.parse(pipe.folder / "report.html").getroot()
    text, results = text_of(page.find("body")), pipe.summary["results"]
    rows = {row[0].text: [cell.text for cell in row[1:]] for row in page.findall(".//tbody/tr")}
    assert rows.keys() == {"inlet", "outlet", "middle", "wall"}
    assert rows["outlet"][:5] == ["outlet", "0, 0, 26", "1", "0.1", "80"]
    assert float(rows["wall"][1]) == pytest.approx(results["patches"]["wall"]["tawss_Pa"], 0.005)
    assert float(rows["middle"][2]) == pytest.approx(results["probes"]["middle"]["ffr"], 0.005)
    cards = {card[0].text: text_of(card[1]) for card in page.find(".//dl[@class='headlines']")}
    assert cards["Mean wall shear stress"] == f"{rows['wall'][1]} Pa"
    assert cards["Converged"] == "yes" and "converged after" in text
    assert "walls are rigid" in text and "not for the care of a patient" in text
    assert not re.search(r"\b(nan|inf|null)\b", text)


def test_every_name_gets_a_curve_however_many_there_are(tela):
    names = [f"ring_{i}" for i in range(7)]
    patches = [f"patches.{name}={{at: [0 mm, 0 mm, 3 mm], radius: 2 mm}}" for name in names]
    page = ElementTree.parse(tela.run(TINY, "duration=0.01 s", *patches).folder / "report.html")
    figures = [one for one in page.iter("figure") if one.find(".//b").text == "Wall shear stress"]
    assert [text_of(key) for one in figures for key in one.iter("li")] == ["wall", *names]
