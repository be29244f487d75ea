"""Snapshots, read back by VTK and by h5py."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import Run, Tela
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOHDF import vtkHDFReader

TOY = "model: toy"
PATCH_MM = 0.1


def last_snapshot(run: Run) -> Path:
    return run.folder / run.summary["snapshots"][-1]["file"]


def read_with_vtk(path: Path) -> vtkImageData:
    reader = vtkHDFReader()
    assert reader.CanReadFile(str(path))
    reader.SetFileName(str(path))
    reader.Update()
    assert isinstance(reader.GetOutput(), vtkImageData)
    return reader.GetOutput()


def assert_holds(run: Run, *axes: range) -> None:
    """Both readers find exactly these points of the toy, and VTK puts them in the right place."""
    # A single layer is stored twice, on the two faces of its patches.
    x, y, z = (np.resize(axis, max(len(axis), 2)) for axis in axes)
    places = [np.add(axis, 0.5 if len(axis) > 1 else [0, 1]) * PATCH_MM for axis in axes]
    k, j, i = np.meshgrid(z, y, x, indexing="ij", sparse=True)
    shape = (len(z), len(y), len(x))
    expected = {
        "place": (i + 100 * j + 10000 * k).astype(np.float32),
        "level": np.full(shape, run.summary["steps"], np.float32),
        "band": np.broadcast_to((i // 4 % 3).astype(np.uint8), shape),
    }
    image = read_with_vtk(last_snapshot(run))
    assert image.GetDimensions() == shape[::-1]
    with h5py.File(last_snapshot(run)) as file:
        for name, values in expected.items():
            from_vtk = vtk_to_numpy(image.GetPointData().GetArray(name)).reshape(shape)
            for read in (from_vtk, file["VTKHDF/PointData"][name][()]):
                assert read.dtype == values.dtype
                assert np.array_equal(read, values)
        assert list(file.attrs["from"]) == [axis.start for axis in axes]
        assert list(file.attrs["size"]) == [len(axis) for axis in axes]
        assert file.attrs["stride"] == axes[0].step

    count = image.GetNumberOfPoints()
    for point in (0, 1, len(x), count // 2, count - 1):
        c, b, a = np.unravel_index(point, shape)
        assert image.GetPoint(point) == pytest.approx((places[0][a], places[1][b], places[2][c]))


def test_a_snapshot_is_cropped_to_where_something_has_happened(toy: Tela) -> None:
    run = toy.run(TOY, "duration=2 h")
    assert_holds(run, range(4, 9), range(3, 8), range(2, 7))
    assert "5 x 5 x 5 points, cropped to where something has happened" in run.stdout


@pytest.mark.parametrize(
    "size",
    [
        (12, 10),
        (12, 1, 8),
        (1, 10, 8),
        (12, 1, 1),
        (1, 10, 1),
        (1, 1, 1),
        (130, 100, 91),
        (1100, 1001),
    ],
    ids=str,
)
def test_any_shape_of_world_reads_back(toy: Tela, size: tuple[int, ...]) -> None:
    run = toy.run(TOY, f"size={list(size)}", "duration=1 h", "output.region=all")
    assert_holds(run, *map(range, (*size, 1)[:3]))
    assert "the whole world" in run.stdout


@pytest.mark.parametrize(
    ("region", "points"),
    [
        (
            "box: {from: [0.1 mm, 0.2 mm, 0.3 mm], to: [0.55 mm, 9 mm, 0.31 mm]}",
            [(1, 6), (2, 10), (3, 4)],
        ),
        ("sphere: {centre: [0.1 mm, 0.5 mm, 0.4 mm], radius: 0.2 mm}", [(0, 3), (3, 7), (2, 6)]),
    ],
)
def test_a_region_replaces_the_crop(toy: Tela, region: str, points: list[tuple[int, int]]) -> None:
    run = toy.run(TOY, f"output.region={{{region}}}")
    assert_holds(run, *(range(*span) for span in points))
    assert "cropped to output.region" in run.stdout


def test_a_stride_keeps_the_same_points_as_the_crop_grows(toy: Tela) -> None:
    run = toy.run(TOY, "duration=2 h", "output.stride=3")
    assert_holds(run, range(3, 9, 3), range(3, 8, 3), range(0, 7, 3))


@pytest.mark.parametrize(("depth", "stride"), [(256, 1), (257, 2)])
def test_by_default_a_snapshot_has_at_most_2_to_the_24_points(
    toy: Tela, depth: int, stride: int
) -> None:
    run = toy.run(TOY, f"size=[{depth}, 256, 256]", "duration=10 d", "output.include=[band]")
    assert run.summary["snapshots"][0]["stride"] == stride
    assert ("at stride 2" in run.stdout) == (stride == 2)
    image = read_with_vtk(last_snapshot(run))
    assert image.GetDimensions() == tuple(len(range(0, n, stride)) for n in (depth, 256, 256))
    assert image.GetPointData().GetNumberOfArrays() == 1


def test_a_uniform_field_takes_little_disk(toy: Tela) -> None:
    run = toy.run(TOY, "size=[100, 100, 100]", "output.region=all", "output.include=[level]")
    assert last_snapshot(run).stat().st_size < 4e6 / 100


def test_units_and_meanings_are_inside(toy: Tela) -> None:
    with h5py.File(last_snapshot(toy.run(TOY))) as file:
        assert list(file["VTKHDF"].attrs["Version"]) == [1, 0]
        assert file.attrs["format_version"] == 1
        assert (file.attrs["model"], file.attrs["length_unit"]) == (b"toy", b"mm")
        assert (file.attrs["step"], file.attrs["time_s"]) == (10, 36000)
        fields = file["VTKHDF/PointData"]
        assert dict(fields["level"].attrs) == {"unit": b"pg/mL", "help": b"the same everywhere"}
        assert fields["band"].attrs["codes"] == b"0: low; 1: middle; 2: high"


def test_the_index_lists_the_start_each_interval_and_the_end(toy: Tela) -> None:
    fields = toy.run(TOY, "output.fields=4 h").folder / "fields"
    index = json.loads((fields / "snapshots.hdf.series").read_text())
    assert (index["file-series-version"], index["time_unit"]) == ("1.0", "h")
    assert [entry["time"] for entry in index["files"]] == [0, 4, 8, 10]
    assert sorted(fields.glob("*.hdf")) == [fields / entry["name"] for entry in index["files"]]
    for entry in index["files"]:
        level = read_with_vtk(fields / entry["name"]).GetPointData().GetArray("level")
        assert level.GetRange() == (entry["time"], entry["time"])
