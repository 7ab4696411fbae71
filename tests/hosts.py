"""Made-up hosts: network namespaces whose packets this process carries, late or not at all. It needs root."""

import asyncio
import ctypes
import fcntl
import os
import socket
import struct
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from commands import wait_for

_NEW_NETWORK, _SET_INTERFACE, _BARE_PACKETS = 0x40000000, 0x400454CA, 0x1001


class Network:
    """Its hosts can reach each other and nothing else. Packets to or from an address in `cut` are lost."""

    def __init__(self, stack, delay):
        self._stack, self._delay = stack, delay
        self._holders, self._devices = {}, {}
        self.cut = set()
        self._loop = asyncio.new_event_loop()
        carrier = threading.Thread(target=self._loop.run_forever)
        carrier.start()
        stack.callback(self._close, carrier)

    def add_host(self, address, hidden=None):
        """The folder `hidden` is empty on this host."""
        holder = self._start(["unshare", "--net", "--mount", "sleep", "infinity"])
        wait_for(lambda: Path(f"/proc/{holder.pid}/comm").read_text() == "sleep\n")
        self._holders[address] = holder.pid
        with ThreadPoolExecutor(1) as thread:  # only that thread enters the namespace
            self._devices[address] = thread.submit(_device_in, holder.pid).result()
        steps = ["ip link set lo up", f"ip address add {address}/24 dev wire", "ip link set wire up"]
        steps += [f"mount -t tmpfs none {hidden}"] if hidden else []
        subprocess.run([*self.on(address), "sh", "-ec", "\n".join(steps)], check=True)
        self._loop.call_soon_threadsafe(self._loop.add_reader, self._devices[address], self._carry, address)

    def on(self, address):
        """The words that run a command on this host."""
        return ["nsenter", "--target", str(self._holders[address]), "--net", "--mount"]

    def start(self, address, command, folder, **options):
        return self._start([*self.on(address), "env", "-C", folder, *command], **options)

    def _start(self, command, **options):
        process = self._stack.enter_context(subprocess.Popen(list(map(str, command)), **options))
        self._stack.callback(process.kill)
        return process

    def _carry(self, source):
        packet = os.read(self._devices[source], 65536)
        target = socket.inet_ntoa(packet[16:20])
        if packet[0] >> 4 == 4 and target in self._devices and self.cut.isdisjoint((source, target)):
            self._loop.call_later(self._delay, os.write, self._devices[target], packet)

    def _close(self, carrier):
        self._loop.call_soon_threadsafe(self._loop.stop)
        carrier.join()
        self._loop.close()
        for device in self._devices.values():
            os.close(device)


def _device_in(pid):
    with Path(f"/proc/{pid}/ns/net").open() as namespace:
        assert ctypes.CDLL(None).setns(namespace.fileno(), _NEW_NETWORK) == 0
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, _SET_INTERFACE, struct.pack("16sH", b"wire", _BARE_PACKETS))
    return device
