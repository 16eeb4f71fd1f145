"""What this process may use of the machine."""


def cores() -> int:
    """Usable cores, within any affinity mask and container quota."""
    from dask.system import cpu_count

    return int(cpu_count())


def memory() -> int:
    """Usable memory in bytes, within any container limit."""
    import psutil

    physical = int(psutil.virtual_memory().total)
    try:
        with open("/sys/fs/cgroup/memory.max") as limit:
            return min(physical, int(limit.read()))
    except (OSError, ValueError):
        return physical
