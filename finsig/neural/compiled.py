"""Compile a BERT encoder to a graph for ONNX Runtime, which on a CPU is faster than torch and far lighter.

The linear layers multiply in int8. A result never depends on the other inputs in its batch: each token's vector is
quantised with a separate scale, and only inputs of equal length run together, so nothing is padded.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import onnx
import onnxruntime
import pyarrow

R = TypeVar("R")

_INPUT = "embedded"
_ACTIVATION_STEPS, _ZERO_POINT = 127, 128
"""An activation is quantised to an unsigned byte, with 127 steps on each side of the value 128 that stands for 0."""
_WEIGHT_STEPS = 63
"""The steps on each side of zero for a quantised weight. With more, the sums overflow on a CPU without VNNI."""
_BATCH_TOKENS = 512


def can_compile(config: Mapping[str, Any]) -> bool:
    required = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
    return config.get("model_type") == "bert" and all(
        config.get(name, value) == value for name, value in required.items()
    )


def quantised(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a linear layer's weights in int8 and a scale for each row. Multiplying them gives the rounded weights."""
    scales = np.abs(weight).max(axis=1, keepdims=True, initial=1e-12) / _WEIGHT_STEPS
    return np.round(weight / scales).astype(np.int8), scales


class CompiledBert:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self.words, self._positions, self.types = (
            weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Each thread runs whole batches instead, so that no thread waits.
        model = _Graph(config, weights).encoder().SerializeToString()
        self._session = onnxruntime.InferenceSession(
            model,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused operator is several times slower than its parts.
        )

    def run(
        self, lengths: Sequence[int], embed: Callable[[int], np.ndarray], read: Callable[[np.ndarray], R]
    ) -> list[R]:
        """Encode each input, and return the result of `read` on its last hidden layer.

        `lengths` has each input's number of tokens. `embed` takes the index of an input and returns the embeddings of
        its tokens, to which the position embeddings are added here.
        """

        def run_batch(batch: list[int]) -> dict[int, R]:
            embedded = np.stack([embed(index) for index in batch]) + self._positions[: lengths[batch[0]]]
            return dict(zip(batch, map(read, self._session.run(None, {_INPUT: embedded})[0]), strict=True))

        results: dict[int, R] = {}
        # Arrow's CPU count follows OMP_NUM_THREADS, which Spark sets so that a task uses only one core.
        with ThreadPoolExecutor(pyarrow.cpu_count()) as threads:
            for batch_results in threads.map(run_batch, _batches(lengths)):
                results |= batch_results
        return [results[index] for index in range(len(lengths))]


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    indices_by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        indices_by_length[length].append(index)
    for length, indices in indices_by_length.items():
        size = max(1, _BATCH_TOKENS // length)
        yield from (indices[first : first + size] for first in range(0, len(indices), size))


class _Graph:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self._config, self._weights = config, weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def encoder(self) -> onnx.ModelProto:
        state = self._layer_norm(_INPUT, "embeddings")
        for layer in range(self._config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{layer}")
        shape: Sequence[int | str] = ("inputs", "tokens", self._config["hidden_size"])
        inputs, outputs = (
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)] for name in (_INPUT, state)
        )
        graph = onnx.helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        operators = [onnx.helper.make_opsetid("", 20), onnx.helper.make_opsetid("com.microsoft", 1)]
        return onnx.helper.make_model(graph, opset_imports=operators, ir_version=9)

    def _layer(self, state: str, name: str) -> str:
        projected = self._linear(state, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *projected, domain="com.microsoft", num_heads=heads)
        state = self._add_and_norm(state, attended, f"{name}.attention.output")
        widened = self._node("Gelu", *self._linear(state, f"{name}.intermediate.dense"))
        return self._add_and_norm(state, widened, f"{name}.output")

    def _add_and_norm(self, state: str, update: str, name: str) -> str:
        return self._layer_norm(self._node("Add", state, *self._linear(update, f"{name}.dense")), name)

    def _linear(self, state: str, *names: str) -> Iterator[str]:
        """Apply each of the named linear layers to `state`, which is quantised once for all of them."""
        step, zero = (
            self._constant(np.array(1 / _ACTIVATION_STEPS, np.float32)),
            self._constant(np.array(_ZERO_POINT, np.uint8)),
        )
        largest = self._node("ReduceMax", self._node("Abs", state), self._constant(np.array([-1])))
        rounded = self._node("QuantizeLinear", self._node("Div", state, largest), step, zero)
        for name in names:
            weight, scales = (self._constant(array.T.squeeze()) for array in quantised(self._weights[f"{name}.weight"]))
            product = self._node("MatMulIntegerToFloat", rounded, weight, step, scales, zero, domain="com.microsoft")
            yield self._node("Add", self._node("Mul", product, largest), self._constant(self._weights[f"{name}.bias"]))

    def _layer_norm(self, state: str, name: str) -> str:
        scale, bias = (self._constant(self._weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        return self._node("LayerNormalization", state, scale, bias, epsilon=self._config.get("layer_norm_eps", 1e-12))

    def _constant(self, values: np.ndarray) -> str:
        name = f"constant-{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(values, name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node-{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name
