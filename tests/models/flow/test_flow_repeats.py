"""A flow run gives the same bits on any threads, vectors, device and ranks, and when resumed."""

import numpy as np
import pytest

# A stenosis with a step in it, hurried so that a few periods take a few hundred steps.
PULSING = """
model: flow
duration: 0.25 s
convergence: 0
geometry:
  tube: {profile: [[0 mm, 2 mm], [2 mm, 2 mm], [4 mm, 1.3 mm], [4 mm, 1.8 mm], [7 mm, 1.8 mm]]}
lattice: {spacing: 0.21 mm, time_step: 0.5 ms}
inlets: {inlet: {flow: 0.05 mL/s, amplitude: 0.06 mL/s, period: 0.11 s, profile: womersley}}
outlets:
  outlet: {windkessel: {proximal: 8 mmHg*s/mL, distal: 80 mmHg*s/mL, compliance: 0.002 mL/mmHg}}
probes: {throat: [0.1 mm, 0 mm, 3.6 mm]}
patches: {neck: {at: [1 mm, 0 mm, 4 mm], radius: 2 mm}}
events: [{at: 0.13 s, set: {outlets.outlet.windkessel.proximal: 9 mmHg*s/mL}}]
output: {fields: never, series: 10 ms}
"""

CASES = {
    "regularised": (),
    "halves": ("lattice.storage=fp16",),
    "bgk in halves": ("lattice.collision=bgk", "lattice.storage=fp16"),
    "thinning": (
        "lattice.collision=trt",
        "blood.rheology=carreau_yasuda",
        "lattice.smagorinsky=0.1",
    ),
    "steady": ("inlets.inlet.amplitude=0mL/s", "lattice.walls=staircase"),
}
every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def assert_same_run(one, other):
    assert one.summary["state_hash"] == other.summary["state_hash"]
    timeless = [{**run.summary["results"], "mflups": None} for run in (one, other)]
    assert timeless[0] == timeless[1]
    assert one.series.keys() == other.series.keys()
    for name, values in one.series.items():
        assert np.array_equal(values, other.series[name]), name


@pytest.mark.slow
@every_case
def test_threads_vectors_and_devices_agree(tela, device, case):
    plain = tela.run(PULSING, *case, flags=("--simd=baseline",))
    assert plain.summary["results"]["patches"]["neck"]["tawss_Pa"] > 0.01
    assert_same_run(tela.run(PULSING, *case, device=device, threads=3), plain)


@pytest.mark.slow
@every_case
def test_a_checkpoint_changes_nothing(tela, device, case):
    whole = tela.run(PULSING, *case, device=device)
    part = tela.run(PULSING, *case, "duration=0.1735s", "output.checkpoint=1s", device=device)
    assert part.summary["state_hash"] != whole.summary["state_hash"]
    assert_same_run(tela.resume(part.folder, "duration=0.25s", device=device), whole)


def test_output_changes_nothing(tela, device):
    short = "duration=0.06s"
    often = tela.run(PULSING, short, "output.series=1.5ms", device=device)
    assert often.summary["state_hash"] == tela.run(PULSING, short).summary["state_hash"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "ranks"), [("regularised", 7), ("bgk in halves", 3), ("steady", 2)]
)
def test_ranks_agree(tela, mpi, device, case, ranks):
    alone = tela.run(PULSING, *CASES[case])
    part = tela.run(
        PULSING,
        *CASES[case],
        "duration=0.1205s",
        "output.checkpoint=1s",
        device=device,
        ranks=ranks,
    )
    assert_same_run(tela.resume(part.folder, "duration=0.25s", device=device, ranks=4), alone)


@pytest.mark.slow
def test_ranks_agree_in_an_artery(tela, mpi, device, shared):
    path = shared / "scenarios" / "flow" / "cerebral.yaml"
    short = "duration=6ms", "output.fields=never", "lattice.spacing=0.15mm"
    assert_same_run(tela.run(path, *short, device=device, ranks=5), tela.run(path, *short))
