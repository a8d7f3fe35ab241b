"""Usage: DATASET PROBLEMS prepare | DATASET PROBLEMS SAMPLES. The first fills EvalPlus's cache of expected values."""

import importlib
import os
import sys

dataset, problems, samples = sys.argv[1:]
# EvalPlus reads this as it is imported.
os.environ[f"{dataset.upper()}_OVERRIDE_PATH"] = os.path.abspath(problems)
peer = importlib.import_module("evalplus.evaluate")

if samples != "prepare":
    peer.evaluate(dataset, samples, parallel=os.cpu_count())
elif dataset == "humaneval":
    peer.get_groundtruth(peer.get_human_eval_plus(), peer.get_human_eval_plus_hash(), [])
else:
    peer.get_groundtruth(peer.get_mbpp_plus(), peer.get_mbpp_plus_hash(), peer.MBPP_OUTPUT_NOT_NONE_TASKS)
