import socket
import sys

from arena.sdk import run

socket.socket(socket.AF_UNIX).connect(sys.argv[1])
run(lambda view: view.legal[0])
