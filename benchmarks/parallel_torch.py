"""The objective of `retrofitting/sentence_model.py` in PyTorch, for `benchmarks.parallel`.

It needs only numpy and PyTorch. Index arrays are prepared before the clock starts.
"""

import json
import sys
import time
from itertools import batched

import numpy as np
import torch
from torch.nn import functional

INPUTS = dict(np.load(sys.argv[1]))
SCALE, MARGIN, RATE, INITIAL_SQUARED_SUM, STEP_BATCHES = json.loads(sys.argv[2])


def prepare_bags(batches):
    """The tokens, offsets and weights of each batch's first sentences, and then its second ones."""
    sentences = np.concatenate([np.r_[2 * pairs, 2 * pairs + 1] for pairs in batches])
    starts, lengths = INPUTS["offsets"][sentences], np.diff(INPUTS["offsets"])[sentences]
    offsets = lengths.cumsum() - lengths
    tokens = INPUTS["tokens"][(starts - offsets).repeat(lengths) + np.arange(lengths.sum())]
    return (*map(torch.tensor, (tokens.astype(np.int64), offsets, INPUTS["weights"][tokens])),)


def compute_loss(sums, sizes):
    loss = 0
    for batch in functional.normalize(sums).split([2 * size for size in sizes]):
        first, second = batch.chunk(2)
        logits = SCALE * (first @ second.T - MARGIN * torch.eye(len(first)))
        for side in (logits, logits.T):
            loss += functional.cross_entropy(side, torch.arange(len(first)), reduction="sum")
    return loss / SCALE


def train_with_optimizer(vectors, steps):
    """The usual way: sparse gradients and `Adagrad`, which keeps a sum for each dimension."""
    bag = torch.nn.EmbeddingBag.from_pretrained(vectors, freeze=False, mode="sum", sparse=True)
    scale = vectors.shape[1] ** -0.5
    optimizer = torch.optim.Adagrad(
        bag.parameters(), RATE * scale, initial_accumulator_value=INITIAL_SQUARED_SUM * scale**2
    )
    for bags, sizes in steps:
        optimizer.zero_grad()
        compute_loss(bag(*bags), sizes).backward()
        optimizer.step()


def train_gathered_rows(vectors, steps):
    """Our exact update, with dense gradients for only the rows of a step."""
    squared_sums = torch.full((len(vectors),), INITIAL_SQUARED_SUM)
    for (tokens, offsets, weights), sizes in steps:
        indices, tokens = tokens.unique(return_inverse=True)
        rows = vectors[indices].requires_grad_()
        sums = functional.embedding_bag(
            tokens, rows, offsets, mode="sum", per_sample_weights=weights
        )
        compute_loss(sums, sizes).backward()
        squared_sums[indices] += rows.grad.square().sum(1)
        factors = -RATE * squared_sums[indices].rsqrt()[:, None]
        vectors[indices] = functional.normalize(rows.detach().addcmul_(factors, rows.grad))


def measure_retrieval(vectors):
    tokens, offsets, weights = prepare_bags([INPUTS["held_out"]])
    sums = functional.embedding_bag(
        tokens, vectors, offsets, mode="sum", per_sample_weights=weights
    )
    first, second = functional.normalize(sums).chunk(2)
    hits = [(first @ second.T).argmax(axis) == torch.arange(len(first)) for axis in (0, 1)]
    return torch.cat(hits).float().mean().item()


if __name__ == "__main__":
    all_batches = np.split(INPUTS["pairs"], INPUTS["sizes"].cumsum()[:-1])
    all_steps = [
        (prepare_bags(step), list(map(len, step)))
        for step in batched(all_batches, STEP_BATCHES, strict=False)
    ]
    results = []
    for train in (train_with_optimizer, train_gathered_rows):
        matrix, start = torch.tensor(INPUTS["vectors"]), time.perf_counter()
        train(matrix, all_steps)
        name = f"PyTorch {torch.__version__}, {train.__name__}"
        results.append((name, time.perf_counter() - start, measure_retrieval(matrix.detach())))
    print(json.dumps(results))
