"""CuPy's settings of its cache of plans. Claret bounds its own cache, so they have no effect."""

__all__ = ["clear_plan_cache", "get_plan_cache"]


class _PlanCache:
    def clear(self) -> None: ...

    def set_size(self, size: int) -> None: ...

    def set_memsize(self, size: int) -> None: ...

    def get_size(self) -> int:
        return 0

    get_memsize = get_curr_size = get_curr_memsize = get_size


def get_plan_cache() -> _PlanCache:
    """Returns a cache that has no room, and on which `clear` and the settings have no effect."""
    return _PlanCache()


def clear_plan_cache() -> None:
    """Has no effect."""
