"""Writes the data for `cargo xtask conformance blas --set gemm` and `--set quick`.

Upstream's files expand to far more work than an emulator can do. This keeps a seeded sample of the
small cases of each test, and of GEMM's every case about bad arguments, NaNs and empty depths.
Its arguments are the set's name, upstream's `clients` folder and the file to write.
"""

import glob
import random
import re
import sys
from collections import defaultdict

which, clients, output = sys.argv[1:]
sys.path.insert(0, f"{clients}/common")
import rocblas_gentest as upstream

# It knows its enumerations by their being defined in the main module.
upstream.__name__ = "__main__"

if which == "gemm":
    FILES = "gemm_gtest.yaml", "gemm_batched_gtest.yaml", "gemm_strided_batched_gtest.yaml"
    CATEGORIES = ["quick", "pre_checkin"]
    # The others need Tensile: gemm_ex3, and the lists of its solutions.
    FUNCTIONS = re.compile(r"gemm(_batched|_strided_batched)?(_ex)?(_bad_arg)?")
    KEPT_WHOLE = re.compile(r"bad_arg|invalid|NaN|zerok")
    # Cases taken for each test, function and choice of types.
    SAMPLE = 4
else:
    FILES = sorted(set(glob.glob("*_gtest.yaml", root_dir=f"{clients}/gtest")) - {"rocblas_gtest.yaml"})
    CATEGORIES = ["quick"]
    FUNCTIONS = re.compile(r"(?!.*(ex3|get_solutions)).*")
    KEPT_WHOLE = re.compile(r"(?!)")
    SAMPLE = 1
DRAWS = 5 * SAMPLE
MOST_MULTIPLICATIONS = 1 << 22
MOST_ELEMENTS = 1 << 20


def is_small(case):
    m, n, k, batch = (max(case[size], 1) for size in ("M", "N", "K", "batch_count"))
    longest = max(m, n, k)
    leading = max(longest, *(case.get(f"ld{matrix}", 0) for matrix in "abcd"))
    stride = max(leading * longest, *(case.get(f"stride_{matrix}", 0) for matrix in "abcd"))
    return m * n * k * batch <= MOST_MULTIPLICATIONS and stride * batch <= MOST_ELEMENTS


def is_kept_whole(case):
    return KEPT_WHOLE.search(f"{case.get('name')} {case.get('function')}")


def one_of(value):
    """The value with each of its lists and ranges cut down to one item."""
    if isinstance(value, list):
        return [one_of(chance.choice(value))]
    if isinstance(value, dict):
        return {key: one_of(item) for key, item in value.items()}
    if isinstance(value, str) and (span := upstream.INT_RANGE_RE.match(value)):
        return chance.randrange(int(span[1]), int(span[2]) + 1, int(span[3] or 1))
    return value


def thinned(test):
    """Some of a test's combinations for each function and type. Listing them all takes minutes."""
    if is_kept_whole(test):
        return [test]
    whole = {key: test[key] for key in ("function", "precision") if key in test}
    return [one_of(test) | whole for _ in range(DRAWS)]


def collect(case):
    if FUNCTIONS.fullmatch(case["function"]) and (is_kept_whole(case) or is_small(case)):
        kind = tuple(case[key] for key in ("name", "function", "a_type", "c_type", "compute_type"))
        groups[kind].append(dict(case))


write, upstream.instantiate = upstream.instantiate, collect
chance = random.Random(1036)
with open(output, "wb") as data:
    for name in FILES:
        groups = defaultdict(list)
        source = open(f"{clients}/gtest/{name}")
        upstream.args.update(infile=source, outfile=data, includes=[f"{clients}/include"])
        for document in filter(None, upstream.get_yaml_docs()):
            tests = [test for test in document.get("Tests", []) if test.get("category") in CATEGORIES]
            document["Tests"] = [copy for test in tests for copy in thinned(test)]
            upstream.process_doc(document)
        for cases in groups.values():
            takes_all = is_kept_whole(cases[0]) or len(cases) <= SAMPLE
            for case in cases if takes_all else chance.sample(cases, SAMPLE):
                write(case)
