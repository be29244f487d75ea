"""A heart gives the same bits on any threads, vectors, ranks and kernel, and when resumed.

A GPU has its own exp and division, so a run is compared only with others on its device.
"""

import itertools
import shutil

import numpy as np
import pytest
from hearts import CELLS, SHAPES, assert_same_run, last_fields, write_slab

pytestmark = pytest.mark.slow

every_shape = pytest.mark.parametrize("scenario", SHAPES.values(), ids=SHAPES)

EVALUATED = "runs by the evaluator"

STRAND = """
model: heart
duration: 4 ms
tissue: {shape: box, size: [7 mm]}
stimuli: [{duration: 2 ms, box: {from: [0 mm], to: [1.5 mm]}}]
probes: {near: [1 mm]}
solver: {method: rush_larsen, dt: 0.01 ms, precision: single}
output: {fields: never}
"""


@pytest.fixture(autouse=True)
def slab(tela):
    write_slab(tela.scratch)


@every_shape
def test_threads_and_vectors_agree(tela, scenario):
    plain = tela.run(scenario, flags=("--simd=baseline",))
    assert max(values.max() for name, values in plain.series.items() if name[0] == "v") > 0
    assert_same_run(tela.run(scenario, threads=3), plain)
    if tela("check", tela.scenario(scenario), "--simd=avx2").returncode == 0:
        assert_same_run(tela.run(scenario, threads=2, flags=("--simd=avx2",)), plain)


def test_threads_share_a_sheet_that_is_large_enough_for_all(tela, openmp):
    large = "tissue.size=[13.1 mm, 9.7 mm]", "duration=5ms"
    assert_same_run(*(tela.run(SHAPES["sheet"], *large, threads=count) for count in (1, 5)))


@pytest.mark.sanitized
@every_shape
def test_a_checkpoint_changes_nothing(tela, device, scenario):
    """At time zero, at an event, within a stimulus, and after all of them."""
    folder = tela.run(scenario, "duration=0ms", "output.checkpoint=1s", device=device).folder
    for time in (2, 4.52, 8.1, 12):
        run = tela.resume(folder, f"duration={time}ms", device=device)
    assert run.summary["resumed_at_step"] > 0
    assert_same_run(run, tela.run(scenario, device=device))


@every_shape
def test_output_changes_nothing(tela, device, scenario):
    asked = "{series: 0.06 ms, fields: 3.1 ms, checkpoint: 4.3 ms, include: [apd90, V]}"
    often, seldom = (
        tela.run(scenario, f"output={asked}", device=device),
        tela.run(scenario, device=device),
    )
    assert often.summary["state_hash"] == seldom.summary["state_hash"]
    for name, values in seldom.series.items():
        assert often.series[name][::25].tolist() == values[::3].tolist(), name


@every_shape
def test_ranks_agree(tela, mpi, device, scenario):
    part = tela.run(scenario, "duration=4.52ms", "output.checkpoint=1s", device=device, ranks=3)
    tela.resume(part.folder, "duration=11ms", device=device, ranks=2)
    whole = tela.resume(part.folder, "duration=12ms", device=device, ranks=7)
    assert_same_run(whole, tela.run(scenario, device=device))


def test_ranks_agree_on_the_fields(tela, mpi, device):
    asked = "output={fields: end, include: [apd90, Ca_i]}", "duration=5ms"
    runs = [tela.run(SHAPES["slab"], *asked, device=device, ranks=ranks) for ranks in (None, 3)]
    alone, shared = map(last_fields, runs)
    np.testing.assert_equal(shared, alone)


WIDE = """
model: heart
duration: 7 ms
tissue: {shape: box, size: [60.3 mm, 50 mm], spacing: 0.1 mm}
stimuli: [{duration: 2 ms, sphere: {centre: [30 mm, 20 mm], radius: 6 mm}}]
probes: {reached: [30 mm, 26.5 mm]}
solver: {method: rush_larsen, dt: 0.02 ms, precision: single}
output: {fields: end, include: [v, activation, apd90]}
"""
RELAYS = {
    "plain": (),
    "hole": ("regions=[{sphere: {centre: [37 mm, 20 mm], radius: 3 mm}, empty: true}]",),
    "fibres": ("tissue.fibre=[1, 2, 0]", "tissue.conductivity.along=0.4mm^2/ms"),
    "slab": (
        "tissue={shape: box, size: [12.1 mm, 8 mm, 14 mm], spacing: 0.2 mm}",
        "stimuli=[{duration: 2 ms, sphere: {centre: [6 mm, 4 mm, 7 mm], radius: 2 mm}}]",
        "probes={reached: [8.6 mm, 4 mm, 7 mm]}",
    ),
}


@pytest.mark.parametrize("changes", RELAYS.values(), ids=RELAYS)
def test_states_kept_on_a_gpus_chip_give_the_same_bits(tela, gpu, mpi, changes):
    """One rank keeps them there, and two do not. There are more cells than a card holds at once."""
    alone, shared = (tela.run(WIDE, *changes, device=gpu, ranks=ranks) for ranks in (None, 2))
    assert alone.series["v_reached_mV"].max() > 0
    assert_same_run(alone, shared)
    np.testing.assert_equal(last_fields(alone), last_fields(shared))


# ---- Kernels ----

BUILT_IN = {
    "epi": "{type: epi, scale: {g_Kr: 0.5}}",
    "mid": "{type: mid, parameters: {K_o: 4}}",
    "endo": "{type: endo, scale: {g_CaL: 0, g_Ks: 2}}",
    "node": "{model: zhang_san, position: 0.4, scale: {g_f_Na: 0.5}}",
    "atrium": "{model: hilgemann_noble, parameters: {g_Na: 40}}",
}


@pytest.mark.parametrize("cell", BUILT_IN.values(), ids=BUILT_IN)
def test_a_built_in_cell_needs_no_compiler(tela, monkeypatch, cell):
    monkeypatch.setenv("TELA_CC", "none")
    for method, precision in itertools.product(("rush_larsen", "implicit"), ("single", "double")):
        solver = f"solver.method={method}", f"solver.precision={precision}"
        assert EVALUATED not in tela.run(STRAND, f"cell={cell}", *solver, "duration=0.1ms").stderr


@pytest.mark.parametrize("name", ["fibre", "slab"])
def test_nor_does_an_event(tela, monkeypatch, name):
    monkeypatch.setenv("TELA_CC", "none")
    assert EVALUATED not in tela.run(SHAPES[name]).stderr


def write_own_cell(folder):
    """A state that nothing reads makes the file's step another, and leaves the voltage alone."""
    text = (CELLS / "hilgemann_noble.mmt").read_text()
    text = text.replace("[environment]", "extra.x = 0\n[extra]\ndot(x) = 1 - x\n[environment]")
    (folder / "own.mmt").write_text(text)
    return folder / "own.mmt"


@pytest.mark.parametrize(
    ("method", "precision"), [("rush_larsen", "single"), ("implicit", "double")]
)
def test_built_compiled_and_evaluated_steps_agree(tela, monkeypatch, method, precision):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    solver = f"solver.method={method}", f"solver.precision={precision}"
    own = f"cell.model={write_own_cell(tela.scratch)}"

    compiled = tela.run(STRAND, own, *solver)
    monkeypatch.setenv("TELA_CC", "none")
    monkeypatch.setenv("TELA_CACHE", str(tela.scratch / "empty"))
    evaluated = tela.run(STRAND, own, *solver)
    built = tela.run(STRAND, "cell.model=hilgemann_noble", *solver)
    assert [EVALUATED in run.stderr for run in (built, compiled, evaluated)] == [False, False, True]
    assert_same_run(compiled, evaluated)
    assert built.summary["results"]["probes"] == compiled.summary["results"]["probes"]
    assert built.series["v_near_mV"].tolist() == compiled.series["v_near_mV"].tolist()


@every_shape
def test_a_gpu_agrees_with_the_cpu(tela, gpu, scenario):
    on_cpu, on_gpu = (tela.run(scenario, device=device) for device in ("cpu", gpu))
    for column in on_cpu.series:
        if column.startswith("v_"):
            assert np.abs(on_gpu.series[column] - on_cpu.series[column]).max() < 0.05


@pytest.mark.parametrize("precision", ["single", "double"])
@pytest.mark.parametrize("method", ["rush_larsen", "implicit"])
def test_a_gpu_compiles_or_evaluates_a_file(tela, gpu, monkeypatch, method, precision):
    own = f"cell.model={write_own_cell(tela.scratch)}"
    solver = f"solver.method={method}", f"solver.precision={precision}"
    on_cpu = tela.run(STRAND, "cell.model=hilgemann_noble", *solver)
    compiled = tela.run(STRAND, own, *solver, device=gpu)
    monkeypatch.setenv("TELA_CC", "none")
    monkeypatch.setenv("TELA_CACHE", str(tela.scratch / "empty"))
    evaluated = tela.run(STRAND, own, *solver, device=gpu)
    assert [EVALUATED in run.stderr for run in (compiled, evaluated)] == [False, True]
    for run in (compiled, evaluated):
        assert np.abs(run.series["v_near_mV"] - on_cpu.series["v_near_mV"]).max() < 0.05
