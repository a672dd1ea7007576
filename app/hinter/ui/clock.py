"""Times as the window shows them."""


def clock(time_s: float) -> str:
    minutes, seconds = divmod(int(time_s), 60)
    return f"{minutes}:{seconds:02d}"


def in_words(length_s: float) -> str:
    """Gives a rough length of time, such as "3 minutes"."""
    if length_s < 90:
        return f"{max(10 * round(length_s / 10), 10)} seconds"
    if length_s < 2 * 3600:
        return f"{round(length_s / 60)} minutes"
    return f"{round(length_s / 3600)} hours"
