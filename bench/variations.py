"""Prints what a rule of one's own, a schedule and many seeds cost, as multiples of a plain grid's time.

    python bench/variations.py

Each time is the median of three whole commands. Needs only Go.
"""

import re

from harness import Tracker, built, print_header, print_row

DATA = {
    "Dense": "rows = 20_000\nfeatures = 200",
    "Sparse": "rows = 20_000\nfeatures = 5000\ndensity = 0.006",
}

TORCH_MOMENTUM = """[[method]]
name = "own"
step = '''
m = beta * m + gradient(x)
x = x - eta * m
'''
"""


def grid(data: str, rule: str = "", schedule: str = "constant", seeds: int = 1) -> str:
    """Returns 64 runs of heavy ball, or of the rule named own."""
    eta = "{ log = [1e-3, 0.1], count = 64 }" if seeds == 1 else "0.01"
    return f"""iterations = 2_000_000
        log_every = 1000
        evaluate_every = 500_000
        seeds = {seeds}
        confirm = 0
        {rule}
        [[problem]]
        model = "logistic"
        {data}
        scale = "rows"
        l2 = 1e-5
        [[sweep]]
        methods = "{"own" if rule else "sgdm"}"
        eta = {eta}
        beta = 0.9
        schedule = "{schedule}"
        """


def pasted(tracker: Tracker) -> str:
    """Returns the text of sgdm under another name."""
    return re.sub(r'(?m)^name = "sgdm"', 'name = "own"', tracker.call("methods", "sgdm").output)


def main() -> None:
    with built() as tracker:
        print_header("Data", "sgdm, s", "Pasted", "PyTorch's", "Cosine", "64 seeds")
        for name, data in DATA.items():
            plain = tracker.run(grid(data)).seconds
            variations = [
                grid(data, rule=pasted(tracker)),
                grid(data, rule=TORCH_MOMENTUM),
                grid(data, schedule="cosine"),
                grid(data, seeds=64),
            ]
            print_row(name, f"{plain:.2f}", *(f"{tracker.run(text).seconds / plain:.2f}" for text in variations))


if __name__ == "__main__":
    main()
