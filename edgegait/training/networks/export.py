"""A trained network as a LiteRT file of signed bytes, which runs up to 3x as fast as floats."""

from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import Tensor, fx, nn
from torch.nn.utils import fuse_conv_bn_weights

from edgegait.files import atomic_path
from edgegait.training.networks.architecture import Layer

_TYPES = {"int8": 9, "int32": 2, "float32": 0}
# So few of a layer's values are clipped, for finer steps among the rest.
_KEPT_SHARE = 0.99998


class _Tracer(fx.Tracer):
    def is_leaf_module(self, m: nn.Module, module_qualified_name: str) -> bool:
        return isinstance(m, Layer) or super().is_leaf_module(m, module_qualified_name)


class _File:
    """Tensors are known by their numbers, and hold rows, columns and channels."""

    def __init__(self) -> None:
        self.graph = schema.SubGraphT(tensors=[], operators=[])
        self.model = schema.ModelT(3, [], [self.graph], buffers=[schema.BufferT()])

    def tensor(self, shape: Any, kind: str, steps: Any = None, zero: int = 0) -> int:
        tensor = schema.TensorT([int(side) for side in shape], _TYPES[kind])
        if steps is not None:
            steps = np.atleast_1d(steps).tolist()
            tensor.quantization = schema.QuantizationParametersT(
                scale=steps, zeroPoint=[zero] * len(steps)
            )
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def constant(self, values: Any, kind: str, steps: Any = None) -> int:
        number = self.tensor(np.shape(values), kind, steps)
        self.graph.tensors[number].buffer = len(self.model.buffers)
        self.model.buffers.append(schema.BufferT(np.ravel(values).astype(kind).view(np.uint8)))
        return number

    def like(self, number: int, change: Any = 0, times: Any = 1) -> int:
        """A tensor with the same steps and another shape."""
        other = self.graph.tensors[number]
        self.graph.tensors.append(
            schema.TensorT(
                (np.add(other.shape, change) * times).astype(int).tolist(),
                other.type,
                quantization=other.quantization,
            )
        )
        return len(self.graph.tensors) - 1

    def apply(self, name: str, inputs: list[int], output: int, options: Any = None) -> int:
        code, codes = getattr(schema.BuiltinOperator, name), self.model.operatorCodes
        kind = getattr(schema.BuiltinOptions, type(options).__name__[:-1]) if options else 0
        self.graph.operators.append(schema.OperatorT(len(codes), inputs, [output], kind, options))
        codes.append(schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code))
        return output

    def unfolded(self, cells: int) -> int:
        output = self.like(cells, times=(1, 2, 2, 0.25))
        return self.apply("DEPTH_TO_SPACE", [cells], output, schema.DepthToSpaceOptionsT(2))

    def convolved(self, x: int, kernel: Tensor, bias: Tensor, stride: int, output: int) -> int:
        """Into bytes, whose range starts at 0 and so is the ReLU; or into floats, as a head is."""
        weights, biases = kernel.permute(0, 2, 3, 1).numpy(), bias.numpy()
        given, made = self.graph.tensors[x], self.graph.tensors[output]
        options = schema.Conv2DOptionsT(schema.Padding.VALID, stride, stride)
        if stride > 1:
            # LiteRT's own padding would go below and to the right.
            padding = self.constant([[0, 0], [1, 0], [1, 0], [0, 0]], "int32")
            x = self.apply("PAD", [x, padding], self.like(x, (0, 1, 1, 0)))
        elif given.shape[1] == made.shape[1]:
            options.padding = schema.Padding.SAME
        if made.quantization:
            steps = np.abs(weights).max((1, 2, 3)).clip(1e-5) / 127
            sums = steps * given.quantization.scale[0]
            constants = [
                self.constant((weights / steps[:, None, None, None]).round(), "int8", steps),
                self.constant((biases / sums).round(), "int32", sums),
            ]
        else:
            x = self.apply("DEQUANTIZE", [x], self.tensor(given.shape, "float32"))
            constants = [self.constant(weights, "float32"), self.constant(biases, "float32")]
        return self.apply("CONV_2D", [x, *constants], output, options)


@torch.no_grad()
def export(network: nn.Module, planes: Tensor, steps: Tensor, path: Path) -> None:
    """`planes` are typical inputs, and `steps` the worth of a step in each of their channels."""
    traced = fx.GraphModule(network.eval(), _Tracer().trace(network))
    run = fx.Interpreter(traced, garbage_collect_values=False)
    run.run(planes)
    file, numbers = _File(), dict[Any, int]()
    first, *nodes, last = traced.graph.nodes

    def result(node: fx.Node, *, is_head: bool = False) -> int:
        values = run.env[node]
        shape = 1, *(values.shape[2:] or (1, 1)), values.shape[1]
        if is_head:
            return file.tensor(shape, "float32")
        return file.tensor(shape, "int8", np.quantile(values.numpy(), _KEPT_SHARE) / 255, -128)

    numbers[first] = file.tensor((1, *planes.shape[2:], planes.shape[1]), "int8", 1.0)
    for node in nodes:
        x = numbers[node.args[0]]
        part = traced.get_submodule(str(node.target)) if node.op == "call_module" else None
        if isinstance(part, Layer):
            norm, kernel = part.norm, part.kernel * (steps[:, None, None] if x == 0 else 1)
            assert norm.running_mean is not None and norm.running_var is not None
            fused = fuse_conv_bn_weights(
                kernel, None, norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
            )
            x = file.convolved(x, fused[0].data, fused[1].data, part.stride, result(node))
        elif isinstance(part, nn.Conv2d | nn.Linear):
            _, rows, columns, channels = file.graph.tensors[x].shape
            kernel, user = part.weight.data, next(iter(node.users))
            if isinstance(part, nn.Linear):
                kernel = kernel.view(-1, channels, rows, columns)
            output = result(node, is_head=user.op != "call_module")
            assert part.bias is not None
            x = file.convolved(x, kernel, part.bias.data, 1, output)
        elif node.name.startswith("interpolate"):
            cells = file.like(x, times=(1, 1, 1, 4))
            options = schema.ConcatenationOptionsT(3)
            x = file.unfolded(file.apply("CONCATENATION", [x] * 4, cells, options))
        elif node.name.startswith("add"):
            x = file.apply("ADD", [x, numbers[node.args[1]]], result(node), schema.AddOptionsT())
        elif node.name.startswith("pixel_shuffle"):
            x = file.unfolded(x)
        elif not isinstance(part, nn.Flatten | nn.ReLU):
            raise NotImplementedError(f"cannot export {node.name}")
        numbers[node] = x
    file.graph.inputs, file.graph.outputs = [0], [numbers[node] for node in last.all_input_nodes]
    builder = flatbuffers.Builder()
    builder.Finish(file.model.Pack(builder), b"TFL3")
    with atomic_path(path) as partial:
        partial.write_bytes(builder.Output())
