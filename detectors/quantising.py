"""Makes the linear layers of a transformer's encoder, in OpenVINO, multiply in 8 bits.

Each token is scaled to its own largest value as the network runs, so no input is ever clipped.
A few channels are always far larger than the rest, and would leave those too few levels; half of
that imbalance is moved into the weights (SmoothQuant, Xiao et al. 2023). Sample inputs serve only
to find those channels.
"""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEVELS = 127
LEVELS_WITHOUT_VNNI = 64  # for weights: such a CPU adds two products in 16 bits
FLOOR = 0.3  # of a usual channel's peak: one that the samples leave idle may wake for other inputs


def in_eight_bits(openvino: Any, model: Any, samples: tuple[NDArray[Any], ...], vnni: bool) -> Any:
    ops, model = openvino.opset13, model.clone()
    layers = defaultdict(list)  # by their input, which queries, keys and values share
    for node in filter(_is_linear, model.get_ordered_ops()):
        layers[node.input_value(0)].append(node)
    probes = [ops.reduce_max(ops.abs(tokens), [0, 1]) for tokens in layers]
    peaks = openvino.compile_model(openvino.Model(probes, model.get_parameters()), "CPU")(samples)

    for (tokens, nodes), peak in zip(layers.items(), peaks.values(), strict=True):
        imbalance = np.sqrt(peak + FLOOR * np.median(peak))
        balanced = ops.multiply(tokens, 1 / imbalance[None, None])
        largest = ops.maximum(
            ops.reduce_max(balanced, [2], True), ops.negative(ops.reduce_min(balanced, [2], True))
        )
        span = np.float32(-(LEVELS + 1) / LEVELS), np.float32(1)
        rounded = ops.fake_quantize(ops.divide(balanced, largest), *span, *span, levels=256)
        for node in nodes:
            weights = node.input_value(1).get_node().get_data() * imbalance
            product = (_product if vnni else _product_without_vnni)(ops, rounded, weights)
            node.output(0).replace(ops.multiply(product, largest).output(0))

    for node in filter(_is_embedding, model.get_ordered_ops()):
        halved = node.input_value(0).get_node().get_data().astype(np.float16)
        node.input(0).replace_source_output(ops.convert(ops.constant(halved), "f32").output(0))
    return model


def _product(ops: Any, tokens: Any, weights: NDArray[np.float32]) -> Any:
    return ops.matmul(tokens, _in_steps(ops, weights, LEVELS), False, True)


def _product_without_vnni(ops: Any, tokens: Any, weights: NDArray[np.float32]) -> Any:
    """As a convolution, for which alone OpenVINO has a fast 8-bit kernel there."""
    kernel, turn = _in_steps(ops, weights[..., None], LEVELS_WITHOUT_VNNI), [0, 2, 1]
    convolved = ops.convolution(ops.transpose(tokens, turn), kernel, [1], [0], [0], [1])
    return ops.transpose(convolved, turn)


def _in_steps(ops: Any, weights: NDArray[np.float32], levels: int) -> Any:
    steps = np.abs(weights).max(axis=1, keepdims=True).clip(1e-12) / levels
    whole = ops.constant(np.round(weights / steps).astype(np.int8))
    return ops.multiply(ops.convert(whole, "f32"), steps)


def _is_embedding(node: Any) -> bool:
    """A multilingual vocabulary's table is four times the size of the 8-bit layers."""
    return bool(
        node.get_type_name() == "Gather"
        and node.input_value(0).get_node().get_type_name() == "Constant"
        and node.get_element_type().is_real()
    )


def _is_linear(node: Any) -> bool:
    """Whether it is a torch `Linear` of the encoder. With the head too, OpenVINO is slower."""
    return bool(
        node.get_type_name() == "MatMul"
        and node.get_attributes()["transpose_b"]
        and node.input_value(1).get_node().get_type_name() == "Constant"
        and ".encoder." in node.get_friendly_name()
    )
