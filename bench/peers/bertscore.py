"""Prints bert-score's F1 for each pair of a JSONL file, as a JSON list. Arguments: the file, a model, a layer."""

import json
import sys

from bert_score import score

path, model, layer = sys.argv[1:]
with open(path, encoding="utf-8") as file:
    pairs = [json.loads(line) for line in file]
candidates = [pair["candidate"] for pair in pairs]
references = [pair["reference"] for pair in pairs]
_, _, f1 = score(candidates, references, model_type=model, num_layers=int(layer))
print(json.dumps(f1.tolist()))
