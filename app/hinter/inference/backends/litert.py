"""LiteRT, for TFLite files."""

import copy
import time
import warnings
from importlib import metadata
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from hinter.inference.backends.network import Feeds, Network, Port, Step


def version() -> str:
    return metadata.version("ai-edge-litert")


def load(file: Path, device: str) -> Network:
    return _network(_interpreter(file.read_bytes()))


def profile(file: Path, device: str, feeds: Feeds, runs: int) -> list[Step]:
    """LiteRT's Python interface times no operator, so each is timed as a model of its own."""
    from ai_edge_litert.tools import flatbuffer_utils

    with warnings.catch_warnings(action="ignore"):  # that this takes memory
        whole = _interpreter(file.read_bytes(), experimental_preserve_all_tensors=True)
    _network(whole).run(feeds)
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(file.read_bytes()))
    graph, steps = model.subgraphs[0], []
    varying = set(graph.inputs)
    for operator in graph.operators:
        given = list(dict.fromkeys(index for index in operator.inputs if index in varying))
        if not given:  # it only unpacks weights, which LiteRT does once
            continue
        varying.update(operator.outputs)
        part = _alone(model, operator, given, whole)
        alone = _interpreter(bytes(flatbuffer_utils.convert_object_to_bytearray(part)))
        for entry, index in zip(alone.get_input_details(), given, strict=True):
            alone.set_tensor(entry["index"], whole.get_tensor(int(index)))
        times_s = []
        for _ in range(runs):
            started_s = time.perf_counter()
            alone.invoke()
            times_s.append(time.perf_counter() - started_s)
        name = graph.tensors[operator.outputs[0]].name.decode(errors="replace")
        kind = flatbuffer_utils.opcode_to_name(model, operator.opcodeIndex)
        steps.append(Step(name, kind, 1000 * median(times_s)))
    return steps


def _alone(model: Any, operator: Any, given: list[int], whole: Interpreter) -> Any:
    """A model of one operator. What is not `given` to it becomes a constant."""
    part, graph, operator = copy.copy(model), copy.copy(model.subgraphs[0]), copy.copy(operator)
    used = list(dict.fromkeys(i for i in (*operator.inputs, *operator.outputs) if i >= 0))
    graph.tensors = [copy.copy(graph.tensors[index]) for index in used]
    part.buffers = [type(model.buffers[0])() for _ in range(len(used) + 1)]
    for place, (index, tensor) in enumerate(zip(used, graph.tensors, strict=True), 1):
        tensor.buffer = place
        if index not in given and index not in operator.outputs:
            part.buffers[place].data = np.frombuffer(whole.get_tensor(int(index)).tobytes(), "u1")
    graph.inputs, operator.inputs, operator.outputs = (
        [used.index(index) if index >= 0 else index for index in indices]
        for indices in (given, operator.inputs, operator.outputs)
    )
    graph.outputs, graph.operators = operator.outputs, [operator]
    part.subgraphs, part.signatureDefs, part.metadata, part.metadataBuffer = [graph], *[None] * 3
    return part


def _interpreter(content: bytes, **options: Any) -> Interpreter:
    interpreter = Interpreter(model_content=content, num_threads=1, **options)
    interpreter.allocate_tensors()
    return interpreter


def _network(interpreter: Interpreter) -> Network:
    entries, exits = interpreter.get_input_details(), interpreter.get_output_details()

    def run(feeds: Feeds) -> list[np.ndarray]:
        for entry in entries:
            interpreter.set_tensor(entry["index"], feeds[entry["name"]])
        interpreter.invoke()
        return [interpreter.get_tensor(output["index"]) for output in exits]

    inputs = [Port(e["name"], tuple(e["shape"].tolist()), np.dtype(e["dtype"])) for e in entries]
    return Network(inputs, [output["name"] for output in exits], run)
