"""Prints one table: each case beside a peer or baseline, and its share of the hardware's limit."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cases import CASES, Result
from measure import Device, devices, print_row, print_table


def share_of_limit(result: Result, device: Device) -> str:
    if not result.work:
        return ""
    floor_s = result.work.floor_s(device)
    limit = "memory" if floor_s == result.work.bytes / device.copy_bytes_per_s else "arithmetic"
    return f"{100 * floor_s / result.seconds:.0f} % of {limit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], help="only this one")
    parser.add_argument("--save", type=Path, help="also write the figures here, for roofline.py")
    parser.add_argument("match", nargs="?", default="", help="only cases with this in their name")
    arguments = parser.parse_args()
    chosen = [device for device in devices() if arguments.device in (None, device.kind)]
    if not chosen:
        parser.error("there is no GPU here that this build can use")
    names = [name for name in CASES if arguments.match in name]
    if not names:
        parser.error(f"no case has that in its name; they are: {'; '.join(CASES)}")

    for device in chosen:
        rates = device.copy_bytes_per_s / 1e9, device.operations_per_s / 1e9
        print(f"{device.title}: {rates[0]:,.0f} GB/s, {rates[1]:,.0f} G operations a second")
    print_table("case", "on", "Tela", "beside", "times as fast", "share of the limit")
    rows: list[dict[str, Any]] = []
    for name in names:
        for device in chosen:
            result = CASES[name](device)
            ratio = f"{float(f'{result.speed_ratio:.3g}'):,g}" if result.speed_ratio else ""
            share = share_of_limit(result, device)
            print_row(name, device.title, result.figure, result.beside, ratio, share)
            rows.append({"case": name, "title": device.title, **asdict(device), **asdict(result)})
            if arguments.save:
                arguments.save.write_text(json.dumps(rows, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
