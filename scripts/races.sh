#!/usr/bin/env bash
# Runs the tests of the viewer, of studies and of the models' threads against FOLDER, a build with
# ThreadSanitizer, and fails on any report. `make races` builds one and calls this.
set -euo pipefail
build=$(realpath "${1:?usage: scripts/races.sh FOLDER}")
cd "$(dirname "$0")/.."

# Reports go to files, since not every test looks at how a program ends. OpenMP's library is not
# instrumented: its Archer tool tells the sanitizer of its barriers, and its own calls are ignored.
reports=$build/reports
rm -rf "$reports"
mkdir "$reports"
echo 'called_from_lib:libomp.so' >"$build/ignored.txt"
export TSAN_OPTIONS="log_path='$reports/race' suppressions='$build/ignored.txt'"
OMP_TOOL_LIBRARIES=$(realpath "$(clang -print-resource-dir)/../../libarcher.so")
export OMP_TOOL_LIBRARIES TELA_PROGRAM=$build/tela

status=0
ctest --test-dir "$build" --output-on-failure --no-tests=error --tests-regex '^view/' || status=1
.venv/bin/python -m pytest \
    tests/ports/test_many_clients.py tests/cli/test_steering.py tests/view/test_{tumour,vessel}_view.py \
    tests/study/test_sweep.py::test_{every_model_can_be_swept,kept_runs_are_run_folders,a_limit_stops_the_whole_study} \
    tests/study/test_sweep.py::test_threads_slices_and_little_memory_give_the_same_tables || status=1
.venv/bin/python -m pytest tests/models tests/rules -k threads -m 'not long' || status=1

if [[ -n $(ls "$reports") ]]; then
    cat "$reports"/*
    exit 1
fi
exit $status
