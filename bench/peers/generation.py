"""Samples replies with transformers, as the JSON in the first argument says, and prints what it counted.

Each reply ends at its stop sequence, and its tokens count up to there. `rows` replies are sampled at once:
one is the usual tutorial's loop, in float32. With `seconds`, no further batch starts after that long.
"""

import json
import os
import sys
import time

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, StoppingCriteria

job = json.loads(sys.argv[1])
torch.manual_seed(1)
torch.set_num_threads(os.cpu_count())
tokenizer = AutoTokenizer.from_pretrained(job["model"], padding_side="left")
tokenizer.pad_token = tokenizer.eos_token
# bfloat16 is the faster on processors that have instructions for it, and several times slower on the others.
dtype = torch.bfloat16 if job["rows"] > 1 and torch.cpu._is_avx512_bf16_supported() else torch.float32
model = AutoModelForCausalLM.from_pretrained(job["model"], dtype=dtype).eval()


class Stops(StoppingCriteria):
    """Quicker to set up than `stop_strings`, and it notes where each row ended."""

    def __init__(self, start):
        self.start = start
        self.ended = {}

    def __call__(self, ids, scores, **_):
        tails = tokenizer.batch_decode(ids[:, max(self.start, ids.shape[1] - 8) :])
        for row, tail in enumerate(tails):
            if any(stop in tail for stop in [*job["stop"], tokenizer.eos_token]):
                self.ended.setdefault(row, ids.shape[1] - self.start)
        return torch.tensor([row in self.ended for row in range(len(ids))])


prompts = job["prompts"] * job["samples"]
if job["rows"] > 1:
    prompts.sort(key=len)  # for the least padding

tokens = computed = 0
began = time.perf_counter()
for first in range(0, len(prompts), job["rows"]):
    batch = prompts[first : first + job["rows"]]
    inputs = tokenizer(batch, return_tensors="pt", padding=True)
    stops = Stops(inputs["input_ids"].shape[1])
    with torch.inference_mode():
        output = model.generate(
            **inputs,
            max_new_tokens=job["maxTokens"],
            do_sample=True,
            temperature=job["temperature"],
            top_p=job["topP"],
            top_k=0,
            pad_token_id=tokenizer.eos_token_id,
            stopping_criteria=[stops],
        )
    tokens += sum(stops.ended.get(row, job["maxTokens"]) for row in range(len(batch)))
    computed += output.numel() - inputs["input_ids"].numel()
    if time.perf_counter() - began > job.get("seconds", float("inf")):
        break

seconds = time.perf_counter() - began
print(json.dumps({"tokens": tokens, "computedTokens": computed, "generatingSeconds": seconds, "dtype": str(dtype)}))
