"""Has the warm parent at an address run a command of tardir's, and ends with that command's status. See warm.py."""

import json
import os
import socket
import sys

address, *arguments = sys.argv[1:]
with socket.socket(socket.AF_UNIX) as parent:
    parent.connect(address)
    socket.send_fds(parent, [b"."], [0, 1, 2])
    request = [arguments, os.getcwd(), dict(os.environ)]  # noqa: PTH109 (importing pathlib doubles the start)
    parent.sendall(json.dumps(request).encode() + b"\n")
    sys.exit(int(parent.recv(16)))
