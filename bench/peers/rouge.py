"""Prints rouge-score's mean ROUGE-L F1 of a JSONL file of pairs, on every core."""

import json
import multiprocessing
import sys

from rouge_score import rouge_scorer

SCORER = rouge_scorer.RougeScorer(["rougeL"])


def score(line):
    pair = json.loads(line)
    return SCORER.score(pair["reference"], pair["candidate"])["rougeL"].fmeasure


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        lines = file.readlines()
    with multiprocessing.Pool() as pool:
        scores = pool.map(score, lines)
    print(sum(scores) / len(scores))
