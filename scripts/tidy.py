"""Runs clang-tidy once on each of the project's C files that a build compiles."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path


def one_command_per_file(build: Path) -> dict[Path, dict[str, str]]:
    """A SIMD file is compiled for several levels. AVX2's, if there is one, stands for all."""
    commands: dict[Path, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        generated = file.is_relative_to(build)
        if file.suffix != ".c" or generated:
            continue
        if file not in commands or "TELA_SIMD_LEVEL=avx2" in entry["command"]:
            commands[file] = entry
    return commands


def complaints_about(database: Path, file: Path) -> str:
    command = ["clang-tidy", "--quiet", "-p", str(database), str(file)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"{file}:\n{result.stdout}{result.stderr}" if result.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder that CMake has configured")
    parser.add_argument("files", type=Path, nargs="*", help="only these")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    commands = one_command_per_file(build)
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(commands.values())))

    files = [file.resolve() for file in arguments.files] or sorted(commands)
    failed = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for complaints in filter(None, pool.map(partial(complaints_about, database), files)):
            print(complaints, flush=True)
            failed += 1
    print(f"clang-tidy: {len(files) - failed} of {len(files)} files are clean")
    return 1 if failed or not files else 0


if __name__ == "__main__":
    sys.exit(main())
