"""The parts of the loss from never retraining, from a backtest's tables once its runs are gone.

python -m benchmarks.loss_parts results/jnlpba

The tables hold means over seeds, which give the parts but not their intervals.
"""

import sys
from pathlib import Path

import pandas as pd


def main(folder: Path) -> None:
    """Print the loss from never retraining, and how much of it is age and fewer labels."""
    windows = pd.read_csv(folder / "age.csv")
    first_model = windows[windows["origin"] == windows["origin"].iloc[0]]
    age = -first_model["f1_minus_fresh"].mean()
    never = pd.read_csv(folder / "retraining.csv")["loss"].iloc[-1]
    print(
        f"Never retraining loses {never:.2f}: {age:.2f} by age, {never - age:.2f} by fewer labels"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
