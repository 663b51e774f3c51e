"""Does faceveil's work with numpy and faiss on one core, and prints the times in Go's benchmark format.

Each argument names a figure, such as One/cosine/512 or Read/csv. A figure is the best of several runs.
"""

import io
import json
import os
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import lru_cache
from typing import Any

# OpenBLAS reads these as it loads. The first two would tie it to a slower kernel than it picks for itself.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

import faiss
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# A transform takes one embedding or a stack of them. Only single bits are packed, which spares the peer some work.
Transform = Callable[[Array], Array]

BATCH = 256
random = np.random.default_rng(1)


def normal(*shape: int) -> Array:
    return random.standard_normal(shape, dtype=np.float32)


def masked(count: int, modulus: int, quantise: Transform) -> Transform:
    kind = np.uint8 if modulus <= 16 else np.uint16
    factors = random.choice([a for a in range(modulus) if np.gcd(a, modulus) == 1], count).astype(kind)
    shifts = random.integers(modulus, size=count, dtype=kind)

    def transform(x: Array) -> Array:
        symbols = quantise(x).astype(kind, copy=False) * factors + shifts
        return symbols - symbols // modulus * modulus  # numpy has vector code for //, but not for %

    return transform


def signs(matrix: Array) -> Transform:
    mask = random.integers(256, size=(len(matrix) + 7) // 8, dtype=np.uint8)
    return lambda x: np.packbits(x @ matrix.T < 0, axis=-1) ^ mask


def sign_pairs(dim: int, count: int, modulus: int) -> Transform:
    matrix = normal(2 * count, dim)

    def quantise(x: Array) -> Array:
        bits = (x @ matrix.T < 0).view(np.uint8)
        return 2 * bits[..., :count] + bits[..., count:]

    return masked(count, modulus, quantise)


def cells(dim: int, count: int) -> Transform:
    # With 30 added, truncation rounds down, and the masked cell still fits a byte.
    matrix, offsets = normal(count, dim), 30 + random.random(count, dtype=np.float32)
    return masked(count, 3, lambda x: (x / np.linalg.norm(x, axis=-1, keepdims=True)) @ matrix.T + offsets)


def largest_projection(dim: int, count: int, among: int) -> Transform:
    matrix = normal(count * among, dim)
    return masked(count, among, lambda x: (x @ matrix.T).reshape(-1, count, among).argmax(axis=-1))


def largest_product(dim: int, count: int) -> Transform:
    window = min(128, dim // 2)
    left, right = random.permuted(np.tile(np.arange(dim), (2, count, 1)), axis=-1)[..., :window].copy()

    # Row by row, the products stay in the cache.
    def quantise(x: Array) -> Array:
        return np.array([(row.take(left) * row.take(right)).argmax(axis=-1) for row in np.atleast_2d(x)])

    return masked(count, window, quantise)


def fastest(work: Callable[[], object]) -> float:
    """Seconds for the best of 3 to 200 runs, as many as fit a quarter of a second."""
    first = timeit.timeit(work, number=1)
    return min(first, *timeit.repeat(work, number=1, repeat=max(2, min(200, int(0.25 / first)))))


@lru_cache(maxsize=1)
def prepared(scheme: str, dim: str) -> tuple[Transform, Array]:
    return SCHEMES[scheme][0](int(dim)), normal(BATCH, int(dim))


def one(scheme: str, dim: str) -> float:
    transform, rows = prepared(scheme, dim)
    row = rows[0]
    return fastest(lambda: transform(row))


def batched(scheme: str, dim: str) -> float:
    transform, rows = prepared(scheme, dim)
    return fastest(lambda: transform(rows)) / BATCH


def set_up(scheme: str, dim: str) -> float:
    return fastest(lambda: SCHEMES[scheme][0](int(dim)))


def hamming_search(codes: Array) -> float:
    index = faiss.IndexBinaryFlat(8 * codes.shape[1])
    index.add(codes)
    return fastest(lambda: index.search(codes, 1)) / len(codes) ** 2


def group_search(templates: Array) -> float:
    groups = templates.reshape(BATCH, 50, 60)
    return fastest(lambda: ((groups == groups[0]).sum(axis=2, dtype=np.uint8) > 28).sum(axis=1)) / BATCH


def symbol_search(templates: Array) -> float:
    # With a bit for each value of each symbol, the Hamming distance is twice the number of unequal symbols.
    one_hot = templates[..., None] == np.arange(int(templates.max()) + 1)
    by_numpy = fastest(lambda: (templates == templates[0]).sum(axis=1, dtype=np.uint16)) / BATCH
    return min(by_numpy, hamming_search(np.packbits(one_hot.reshape(BATCH, -1), axis=1)))


# For each scheme, its transform at a dimension, and the time of one comparison among all pairs of a batch.
SCHEMES: dict[str, tuple[Callable[[int], Transform], Callable[[Array], float]]] = {
    "sign": (lambda dim: signs(normal(8192, dim)), hamming_search),
    "cosine": (lambda dim: sign_pairs(dim, 5000, 3), symbol_search),
    "euclidean": (lambda dim: cells(dim, 5000), symbol_search),
    "euclidean:k=10000": (lambda dim: cells(dim, 10000), symbol_search),
    "grp": (lambda dim: largest_projection(dim, 300, 16), symbol_search),
    "urp": (lambda dim: largest_product(dim, 600), symbol_search),
    "biohash": (lambda dim: signs(np.linalg.qr(normal(dim, dim))[0]), hamming_search),
    "abh": (lambda dim: sign_pairs(dim, 3000, 4), group_search),
}


def match(scheme: str, dim: str) -> float:
    transform, rows = prepared(scheme, dim)
    return SCHEMES[scheme][1](transform(rows))


def read(form: str) -> float:
    """One row of 512 values, from memory to checked float32."""
    count, row = 2000, normal(512) / 512**0.5
    text, npy = ",".join(map(repr, row.tolist())), io.BytesIO()
    np.save(npy, np.tile(row, (count, 1)))
    npy_file, csv_lines, json_lines = npy.getvalue(), [text] * count, [f'{{"id":"a","embedding":[{text}]}}'] * count
    readers: dict[str, Callable[[], Array]] = {
        "npy32": lambda: np.load(io.BytesIO(npy_file)),
        "csv": lambda: np.loadtxt(csv_lines, delimiter=",", dtype=np.float32),
        "jsonl": lambda: np.array([json.loads(line)["embedding"] for line in json_lines], dtype=np.float32),
    }
    return fastest(lambda: np.isfinite(readers[form]()).all()) / count


def start() -> float:
    """The least that any script costs."""
    return fastest(lambda: subprocess.run([sys.executable, "-c", "import numpy"], check=True))


FIGURES: dict[str, Callable[..., float]] = {
    "One": one,
    "Batched": batched,
    "SetUp": set_up,
    "Match": match,
    "Read": read,
    "Start": start,
}

if __name__ == "__main__":
    print(f"peers: numpy {np.__version__}, faiss {faiss.__version__}")
    # This order keeps the figures of one matrix together, so that it is drawn once.
    for name in sorted(sys.argv[1:], key=lambda name: name.split("/")[1:]):
        figure, *arguments = name.split("/")
        print(f"Benchmark{name} 1 {FIGURES[figure](*arguments) * 1e9:.1f} ns/op")
