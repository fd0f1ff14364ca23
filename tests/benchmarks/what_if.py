"""What `what_if` costs, in plain decisions of the same patient: python -m tests.benchmarks.what_if"""

from functools import partial
from statistics import median
from time import process_time
from timeit import repeat

from epicrisis.catalog import load_all
from tests.support import examples

for name, decider in load_all().items():
    for reference, inputs in examples(name).items():
        plain, asked = (
            median(repeat(partial(decider.decide, inputs, what_if=what_if), timer=process_time, number=1, repeat=21))
            for what_if in (False, True)
        )
        print(f"{name:18} {reference:28} {1000 * asked:6.1f} ms of CPU, {asked / plain:4.0f} decisions")
