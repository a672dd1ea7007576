"""The commands."""

import os

# Before NumPy loads. After each product of middling matrices, OpenBLAS's threads spin for a while,
# which takes a whole core from the picture.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
