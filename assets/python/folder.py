"""A sample's folder. Nothing here recurses or follows links, since the sample decides what it holds."""

import os

BLOCK_BYTES = 512
FULL_BELOW_BYTES = 2**20


def exceeded(top, limits):
    entries = used_bytes = 0
    unseen = [top]
    while unseen:
        try:
            with os.scandir(unseen.pop()) as listing:
                for entry in listing:
                    entries += 1
                    used_bytes += entry.stat(follow_symlinks=False).st_blocks * BLOCK_BYTES
                    if entries > limits["files"] or used_bytes > limits["diskBytes"]:
                        return "disk"
                    if entry.is_dir(follow_symlinks=False):
                        unseen.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            # Locked or nested too deeply to be measured.
            return "disk"
    return None


def disk_is_full(top):
    disk = os.statvfs(top)
    # A file system that sets no limit gives 0 for its total.
    out_of_files = disk.f_files > 0 and disk.f_favail == 0
    return (disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < FULL_BELOW_BYTES) or out_of_files


def empty(top):
    """Moves what each inner folder holds up to the top, so that no path grows too long."""
    while True:
        with os.scandir(top) as listing:
            entries = list(listing)
        if not entries:
            return
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.path)
                continue
            os.chmod(entry.path, 0o700)
            for inner in list(os.scandir(entry.path)):
                if inner.is_dir(follow_symlinks=False):
                    os.chmod(inner.path, 0o700)
                os.rename(inner.path, os.path.join(top, os.urandom(8).hex()))
            os.rmdir(entry.path)
