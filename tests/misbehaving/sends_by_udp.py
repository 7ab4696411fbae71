import socket
import sys

from arena.sdk import run

socket.socket(type=socket.SOCK_DGRAM).sendto(b"7d", ("127.0.0.1", int(sys.argv[1])))
run(lambda view: view.legal[0])
