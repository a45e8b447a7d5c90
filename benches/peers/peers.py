"""Times PyTorch and CuPy for the array and attention benchmarks, and prints microseconds as JSON."""

import json
import statistics
import sys
from collections.abc import Callable
from typing import Any

import torch

CALLS = 20


def microseconds(work: Callable[[], object]) -> float:
    """As `time` in mod.rs. Both libraries use the default stream."""
    times: list[float] = []
    for _ in range(10):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        work()
        start.record()
        for _ in range(CALLS):
            work()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) * 1e3 / CALLS)
    return statistics.median(times[1:])


def rows(library: Any, x: Any, y: Any) -> list[float]:
    work: list[Callable[[], object]] = [
        lambda: x + y,
        lambda: library.tanh(2 * x + y[0]) * y,
        lambda: x.T + y,
        lambda: ((x - y) ** 2).sum(0),
        lambda: ((x - y) ** 2).sum(1),
        lambda: x.argmin(1),
    ]
    return [microseconds(each) for each in work]


def arrays(side: int) -> dict[str, list[float]]:
    import cupy

    x, y = (torch.rand(side, side, device="cuda") for _ in range(2))
    return {"PyTorch": rows(torch, x, y), "CuPy": rows(cupy, cupy.asarray(x), cupy.asarray(y))}


def attention(case: str) -> float:
    """`case` is like `f16:8x12x1024x64`. In 16 bits the flash kernel is asked for."""
    name, shape = case.split(":")
    kind = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}[name]
    sizes = [int(size) for size in shape.split("x")]
    q, k, v = (torch.rand(sizes, device="cuda", dtype=kind) * 2 - 1 for _ in range(3))
    backends = torch.nn.attention.SDPBackend
    with torch.nn.attention.sdpa_kernel(backends.EFFICIENT_ATTENTION if name == "f32" else backends.FLASH_ATTENTION):
        return microseconds(lambda: torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True))


def main() -> None:
    if sys.argv[1] == "array":
        print(json.dumps(arrays(int(sys.argv[2]))))
    else:
        print(json.dumps({"PyTorch": [attention(case) for case in sys.argv[2:]]}))


if __name__ == "__main__":
    main()
