"""What word lists of 10,000 entries cost, as a share of the time that `Detector.score` takes without them.

python benchmarks/word_lists.py DATA_FOLDER
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

from umbrage import Detector
from umbrage.corpus.selection import evaluation_examples
from umbrage.evaluation.breakdowns import JIGSAW


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main(folder: Path) -> None:
    rng = Random(0)
    texts = [example.text for example in evaluation_examples(JIGSAW, "dev", folder)]
    # Words of the texts themselves, so that far more match than in real use.
    entries = rng.sample(
        sorted({word for text in texts for word in text.split() if word.isalpha()} - {"URL"}), 10_000
    )
    texts = rng.sample(texts, 500)
    plain, listed = Detector(threads=1), Detector(threads=1, allow=entries[:5_000], block=entries[5_000:])
    # The lists' own step is timed alone, since it is smaller than the noise in a whole run.
    matching = seconds(lambda: [listed._reader._word_lists.screen(text) for text in texts])
    print(f"The lists add {matching / seconds(lambda: plain.score(texts)):.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
