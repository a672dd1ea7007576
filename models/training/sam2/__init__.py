"""SAM 2.1 (Ravi and others, 2024) with the Hiera-tiny backbone, as four ONNX graphs."""
