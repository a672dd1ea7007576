"""Writes the graphs in models/pick: python -m models.training.sam2 [--check PICTURE]."""

import argparse
import tomllib
from pathlib import Path

from huggingface_hub import snapshot_download

from models.training.sam2.graphs import graphs

FOLDER = Path(__file__).parents[2] / "pick"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", type=Path, help="Compare with transformers on this picture.")
    picture = parser.parse_args().check
    listed = tomllib.loads((FOLDER / "weights.toml").read_text(encoding="utf-8"))
    weights = Path(snapshot_download(listed["repo"], revision=listed["revision"]), listed["file"])
    for name, graph in graphs(weights).items():
        (FOLDER / f"{name}.onnx").write_bytes(graph.SerializeToString())
    if picture:
        from models.training.sam2.check import check  # only this needs PyTorch

        check(weights, picture)


if __name__ == "__main__":
    main()
