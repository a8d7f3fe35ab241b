"""Rewards from `fairmark serve`, in the shapes that verl and TRL call. It needs only the standard library.

A reward is the share of tests that a reply passes. FAIRMARK_URL is the service's address, with its token if it has one:
http://HOST:8080/TOKEN. A problem, as a dictionary or as its JSON, is any of:

    {"tests": [{"input": "2\\n", "output": "4\\n"}]}           or another layout of your own problems
    {"benchmark": "humaneval", "task_id": "HumanEval/0"}
    {"inputs": ["2\\n"], "outputs": ["4\\n"]}                   verl's own, with "fn_name" for a function
"""

import json
import os
import time
import urllib.error
import urllib.request
import warnings

SAMPLES_PER_REQUEST = 64
PATIENCE_SECONDS = 600
# Data sets that list the arguments often put the result in a list too, and do not say so.
BARE_OR_WRAPPED = "def check(args, expected, got): return expected in (got, [got])"


def sample_of(reply, problem):
    problem = json.loads(problem) if isinstance(problem, str) else problem
    if problem.get("benchmark"):
        return {"reply": reply, "benchmark": problem["benchmark"], "task_id": problem["task_id"]}
    if problem.get("inputs"):
        pairs, name = list(zip(problem["inputs"], problem["outputs"])), problem.get("fn_name")
        problem = {"entry_point": name, "tests": [(call_of if name else exchange_of)(*pair) for pair in pairs]}
        if name and not isinstance(pairs[0][0], str):
            problem["checker"] = BARE_OR_WRAPPED
    return {"reply": reply, "problem": problem}


def call_of(given, wanted):
    """A list is the arguments. In text, each line is one, as JSON."""
    if not isinstance(given, str):
        return {"args": given, "expected": wanted}
    return {"args": [json.loads(line) for line in given.splitlines()], "expected": json.loads(wanted)}


def exchange_of(given, wanted):
    """Each is text, or a list of lines."""
    given, wanted = ("\n".join(map(str, each)) if isinstance(each, list) else each for each in (given, wanted))
    return {"input": given, "output": wanted}


def grade(samples):
    url = os.environ.get("FAIRMARK_URL", "http://127.0.0.1:8080").rstrip("/") + "/v1/grade"
    body = json.dumps({"samples": samples}).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    # A proxy that is meant for the internet would be shown the token.
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with opener.open(request) as response:
                return json.load(response)["results"]
        except urllib.error.HTTPError as error:
            if error.code != 504 or time.monotonic() > deadline:
                raise RuntimeError(f"fairmark answered {error.code}: {error.read().decode()}") from None
            time.sleep(1)


def rewards(replies, problems):
    """Raises where a sample could not be judged, since a 0 would teach the model that it was wrong."""
    samples = [sample_of(reply, problem) for reply, problem in zip(replies, problems)]
    starts = range(0, len(samples), SAMPLES_PER_REQUEST)
    results = [result for start in starts for result in grade(samples[start : start + SAMPLES_PER_REQUEST])]
    for result in results:
        if result["outcome"] == "error":
            raise RuntimeError(f"fairmark could not judge a sample: {result['error']}")
        if result.get("forgeable"):
            warnings.warn("A problem's tests share the sample's process, so a pass can be forged.", stacklevel=2)
    return [result["tests_passed"] / result["tests_total"] for result in results]


def compute_score(data_source, solution_str, ground_truth, extra_info=None, **kwargs):
    """For verl. A row's `ground_truth` is its problem."""
    return rewards([solution_str], [ground_truth])[0]


def code_reward(completions, problem, **kwargs):
    """For TRL. The data set has a column `problem`, and a completion is text or a list of messages."""
    return rewards([each if isinstance(each, str) else each[-1]["content"] for each in completions], problem)
