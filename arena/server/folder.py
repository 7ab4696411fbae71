"""Which files a server's folder holds. All of them are secret, since the site itself publishes what is public."""

from pathlib import Path

from arena.files.atomic import DRAFTS
from arena.files.permissions import claim_folder, matching
from arena.store.folder import SECRETS as RESULTS

LOG = "arena.log"
SERVER_LOCK = ".server.lock"
SETUP_LOCK = ".setup.lock"
RESTORED_CONTEST = "contest.yaml"
"""A backup's copy of the contest file, which has the join code."""
ORGANISER_LINK = "organiser-link.txt"
SET_ASIDE = "final-set-aside-{}"
"""Where a final goes that was set aside, with a number from 1."""
FINAL = "final"
FINALS = (FINAL, SET_ASIDE.format("*"))
_SECRETS = (
    *RESULTS,
    *("server.db", "server.db-*", "cache.db", "cache.db-*", "uploads", *FINALS),
    *(RESTORED_CONTEST, ORGANISER_LINK, SERVER_LOCK, SETUP_LOCK, DRAFTS),
)


def claim_server_folder(folder: Path) -> None:
    """Create it, or close what an earlier release or the unpacking of a backup left readable."""
    claim_folder(folder, matching(folder, _SECRETS))
