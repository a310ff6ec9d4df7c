"""Times native llguidance on the cases from standard input, and prints what measure.ts calls Timings."""

import ctypes
import json
import sys
from time import perf_counter_ns

from llguidance import LLMatcher, LLTokenizer


def since(start):
    return (perf_counter_ns() - start) / 1000


def time_case(case):
    text = json.dumps(case["schema"])
    start = perf_counter_ns()
    matcher = LLMatcher(tokenizer, LLMatcher.grammar_from_json_schema(text), log_level=0)
    matcher.unsafe_compute_mask_ptr(address, size)
    timings = {"first": since(start), "masks": []}
    for token in case["ids"]:
        if not matcher.consume_token(token):
            return None
        before = perf_counter_ns()
        matcher.unsafe_compute_mask_ptr(address, size)
        timings["masks"].append(since(before))
    return timings


work = json.load(sys.stdin)
with open(sys.argv[1], encoding="utf-8") as file:
    description = file.read()
started = perf_counter_ns()
tokenizer = LLTokenizer(description, eos_token=work["end"][0])
set_up = since(started)
mask = (ctypes.c_uint32 * ((tokenizer.vocab_size + 31) // 32))()
address, size = ctypes.addressof(mask), ctypes.sizeof(mask)
json.dump({"setUps": [set_up], "cases": [time_case(case) for case in work["cases"]]}, sys.stdout)
