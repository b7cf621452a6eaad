#!/usr/bin/env python3
"""Keeps 5,000 connections to a server on two threads busy for --count seconds: quick ones, slow ones, and ones that vanish.

Every answer must be right, the server's memory must stay level, and its descriptors must all come back.
"""

import asyncio
import os
import random
import resource
import socket
import struct
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import driver
from check import serving

CONNECTIONS = 5000
SAMPLES = 10
LONGEST_PAUSE = 6
"""In seconds, between requests. It keeps this script from being the slow client that the server drops."""
MOST_GROWTH = 1.25
"""Of the peak of memory, after the first half of the run."""


async def visit(session: driver.Session, address: str, rng: random.Random, end: float) -> None:
    """One connection, from its start to its end."""
    reader, writer = await asyncio.open_connection(*address.split(":"))
    habit = rng.choices(["quick", "slow", "vanishing", "silent"], [70, 15, 14, 1])[0]
    for _ in range(rng.randrange(1, 30)):
        body = rng.randbytes(rng.choice([0, 10, 10, 1000, 30_000]))
        request = b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
        cut = 0 if habit == "quick" else rng.randrange(1, len(request))
        writer.write(request[:cut])
        if habit == "silent":
            writer.write(b"" if cut < 40 else request[cut:])
            statuses = (await reader.read())[:12]
            session.expect("a silent client", ours=statuses, theirs=b"HTTP/1.1 408" if cut < 40 else b"HTTP/1.1 200")
            break
        await asyncio.sleep(rng.uniform(0, 1) if cut else 0)
        if habit == "vanishing" and rng.random() < 0.3:
            writer.write(rng.choice([b"", request[cut:]]))
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            break
        writer.write(request[cut:])
        head = await reader.readuntil(b"\r\n\r\n")
        length = int(head.partition(b"Content-Length: ")[2].split()[0])
        session.expect(habit, ours=(head[:12], await reader.readexactly(length)), theirs=(b"HTTP/1.1 200", body))
        await asyncio.sleep(rng.uniform(0, LONGEST_PAUSE))
        if time.monotonic() > end:
            break
    writer.transport.abort()


def usage(process: int) -> tuple[int, int]:
    """The peak of memory in kB, and the descriptors that are open."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]), len(os.listdir(f"/proc/{process}/fd"))


async def load(session: driver.Session, address: str, process: int) -> None:
    end = time.monotonic() + session.count

    async def visitor(rng: random.Random) -> None:
        await asyncio.sleep(rng.uniform(0, LONGEST_PAUSE))
        while time.monotonic() < end:
            await visit(session, address, rng, end)

    await asyncio.sleep(0.5)
    at_rest, peaks = usage(process)[1], []
    visitors = asyncio.gather(*(visitor(random.Random(session.rng.random())) for _ in range(CONNECTIONS)))
    for _ in range(SAMPLES):
        await asyncio.sleep(session.count / SAMPLES)
        peak, descriptors = usage(process)
        peaks.append(peak)
        print(f"{session.compared} answers, a peak of {peak / 1024:.0f} MB, {descriptors} descriptors", flush=True)
    await visitors
    await asyncio.sleep(1)
    session.expect("descriptors afterwards", ours=usage(process)[1], theirs=at_rest)
    session.expect(f"level memory: {peaks}", ours=peaks[-1] <= MOST_GROWTH * peaks[SAMPLES // 2], theirs=True)


def check(session: driver.Session) -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with serving(session, "parallel_server.dino") as (address, process):
        asyncio.run(load(session, address, process))


driver.main(__doc__, check, default_count=60)
