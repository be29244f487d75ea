"""The flow model against exact solutions, the FDA's measurements and its own circuits."""

import numpy as np
import pytest
from conftest import Tela

slow = pytest.mark.slow
long_on_the_cpu = pytest.mark.long_on_the_cpu

MMHG, DENSITY, VISCOSITY = 133.322, 1060, 3.5e-3

CYLINDER = """
model: flow
geometry: {tube: {radius: 2 mm, length: 40 mm}}
lattice: {spacing: 0.2 mm}
probes: {upstream: [0 mm, 0 mm, 10 mm], downstream: [0 mm, 0 mm, 30 mm]}
patches: {middle: {at: [0 mm, 0 mm, 20 mm], radius: 6 mm}}
output: {fields: never}
"""

WOMERSLEY = """
model: flow
geometry: {tube: {radius: 3 mm, length: 30 mm}}
lattice: {spacing: 0.25 mm}
inlets: {inlet: {flow: 1 mL/s, amplitude: 1.5 mL/s, period: 1 s, profile: womersley}}
outlets:
  outlet: {windkessel: {proximal: 8 mmHg*s/mL, distal: 80 mmHg*s/mL, compliance: 0.02 mL/mmHg}}
probes:
  upstream: [0 mm, 0 mm, 9 mm]
  centre: [0 mm, 0 mm, 15 mm]
  downstream: [0 mm, 0 mm, 21 mm]
patches: {middle: {at: [0 mm, 0 mm, 15 mm], radius: 5 mm}}
output: {fields: never}
"""


@pytest.fixture(scope="module")
def run(program, device, tmp_path_factory):
    tela = Tela(program, tmp_path_factory.mktemp("answers"))
    return lambda *arguments: tela.run(*arguments, device=device, threads=None)


@pytest.fixture(scope="module")
def run_shared(run, shared):
    def start(name, *overrides):
        path = shared / "scenarios" / "flow" / f"{name}.yaml"
        return run(path, "output.fields=never", *overrides).summary["results"]

    return start


def between_probes(results):
    probes = results["probes"]
    return probes["upstream"]["pressure_mmHg"] - probes["downstream"]["pressure_mmHg"]


# ---- Steady flow in a pipe ----


@slow
@pytest.mark.parametrize(
    "option",
    [
        "lattice.collision=regularised",
        "lattice.collision=bgk",
        "lattice.collision=trt",
        "lattice.storage=fp16",
    ],
)
def test_poiseuille(run, option):
    # Rounding keeps halves from ever settling to the usual 1e-4.
    loose = ["convergence=0", "duration=1s"] if "fp16" in option else []
    results = run(CYLINDER, "inlets.inlet.flow=1mL/s", option, *loose).summary["results"]
    speed = 1e-6 / (np.pi * 2e-3**2)
    stress = 4 * VISCOSITY * speed / 2e-3
    gradient = 2 * stress / 2e-3 / MMHG
    assert results["converged"] == (not loose)
    for probe in results["probes"].values():
        assert probe["velocity_m_s"][2] == pytest.approx(2 * speed, rel=0.015)
    assert between_probes(results) == pytest.approx(0.02 * gradient, rel=0.02)
    assert results["pressure_drop_mmHg"] == pytest.approx(0.04 * gradient, rel=0.03)
    assert results["patches"]["middle"]["tawss_Pa"] == pytest.approx(stress, rel=0.04)
    assert results["patches"]["wall"]["area_mm2"] == pytest.approx(2 * np.pi * 2 * 40, rel=0.02)
    assert results["mass_error"] == pytest.approx(0, abs=2e-3 if loose else 1e-4)


@slow
def test_a_pressure_drives_the_same_flow(run):
    driven = "inlets.inlet.pressure=22.28Pa", "lattice.peak_velocity=0.16m/s"
    results = run(CYLINDER, "lattice.spacing=0.25mm", *driven).summary["results"]
    assert results["openings"]["outlet"]["flow_mL_s"] == pytest.approx(1, rel=0.04)


def thinning_wall_stress(flow, radius):
    """Stress is linear in the radius, and the flow is pi times the integral of s r^2 dr."""
    rates = np.geomspace(1e-7, 1e4, 20000)
    viscosity = VISCOSITY + (0.16 - VISCOSITY) * (1 + (8.2 * rates) ** 0.64) ** (-0.7872 / 0.64)
    stresses, radii = viscosity * rates, (np.arange(2000) + 0.5) * radius / 2000
    walls = np.geomspace(1e-3, 10, 400)
    shears = [np.interp(wall * radii / radius, stresses, rates) for wall in walls]
    flows = [np.pi * radius * np.mean(shear * radii**2) for shear in shears]
    wall = np.interp(flow, flows, walls)
    return wall, radius * np.mean(np.interp(wall * radii / radius, stresses, rates))


@slow
@pytest.mark.parametrize("collision", ["regularised", "trt"])
def test_shear_thinning(run, collision):
    changes = "blood.rheology=carreau_yasuda", "inlets.inlet.flow=0.2mL/s"
    results = run(CYLINDER, *changes, f"lattice.collision={collision}").summary["results"]
    stress, axis = thinning_wall_stress(0.2e-6, 2e-3)
    assert stress > 1.5 * 4 * VISCOSITY * 0.2e-6 / (np.pi * 2e-3**3)
    assert results["probes"]["downstream"]["velocity_m_s"][2] == pytest.approx(axis, rel=0.02)
    assert between_probes(results) * MMHG == pytest.approx(0.02 * 2 * stress / 2e-3, rel=0.02)
    assert results["patches"]["middle"]["tawss_Pa"] == pytest.approx(stress, rel=0.04)


# ---- Pulsing flow ----


def bessel(order, z):
    angles = np.linspace(0, 2 * np.pi, 128, endpoint=False)
    return np.mean(np.cos(order * angles - z * np.sin(angles)))


def harmonic(series, values):
    """Its mean, and its complex amplitude against sin(2 pi t), over the last second."""
    last = series["time_s"] > series["time_s"][-1] - 1
    angles = 2 * np.pi * series["time_s"][last]
    terms = np.column_stack([np.ones_like(angles), np.sin(angles), np.cos(angles)])
    mean, sine, cosine = np.linalg.lstsq(terms, values[last], rcond=None)[0]
    return mean, sine + 1j * cosine


def assert_wave(found, exact):
    assert abs(found) == pytest.approx(abs(exact), rel=0.03)
    assert np.angle(found / exact, deg=True) == pytest.approx(0, abs=2)


@slow
def test_womersley_and_windkessel(run):
    done = run(WOMERSLEY)
    series, results = done.series, done.summary["results"]
    radius, turning = 3e-3, 2 * np.pi
    speed = 1.5e-6 / (np.pi * radius**2)
    z = 1j**1.5 * radius * np.sqrt(turning * DENSITY / VISCOSITY)
    scale = speed / (1 - 2 * bessel(1, z) / (z * bessel(0, z)))
    stress = -VISCOSITY * scale * z * bessel(1, z) / (radius * bessel(0, z))
    assert results["converged"]
    assert_wave(
        harmonic(series, series["centre_velocity_z_m_s"])[1], scale * (1 - 1 / bessel(0, z))
    )
    drop = series["upstream_pressure_mmHg"] - series["downstream_pressure_mmHg"]
    gradient = 1j * turning * DENSITY * speed + 2 * stress / radius
    assert_wave(harmonic(series, drop * MMHG / 0.012)[1], gradient)

    steady = 4 * VISCOSITY * speed / 1.5 / radius
    shear = steady + abs(stress) * np.sin(np.linspace(0, turning, 1000, endpoint=False))
    tawss, patch = np.mean(abs(shear)), results["patches"]["middle"]
    assert patch["tawss_Pa"] == pytest.approx(tawss, rel=0.06)
    assert patch["osi"] == pytest.approx((1 - steady / tawss) / 2, abs=0.02)

    mean, wave = harmonic(series, series["outlet_pressure_mmHg"])
    assert mean == pytest.approx(88, rel=0.005)
    assert results["openings"]["outlet"]["pressure_mmHg"] == pytest.approx(88, rel=0.005)
    assert_wave(wave, 1.5 * (8 + 80 / (1 + 1j * turning * 80 * 0.02)))


# ---- Anatomies ----


@slow
@long_on_the_cpu
def test_murray_split(run_shared):
    openings = run_shared("cerebral", "outlets.rest.resistance=45 mmHg*s/mL")["openings"]
    assert openings["outlet_1"]["flow_mL_s"] / 2 == pytest.approx(0.749, abs=0.005)
    assert openings["outlet_1"]["pressure_mmHg"] == pytest.approx(90, rel=0.01)


@slow
def test_free_split(run_shared):
    results = run_shared("cerebral")
    assert results["openings"]["outlet_1"]["flow_mL_s"] / 2 == pytest.approx(0.75, abs=0.025)
    assert results["pressure_drop_mmHg"] == pytest.approx(0.515, rel=0.06)
    assert results["patches"]["wall"]["tawss_Pa"] == pytest.approx(3.47, rel=0.08)
    assert results["mass_error"] == pytest.approx(0, abs=1e-4)


@slow
def test_heartbeat(run_shared):
    results = run_shared("iliac", "lattice.spacing=1.25mm", "duration=2.2s")
    outlets = [each for each in results["openings"].values() if each["role"] == "outlet"]
    assert sum(each["flow_mL_s"] for each in outlets) == pytest.approx(7.985, rel=0.005)
    assert np.mean([each["pressure_mmHg"] for each in outlets]) == pytest.approx(94.9, rel=0.02)
    pulses = [each["pressure_max_mmHg"] - each["pressure_min_mmHg"] for each in outlets]
    assert np.mean(pulses) == pytest.approx(127, rel=0.06)


@slow
@long_on_the_cpu
def test_aorta(run_shared):
    results = run_shared("aorta")
    share = results["openings"]["descending"]["flow_mL_s"] / (5000 / 60)
    assert share == pytest.approx(0.70, abs=0.02)
    assert results["pressure_drop_mmHg"] == pytest.approx(0.50, rel=0.10)


@slow
@long_on_the_cpu
def test_fda_nozzle(run_shared, shared):
    probes = run_shared("fda-nozzle")["probes"]
    path = shared / "reference" / "flow" / "fda-nozzle-centreline.csv"
    table = np.genfromtxt(path, delimiter=",", names=True)
    assert len(probes) == 8
    for name, probe in probes.items():
        side, distance = name.split("_")
        z = int(distance) * (-1 if side == "before" else 1)
        speeds = table["velocity_m_s"][table["z_mm"] == z]
        tolerance = max(2 * speeds.std(ddof=1), 0.06 * speeds.mean())
        assert probe["velocity_m_s"][2] == pytest.approx(speeds.mean(), abs=tolerance), name


def test_a_steady_run_waits_for_its_capacitor(run):
    scenario = """
    model: flow
    duration: 20 s
    geometry: {tube: {radius: 1 mm, length: 3 mm}}
    lattice: {spacing: 0.25 mm}
    inlets: {inlet: {flow: 0.01 mL/s}}
    outlets:
      outlet:
        windkessel: {proximal: 0 mmHg*s/mL, distal: 1e4 mmHg*s/mL, compliance: 1e-4 mL/mmHg}
    events: [{at: 0.2 s, set: {inlets.inlet.flow: 0.011 mL/s}}]
    output: {fields: never}
    """
    results = run(scenario).summary["results"]
    assert results["converged"]
    assert results["openings"]["outlet"]["pressure_mmHg"] == pytest.approx(110, rel=2e-4)
