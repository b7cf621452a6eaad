"""What `run` and `parallel` share: building a program in each language, and timing checked runs of it."""

import argparse
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import TypeVar

C_COMPILERS = ("clang-22", "gcc")
TIMEOUT_SECONDS = 120

# A child's peak RSS starts at its parent's, so each program is started by this small process and not by Python.
LAUNCHER = r"""
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
int main(int argc, char **argv) {
    int status; struct rusage usage; double start = now();
    pid_t child = fork();
    if (child == 0) { alarm(TIMEOUT); execv(argv[1], argv + 1); perror(argv[1]); _exit(127); }
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) return 127;
    if (status != 0) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    fprintf(stderr, "\n%f %ld\n", now() - start, usage.ru_maxrss);
}
"""

Row = TypeVar("Row")
Table = dict[str, dict[str, float]]  # by program, then by column


class Failure(Exception):
    """A program did not build, did not finish, or printed the wrong output."""


@dataclass(frozen=True)
class Tool:
    """A compiler with its options. Tools that share a `column` compete for it."""

    column: str
    program: str
    source: str
    arguments: tuple[str, ...]  # what follows `-o OUT`
    verb: tuple[str, ...] = ()  # what goes before it

    @property
    def name(self) -> str:
        return Path(self.program).name


def dino(dinoc: str) -> Tool:
    return Tool("dino", dinoc, "main.dino", ("--release", "main.dino"), ("build",))


def c_compilers(column: str, *options: str) -> list[Tool]:
    return [Tool(column, cc, "main.c", ("-O3", "-ffp-contract=off", *options, "main.c", "-lm")) for cc in C_COMPILERS]


GO = Tool("go", "go", "main.go", ("main.go",), ("build",))


@dataclass(order=True)
class Sample:
    seconds: float
    rss_mb: float
    tool: str


def call(command: list[str | Path], cwd: Path, env: Mapping[str, str] = {}) -> subprocess.CompletedProcess[str]:
    env = {**os.environ, "CGO_ENABLED": "0", **env}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        said = f"{done.stdout}{done.stderr}".rstrip()
        raise Failure(f"`{' '.join(map(str, command))}` exited with {done.returncode}\n{said}")
    return done


@functools.cache
def version(program: str) -> str:
    return call([program, "version" if program == "go" else "--version"], Path.cwd()).stdout


class Benchmark:
    """A copy of a folder with a `case.json`, in which its programs are built and run."""

    def __init__(self, folder: Path, launcher: Path, keep: Path) -> None:
        self.folder, self.launcher, self.keep = folder, launcher, keep
        self.case = json.loads((folder / "case.json").read_text())

    def build(self, tools: list[Tool]) -> dict[Tool, Path]:
        """The binary of each tool that is installed and has a source here, checked at the small size."""
        usable = [tool for tool in tools if shutil.which(tool.program) and (self.folder / tool.source).exists()]
        binaries = {tool: self.compile(tool) if tool.column == "dino" else self.kept(tool) for tool in usable}
        for tool, binary in binaries.items():
            self.launch(tool, binary, self.case["small_size"], self.case["small_output"], {})
        return binaries

    def time(self, tool: Tool, binary: Path, env: Mapping[str, str] = {}) -> Sample:
        return self.launch(tool, binary, self.case["size"], self.case["output"], env)

    def compile(self, tool: Tool) -> Path:
        binary = self.folder / f"{tool.column}-{tool.name}"
        call([tool.program, *tool.verb, "-o", binary, *tool.arguments], self.folder)
        return binary

    def kept(self, tool: Tool) -> Path:
        recipe = (tool, version(tool.program), (self.folder / tool.source).read_text())
        binary = self.keep / f"{self.folder.name}-{tool.name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]}"
        if not binary.exists():
            # By way of another name, so that an interrupted copy is never taken for a binary.
            Path(shutil.copy(self.compile(tool), f"{binary}.{os.getpid()}")).replace(binary)
        return binary

    def launch(self, tool: Tool, binary: Path, size: int, expected: str, env: Mapping[str, str]) -> Sample:
        done = call([self.launcher, binary, str(size)], self.folder, env)
        if done.stdout != expected:
            raise Failure(f"{tool.name} at size {size} printed {done.stdout!r}, not {expected!r}")
        seconds, kilobytes = done.stderr.split()[-2:]
        timed_part = re.search(r"^seconds (\S+)$", done.stderr, re.MULTILINE)
        return Sample(float(timed_part[1] if timed_part else seconds), int(kilobytes) / 1024, tool.name)


def parse_arguments(parser: argparse.ArgumentParser, folder: Path) -> argparse.Namespace:
    """Adds the options that every runner has."""
    parser.add_argument("--dinoc", metavar="PATH", help="the Dino compiler; without it only the peers run")
    parser.add_argument("--dir", type=Path, default=folder, help="the folder of benchmarks")
    parser.add_argument("--runs", metavar="N", type=int, default=5, help="runs of each program (default: 5)")
    parser.add_argument("--keep", metavar="DIR", type=Path, help="keep the peers' binaries there, and reuse them")
    parser.add_argument("names", metavar="NAME", nargs="*", help="the benchmarks to run (default: all)")
    args = parser.parse_args()
    known = sorted(case.parent.name for case in args.dir.glob("*/case.json"))
    if not known or set(args.names) - set(known):
        parser.error(f"the benchmarks in {args.dir} are: {', '.join(known) or 'none'}")
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if not any(map(shutil.which, C_COMPILERS)):
        parser.error(f"needs {' or '.join(C_COMPILERS)}")
    args.dinoc = args.dinoc and os.path.abspath(shutil.which(args.dinoc) or parser.error(f"cannot run {args.dinoc}"))
    args.names = list(dict.fromkeys(args.names or known))
    return args


def measure_each(args: argparse.Namespace, measure: Callable[[Benchmark], Row]) -> tuple[dict[str, Row], list[str]]:
    """The result for each benchmark that is asked for, and the names of those that failed."""
    rows, failed = {}, []
    with tempfile.TemporaryDirectory() as name:
        temp = Path(name)
        keep = (args.keep or temp).resolve()
        keep.mkdir(parents=True, exist_ok=True)
        (temp / "launcher.c").write_text(LAUNCHER)
        cc = next(filter(shutil.which, C_COMPILERS))
        call([cc, f"-DTIMEOUT={TIMEOUT_SECONDS}", "launcher.c", "-o", "launcher"], temp)
        for name in args.names:
            try:
                folder = shutil.copytree(args.dir / name, temp / "programs" / name)
                rows[name] = measure(Benchmark(folder, temp / "launcher", keep))
            except Failure as failure:
                print(f"FAIL {name}: {failure}", file=sys.stderr)
                failed.append(name)
    return rows, failed


def means(table: Table) -> dict[str, float]:
    """The geometric mean of each column, over the programs that have it."""
    heads = dict.fromkeys(head for cells in table.values() for head in cells)
    return {head: geometric_mean(cells[head] for cells in table.values() if head in cells) for head in heads}


def show(table: Table, faster_c: Mapping[str, str] = {}) -> None:
    last = means(table)

    def line(name: str, texts: list[str], note: str) -> None:
        cells = "".join(text.rjust(max(9, len(head) + 2)) for head, text in zip(last, texts))
        print(f"{name:<22}{cells}  {note}".rstrip())

    line("", list(last), "faster C" if faster_c else "")
    for name, cells in (table | {"geomean": last}).items():
        texts = [f"{cells[head]:.{1 if head.endswith(' MB') else 3}f}" if head in cells else "-" for head in last]
        line(name, texts, faster_c.get(name, ""))
