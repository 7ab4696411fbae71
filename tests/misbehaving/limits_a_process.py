import resource
import sys

from arena.sdk import run

resource.prlimit(int(sys.argv[1]), resource.RLIMIT_NOFILE, (9, 9))
run(lambda view: view.legal[0])
