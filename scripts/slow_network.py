"""Passes packets between the devices wire1, wire2 and wire3, each a little late.

It stands in for Linux's netem, which many kernels lack. The number of a packet's wire is the last
byte of its destination.
"""

import asyncio
import fcntl
import os
import struct

DELAY_SECONDS = 0.002
TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x0001, 0x1000


def attach(name: str) -> int:
    wire = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(wire, TUNSETIFF, struct.pack("16sH", name.encode(), IFF_TUN | IFF_NO_PI))
    return wire


def forward(wire: int) -> None:
    packet = os.read(wire, 1 << 16)
    if packet[0] >> 4 == 4 and packet[19] in wires:
        loop.call_later(DELAY_SECONDS, os.write, wires[packet[19]], packet)


wires = {host: attach(f"wire{host}") for host in (1, 2, 3)}
loop = asyncio.new_event_loop()
for each in wires.values():
    loop.add_reader(each, forward, each)
print("attached", flush=True)
loop.run_forever()
