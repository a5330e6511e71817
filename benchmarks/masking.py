"""How much `Detector.mask` hides of toxic dev rows, and how often words alone are not enough.

python benchmarks/masking.py DATA_FOLDER [ROWS_A_SET]
"""

import sys
from pathlib import Path
from random import Random

from umbrage import Detector
from umbrage.corpus.selection import evaluation_examples
from umbrage.detection.masking import Masker
from umbrage.evaluation.breakdowns import FAMILIAR, JIGSAW


def main(folder: Path, rows: int = 200) -> None:
    detector = Detector()
    masker = Masker(detector._reader, detector._decoder, detector.threshold)
    texts = []
    for name in (JIGSAW, *FAMILIAR):
        examples = evaluation_examples(name, "dev", folder)
        texts += [example.text for example in Random(0).sample(examples, min(rows, len(examples)))]
    texts = [
        text for text, score in zip(texts, detector.score(texts), strict=True) if score >= detector.threshold
    ]
    analyses = list(detector.analyze_many(texts))
    _, by_sentence = masker.mask_words(texts, analyses)
    masked = detector.mask_many(texts, analyses)
    hidden = [
        sum(map(str.__ne__, text, starred)) / len("".join(text.split()))
        for text, starred in zip(texts, masked, strict=True)
    ]
    print(f"Flagged rows: {len(texts):,}")
    print(f"A whole sentence has to go: {len(by_sentence) / len(texts):.1%}")
    print(f"Characters hidden, mean of the rows: {sum(hidden) / len(texts):.1%}")
    print(f"Still flagged: {(detector.score(masked) >= detector.threshold).mean():.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
