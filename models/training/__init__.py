"""Training code for Hinter's own networks. Needs torch; not part of the wheel."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each worker's pool would fight the others'
