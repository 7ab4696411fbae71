"""Drives that another system serves, on which SQLite and Landlock promise less."""

from pathlib import Path

import psutil

WINDOWS_DRIVE = "a Windows drive"
_NETWORK = {
    "nfs",
    "nfs4",
    "cifs",
    "smb3",
    "smbfs",
    "afpfs",
    "webdav",
    "davfs",
    "afs",
    "ceph",
    "lustre",
    "gpfs",
    "beegfs",
}
_NETWORK |= {"glusterfs", "sshfs", "rclone", "s3fs", "gcsfuse", "9p", "vboxsf", "vmhgfs-fuse"}


def remote_drive(path: Path) -> str | None:
    """The kind of drive that holds `path`, in words, unless it is a local one."""
    real = path.resolve()
    mounts = [mount for mount in psutil.disk_partitions(all=True) if real.is_relative_to(mount.mountpoint)]
    if not mounts:
        return None
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))  # a later mount covers an earlier one
    kind = mount.fstype.removeprefix("fuse.")
    if "drvfs" in (kind, mount.device) or "aname=drvfs" in mount.opts:
        return WINDOWS_DRIVE
    return f"a network drive ({kind})" if kind in _NETWORK else None
