"""GPT-2 in PyTorch: prints tests/logits.txt by the transformers library, or times decoding in a CUDA graph."""

import argparse
import statistics
import time

import torch
import transformers
from torch.nn import functional

PROMPT = "The quick brown fox jumps over the"
STEPS = 4
# Only every so-manyth logit is kept.
STRIDE = 211


def print_logits(name: str) -> None:
    tokens = transformers.AutoTokenizer.from_pretrained(name)(PROMPT).input_ids
    model = transformers.GPT2LMHeadModel.from_pretrained(name).double().eval()
    print(f"# From reference.py, with transformers {transformers.__version__} on a CPU in f64.")
    for _ in range(STEPS):
        logits = model(torch.tensor([tokens])).logits[0, -1]
        tokens.append(int(logits.argmax()))
        print(tokens[-1], " ".join(f"{logit:.5f}" for logit in logits[::STRIDE].tolist()))


def tokens_a_second(count: int, prompt: int = 16) -> float:
    """Decodes with seeded weights and a static cache that is no longer than the text."""
    torch.manual_seed(1)
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).cuda().eval().transformer
    room = prompt + count + 1
    caches = torch.zeros(len(model.h), 2, 12, room, 64, device="cuda")
    token, place = (torch.zeros(1, dtype=torch.long, device="cuda") for _ in range(2))
    places = torch.arange(room, device="cuda")

    def step(is_fused: bool) -> None:
        x = model.wte(token) + model.wpe(place)
        mask = torch.where(places <= place, 0.0, -torch.inf)[None, None]
        for block, cache in zip(model.h, caches):
            parts = block.attn.c_attn(block.ln_1(x)).view(3, 12, 1, 64)
            cache.index_copy_(2, place, parts[1:])
            if is_fused:
                y = functional.scaled_dot_product_attention(parts[:1], cache[:1], cache[1:], mask[None])
            else:
                y = torch.baddbmm(mask, parts[0], cache[0].mT, alpha=0.125).softmax(-1) @ cache[1]
            x = x + block.attn.c_proj(y.reshape(1, 768))
            x = x + block.mlp.c_proj(functional.gelu(block.mlp.c_fc(block.ln_2(x)), approximate="tanh"))
        token.copy_((model.ln_f(x) @ model.wte.weight.T).argmax(-1))
        place.add_(1)

    def speed(is_fused: bool) -> float:
        place.fill_(0)
        step(is_fused)
        graph, times = torch.cuda.CUDAGraph(), []
        with torch.cuda.graph(graph):
            step(is_fused)
        for _ in range(5):
            place.fill_(prompt)
            start = time.perf_counter()
            for _ in range(count):
                graph.replay()
                token.item()
            times.append(time.perf_counter() - start)
        return count / statistics.median(times)

    return max(speed(True), speed(False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="distilbert/distilgpt2")
    parser.add_argument("--time", action="store_true", help="time f32 on the GPU, at batch 1")
    parser.add_argument("--tokens", type=int, default=20)
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    if arguments.time:
        print(f"{tokens_a_second(arguments.tokens):.0f} tokens a second")
    else:
        print_logits(arguments.model)


if __name__ == "__main__":
    main()
