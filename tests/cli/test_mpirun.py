"""The program under mpirun: one voice, one exit status, and no rank left waiting."""

import os
import signal
import subprocess
import time

import pytest
from conftest import Run, Tela, mpirun_forwards
from folders import assert_same_results, checkpoint
from PIL import Image

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("mpi")]

TOY = "{model: toy, output: {series: 4 h, fields: 4 h, checkpoint: 3 h}}"


def said(stderr: str) -> list[str]:
    """Without what the launcher adds."""
    return [line for line in stderr.splitlines() if line.startswith("tela: ")]


def in_shells(toy: Tela, script: str, *arguments: object) -> list[str]:
    """Three ranks, each in a shell that knows its $RANK, and in which "$@" is the program."""
    *launcher, program = toy.command(ranks=3)
    script = "RANK=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; " + script
    return [*launcher, "sh", "-c", script, "sh", program, *map(str, arguments)]


def statuses(toy: Tela) -> list[int]:
    return [int((toy.scratch / f"status{rank}").read_text()) for rank in range(3)]


def test_rank_zero_speaks_for_all(toy: Tela) -> None:
    assert toy("check", toy.scenario(TOY), ranks=2).stdout.count("is valid") == 1
    run = toy.run(TOY, "duration=9.5 h", ranks=3)
    assert run.stdout.count("on 3 ranks with 1 CPU thread each") == len(said(run.stderr)) == 1
    alone = toy.run(TOY)
    assert_same_results(run.folder, alone.folder)
    assert run.summary["ranks"] == 3
    assert run.summary["peak_bytes"] >= 3 * alone.summary["peak_bytes"]
    assert run.summary["balance"]["fullest_share"] == pytest.approx(1 / 3)

    checkpoint(run.folder, 10).write_text("torn")
    resumed = toy.resume(run.folder, "duration=12 h", "rate=2 /h", ranks=2, flags=("--force",))
    assert len(said(resumed.stderr)) == 1 and resumed.summary["results"] == {"level": 15}
    assert toy.resume(run.folder, ranks=2).stdout.count("has finished") == 1


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("run missing.yaml", 2, "no such file"),
        ("run only-$RANK.yaml", 2, "only-1.yaml: no such file"),
        ("run own-$RANK.yaml", 2, "ranks 0 and 2 read different scenarios"),
        ("run own-0.yaml --thread=2", 2, 'did you mean "--threads"?'),
        ("run own-0.yaml --out=own-0.yaml/out", 1, "Not a directory"),
        ("run own-0.yaml --set=fail_at=4", 1, "the toy broke"),
        ("resume missing", 2, "holds no run to resume"),
    ],
)
def test_a_failure_gives_one_message_and_one_status(
    toy: Tela, words: str, status: int, message: str
) -> None:
    for name, seed in (("only-0", 1), ("own-0", 1), ("own-1", 1), ("own-2", 2)):
        (toy.scratch / f"{name}.yaml").write_text(f"{{model: toy, seed: {seed}}}")
    command = in_shells(toy, f'"$@" {words}; echo $? > status$RANK')
    done = subprocess.run(command, cwd=toy.scratch, capture_output=True, text=True)
    (line,) = said(done.stderr)
    assert message in line and statuses(toy) == [status] * 3


@pytest.mark.parametrize("target", ["the launcher", "the last rank"])
def test_a_warning_signal_stops_all_ranks_with_a_checkpoint(toy: Tela, target: str) -> None:
    if target == "the launcher" and not mpirun_forwards():
        pytest.skip("this mpirun does not pass SIGUSR1 on")
    endless = "{model: toy, duration: 1e5 d, read_delay: 2 ms, output: {fields: 1 h, series: 5 h}}"
    words = ("run", toy.scenario(endless), "--out=out")
    command = in_shells(toy, 'echo $$ > pid$RANK; exec "$@"', *words)
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=toy.scratch, text=True, **pipes) as process:
        while not (toy.scratch / "out" / "fields" / "step_000002.hdf").exists():
            assert process.poll() is None, process.communicate()
            time.sleep(0.005)
        pid = process.pid if target == "the launcher" else int((toy.scratch / "pid2").read_text())
        os.kill(pid, signal.SIGUSR1)
        _, stderr = process.communicate()
    stopped = Run.read(toy.scratch / "out")
    steps = stopped.summary["steps"]
    assert (process.returncode, stopped.summary["status"]) == (3, "stopped")
    assert said(stderr)[-1].endswith("to go on: tela resume out")
    resumed = toy.resume(stopped.folder, f"duration={steps + 2} h")
    assert resumed.summary["resumed_at_step"] == steps
    assert_same_results(resumed.folder, toy.run(resumed.folder / "scenario.yaml").folder)


def test_ranks_must_read_the_same_input_files(tela: Tela) -> None:
    for rank in range(3):
        (tela.scratch / f"on{rank}").mkdir()
        scenario = "{model: lung, scan: {file: a.png, pixel: 20 um}}"
        (tela.scratch / f"on{rank}" / "s.yaml").write_text(scenario)
        Image.new("L", (8, 8), 255 - (rank == 1)).save(tela.scratch / f"on{rank}" / "a.png")
    command = in_shells(tela, 'cd on$RANK; "$@" run s.yaml; echo $? > ../status$RANK')
    done = subprocess.run(command, cwd=tela.scratch, capture_output=True, text=True)
    assert "ranks 0 and 1 read different" in said(done.stderr)[-1] and statuses(tela) == [2] * 3


def test_each_task_may_have_a_run_of_its_own(toy: Tela) -> None:
    script = f'TELA_MPI=0 "$@" run {toy.scenario(TOY)} --seed=$RANK --out=out$RANK'
    subprocess.run(in_shells(toy, script), cwd=toy.scratch, capture_output=True, check=True)
    summaries = [Run.read(toy.scratch / f"out{rank}").summary for rank in range(3)]
    assert [(each["seed"], each["ranks"]) for each in summaries] == [(0, 1), (1, 1), (2, 1)]
