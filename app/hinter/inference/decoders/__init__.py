"""Output conventions, one a file. Each turns a model's outputs into a layer, and any instances."""

from hinter.inference.decoders import (
    depth,
    labels,
    movenet,
    probability,
    sigmoid,
    softmax,
    yolo_boxes,
    yolo_masks,
    yolo_pose,
    yolox,
)

DECODERS = {
    "depth": depth.decode,
    "labels": labels.decode,
    "movenet": movenet.decode,
    "probability": probability.decode,
    "sigmoid": sigmoid.decode,
    "softmax": softmax.decode,
    "yolo-boxes": yolo_boxes.decode,
    "yolo-masks": yolo_masks.decode,
    "yolo-pose": yolo_pose.decode,
    "yolox": yolox.decode,
}
# These only draw a body's rough shape, so any real mask is used before theirs.
ROUGH = ("movenet", "yolo-boxes", "yolo-pose", "yolox")
WITH_INSTANCES = (*ROUGH, "yolo-masks")
DETECTORS = ("yolo-boxes", "yolo-masks", "yolox")  # which may know many classes
