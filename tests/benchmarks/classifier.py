"""The classifier's speed beside Drain3's on the Azure history, and how its time grows with a log's length.

Run as `python -m tests.benchmarks.classifier`. Neither side keeps a message's result. The classifier
remembers the kinds of the last 1,024 short lines, as it does in use; a round has over 150,000 lines.
"""

import time

from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig

from tests.shared_data import SHARED
from tests.triage.classify.reference import azure_messages
from triage.classify import classify

ROUNDS = 5
MEGABYTES = (5, 50)
LOGS = {
    "debug lines": "2025/03/04 01:00:00 [DEBUG] waiting for operation-17a9 to finish, state RUNNING\n",
    "errors": "Error: the widget w-17a9 went sideways, and nobody knows the reason why it would do so\n",
    "one line": 'the quota of "widget (17a9) is fine, expected [token: ',
}


def seconds(function, messages):
    start = time.process_time()
    for message in messages:
        function(message)
    return time.process_time() - start


def compare_with_drain():
    messages = azure_messages()
    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(seconds(classify, messages))
        theirs.append(seconds(TemplateMiner(config=TemplateMinerConfig()).add_log_message, messages))
    print(f"classifier  {len(messages) / min(ours):,.0f} messages a second")
    print(f"Drain3      {len(messages) / min(theirs):,.0f} messages a second")
    print(f"ratio       {min(theirs) / min(ours):.2f} (best of {ROUNDS} rounds each)")


def show_growth():
    for name, piece in LOGS.items():
        logs = (piece * (size * 1024**2 // len(piece)) + "\nError: quota exceeded" for size in MEGABYTES)
        short, long = (seconds(classify, [log]) for log in logs)
        print(f"{name:12}{long:.1f} s for {MEGABYTES[1]} MB, {long / short:.1f} times {MEGABYTES[0]} MB's")


if __name__ == "__main__":
    if SHARED.is_dir():
        compare_with_drain()
    else:
        print("The comparison with Drain3 is skipped: the reference data in ../shared is absent.")
    show_growth()
