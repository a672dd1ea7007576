def bench(changes: dict) -> None:
    """x"""
