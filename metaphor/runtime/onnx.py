"""Running a trained network on ONNX Runtime."""

from typing import Any

from metaphor.errors import MetaphorError


def session(model: bytes, provider: str) -> Any:
    import onnxruntime

    # It is checked where the work runs: executors may have a device that the driver lacks.
    if provider not in (available := onnxruntime.get_available_providers()):
        raise MetaphorError(
            f"tagging.provider is {provider}, but ONNX Runtime here has only "
            f"{', '.join(available)}. Choose one of those, or install a build that has it."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Spark already runs a task on each core.
    return onnxruntime.InferenceSession(model, options, [provider])
