"""Output conventions. Each turns classes × rows × columns into one confidence of a given size."""

from app.inference.decoders import probability, sigmoid, softmax

DECODERS = {
    "probability": probability.decode,
    "sigmoid": sigmoid.decode,
    "softmax": softmax.decode,
}
