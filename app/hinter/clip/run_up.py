"""How much of a file is played before the first frame that is wanted."""

RUN_UP_S = 10.0  # by when masks, heads and a following crop have forgotten how they began


def run_up_start_s(from_s: float) -> float:
    """Returns where playing begins. It is 0 unless skipping ahead saves more than the run-up."""
    return 0.0 if from_s <= 2 * RUN_UP_S else from_s - RUN_UP_S
