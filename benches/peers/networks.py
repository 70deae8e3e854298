"""The LSTM and the back-propagation network, beside ONNX Runtime and PyTorch."""

import copy
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

from .timing import Row, Rows, agree, best_ns, measure

# Layers, units and window.
SHAPES = [[1, 16, 8], [2, 32, 24], [2, 50, 17], [3, 64, 48]]


def limit(size: str, ours: Any, multiply_adds: int) -> Row:
    """The time of the products alone, at the rate of a loop that does nothing else."""
    timing = measure("multiply-adds", [], [])["ours"]
    return Row(
        size, "arithmetic limit", ours["ns"], multiply_adds * timing["ns"] / timing["result"]
    )


def lstm_multiply_adds(shape: list[int], training: bool) -> int:
    """Of one window. Its first step has no earlier state, and its inputs need no slopes."""
    layers, hidden, window = shape
    between = 4 * hidden**2 * (layers * (window - 1) + (layers - 1) * window) + hidden
    return 3 * between + 8 * hidden * window if training else between + 4 * hidden * window


class Lstm(torch.nn.Module):
    def __init__(self, layers: int, hidden: int) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(1, hidden, layers)
        self.head = torch.nn.Linear(hidden, 1)
        for name, bias in self.lstm.named_parameters():
            if name.startswith("bias_hh"):
                bias.requires_grad_(False).zero_()

    def forward(self, windows: torch.Tensor) -> Any:
        return self.head(self.lstm(windows)[0][-1])


def load(model: torch.nn.Module, weights: dict[str, list[float]]) -> None:
    ours = [weights.get(name.removeprefix("lstm.")) for name, _ in model.named_parameters()]
    for parameter, values in zip(model.parameters(), ours, strict=True):
        if values:
            parameter.data = torch.tensor(values).reshape(parameter.shape)


def onnx_session(model: Lstm, shape: tuple[int, ...]) -> Any:
    """The model as ONNX's own fused LSTM nodes."""
    state = {name: value.numpy() for name, value in model.state_dict().items()}
    constants = {"axis": np.array([1]), "w": state["head.weight"].T, "b": state["head.bias"]}
    nodes, hidden = [], model.lstm.hidden_size

    def gates(name: str) -> Any:
        first, forget, candidate, output = np.split(state[f"lstm.{name}"], 4)
        return np.concatenate([first, output, forget, candidate])[None]

    for n in range(model.lstm.num_layers):
        constants[f"w{n}"], constants[f"r{n}"] = gates(f"weight_ih_l{n}"), gates(f"weight_hh_l{n}")
        constants[f"b{n}"] = np.c_[gates(f"bias_ih_l{n}"), gates(f"bias_hh_l{n}")]
        is_last, inputs = n + 1 == model.lstm.num_layers, [f"{name}{n}" for name in "xwrb"]
        outputs = ["", "last"] if is_last else [f"y{n}"]
        nodes.append(helper.make_node("LSTM", inputs, outputs, hidden_size=hidden))
        if not is_last:
            nodes.append(helper.make_node("Squeeze", [f"y{n}", "axis"], [f"x{n + 1}"]))
    nodes.append(helper.make_node("MatMul", ["last", "w"], ["product"]))
    nodes.append(helper.make_node("Add", ["product", "b"], ["y"]))
    graph = helper.make_graph(
        nodes,
        "lstm",
        [helper.make_tensor_value_info("x0", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    proto = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(proto.SerializeToString(), options)


def lstm_job(job: str, shape: list[int], batch: int) -> tuple[Any, Lstm, torch.Tensor, str]:
    windows = np.random.default_rng(0).normal(size=(batch, shape[2]))
    ours, model = measure(job, shape, windows)["ours"], Lstm(*shape[:2])
    load(model, ours["result"]["weights"])
    by_step = torch.tensor(windows.T[:, :, None]).float().contiguous()
    return ours, model, by_step, f"{shape[0]}x{shape[1]} window {shape[2]} batch {batch}"


def lstm_predict(batch: int = 1) -> Rows:
    for shape in SHAPES:
        ours, model, windows, size = lstm_job("lstm-predict", shape, batch)
        session = onnx_session(model, tuple(windows.shape))
        # Bound buffers spare it the conversions of a plain call.
        binding, outputs = session.io_binding(), np.zeros((1, batch, 1), np.float32)
        binding.bind_cpu_input("x0", windows.numpy())
        binding.bind_ortvalue_output("y", onnxruntime.OrtValue.ortvalue_from_numpy(outputs))
        yield Row(
            size, "ONNX Runtime", ours["ns"], best_ns(partial(session.run_with_iobinding, binding))
        )
        agree(ours["result"]["values"], outputs, 1e-4)
        with torch.inference_mode():
            run = partial(model.eval(), windows)
            agree(ours["result"]["values"], run().numpy(), 1e-4)
            theirs = best_ns(run)
        yield Row(size, "PyTorch", ours["ns"], theirs)
        yield limit(size, ours, batch * lstm_multiply_adds(shape, False))


def lstm_batch() -> Rows:
    return lstm_predict(batch=256)


def training(
    ours: Any, model: torch.nn.Module, inputs: torch.Tensor, labels: torch.Tensor
) -> float:
    """One AdamW step, unclipped, which spares the peer some of our work."""
    learned = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(learned, 1e-3, weight_decay=0.01, fused=True)

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        loss: Any = torch.nn.functional.mse_loss(model(inputs), labels)
        loss.backward()
        optimiser.step()
        return torch.Tensor.detach(loss)

    agree(ours["result"]["values"], [step().item(), step().item()], 1e-3)
    return best_ns(step)


def lstm_train() -> Rows:
    for shape, batch in zip([[2, 32, 2], *SHAPES[1:]], [32, 64, 37, 128], strict=True):
        ours, model, windows, size = lstm_job("lstm-train", shape, batch)
        # Which of its two kernels is faster depends on the size and on the processor.
        times = []
        for is_enabled in [False, True]:
            torch.backends.mkldnn.enabled = is_enabled
            times.append(training(ours, copy.deepcopy(model), windows, windows[0]))
        yield Row(size, "PyTorch", ours["ns"], min(times))
        yield limit(size, ours, batch * lstm_multiply_adds(shape, True))


def bp_train() -> Rows:
    for widths, batch in [
        ([5, 16, 1], 32),
        ([40, 64, 64, 1], 128),
        ([33, 100, 50, 1], 77),
        ([256, 192, 96, 1], 1024),
    ]:
        inputs = np.random.default_rng(0).normal(size=(batch, widths[0]))
        ours = measure("bp-train", widths, inputs)["ours"]
        layers = [torch.nn.Linear(*pair) for pair in pairwise(widths)]
        load(torch.nn.ModuleList(layers), ours["result"]["weights"])
        model = torch.nn.Sequential(
            *[part for layer in layers for part in (layer, torch.nn.ReLU(True))][:-1]
        )
        tensor, size = torch.tensor(inputs).float(), f"{'-'.join(map(str, widths))} batch {batch}"
        yield Row(size, "PyTorch", ours["ns"], training(ours, model, tensor, tensor[:, :1]))
        products = [a * b for a, b in pairwise(widths)]
        yield limit(size, ours, batch * (3 * sum(products) - products[0]))
