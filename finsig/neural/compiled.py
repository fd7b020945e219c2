"""A BERT encoder's weights as a graph for ONNX Runtime, which on a CPU is faster than torch and far lighter.

Each input runs alone, so nothing is padded, and no result depends on a batch.
"""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import onnx
import onnxruntime

_INPUT = "embedded"


def can_compile(config: Mapping[str, Any]) -> bool:
    usual = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
    return config.get("model_type") == "bert" and all(config.get(name, one) == one for name, one in usual.items())


class CompiledBert:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self.words, self._positions, self._types = (
            weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # One input is too little to share out.
        model = _Graph(config, weights).encoder().SerializeToString()
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def states(self, embedded: np.ndarray, types: np.ndarray | int = 0) -> np.ndarray:
        """The last layer's vector for each piece of one input, given the pieces' own embeddings."""
        placed = embedded + self._positions[: len(embedded)] + self._types[types]
        return self._session.run(None, {_INPUT: placed[None]})[0][0]


def on_own_cores() -> ThreadPoolExecutor:
    """Spark sets the variable, so that a task keeps to its core."""
    return ThreadPoolExecutor(int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1))


class _Graph:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self._config, self._weights = config, weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def encoder(self) -> onnx.ModelProto:
        state = self._normalised(_INPUT, "embeddings")
        for layer in range(self._config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{layer}")
        shape: Sequence[int | str] = (1, "pieces", self._config["hidden_size"])
        given, result = (
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)] for name in (_INPUT, state)
        )
        graph = onnx.helper.make_graph(self._nodes, "bert", given, result, self._constants)
        operators = [onnx.helper.make_opsetid("", 20), onnx.helper.make_opsetid("com.microsoft", 1)]
        return onnx.helper.make_model(graph, opset_imports=operators, ir_version=9)

    def _layer(self, state: str, name: str) -> str:
        projected = [self._linear(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *projected, domain="com.microsoft", num_heads=heads)
        state = self._added(state, attended, f"{name}.attention.output")
        widened = self._node("Gelu", self._linear(state, f"{name}.intermediate.dense"))
        return self._added(state, widened, f"{name}.output")

    def _added(self, state: str, update: str, name: str) -> str:
        return self._normalised(self._node("Add", state, self._linear(update, f"{name}.dense")), name)

    def _linear(self, state: str, name: str) -> str:
        product = self._node("MatMul", state, self._constant(self._weights[f"{name}.weight"].T))
        return self._node("Add", product, self._constant(self._weights[f"{name}.bias"]))

    def _normalised(self, state: str, name: str) -> str:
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
