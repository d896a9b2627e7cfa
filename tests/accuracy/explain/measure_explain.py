"""Records incidents of a small bike hire in Node.js and Python, and scores `spanfire explain` on them.

A case that the folder already holds is only scored. The verdicts are: found (the true cause comes
first, with how it broke), where (without how), MISS, and for a healthy case quiet or ALARM.
"""
import argparse
import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

from incident_cases import CASES
from incident_recorder import Installation, Recording
from incident_score import print_score
from incident_surroundings import running_stores

HERE = Path(__file__).resolve().parent


def installed(runtime: str) -> Path:
    return Path(subprocess.check_output([HERE / "../../interop/prepare_peer.sh", HERE / runtime], text=True).strip())


async def record_together(installation: Installation, folders: list[Path], seed: int) -> None:
    print("recording", *(folder.name for folder in folders), file=sys.stderr, flush=True)
    async with asyncio.TaskGroup() as recordings:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)  # What an interrupted run left.
            recordings.create_task(Recording(installation, folder, seed).record(CASES[folder.name]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev measure explain", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: all of {', '.join(CASES)}")
    parser.add_argument("--seed", type=int, default=1, help="for the traffic, the times and the faulty pod")
    parser.add_argument("--folder", type=Path, help="where the recordings are kept; default: below the build folder")
    parser.add_argument("--jobs", type=int, default=2, help="cases that are recorded at once; each needs a third of a core")
    args = parser.parse_intermixed_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    spanfire = args.build.resolve() / "spanfire"
    root = (args.folder or args.build / f"incidents/seed-{args.seed}").resolve()
    folders = [root / name for name in dict.fromkeys(args.cases or CASES)]
    if missing := [folder for folder in folders if not (folder / "truth.json").exists()]:
        with running_stores() as stores:
            installation = Installation(spanfire, installed("node"), installed("python"), stores)
            for at in range(0, len(missing), args.jobs):
                asyncio.run(record_together(installation, missing[at:at + args.jobs], args.seed))
    print_score(spanfire, folders)


if __name__ == "__main__":
    main()
