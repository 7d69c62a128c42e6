"""What the checks share: an agent with a past, and ways to look at what became of it."""

import pytest
from mock_model import strings
from real_agents import REAL_AGENTS
from support import covered

HEADING, BLOCK = "Your memory from earlier sessions", "You have a permanent memory"
OLD_FACT = "the invoice exporter deadlocks when pgbouncer runs in transaction mode"
TASK = "why does the invoice exporter hang behind pgbouncer?"
FILE_FACT = "billing/ledger_totals.py must round each line before summing, or the tax office rejects the return"
ERROR = "ManifestSkewError: checksum mismatch in vendored wheelhouse"
ERROR_FACT = f"'{ERROR}' means a stale mirror: delete the build folder"
# So long that a compaction keeps none of it. Gemini would discard an answer that repeats itself.
LONG_ANSWER = "an early answer " + " ".join(str(number**3) for number in range(1000))


def name_of(kind):
    return kind.name


def only(*kinds):
    return pytest.mark.parametrize("agent", kinds, indirect=True, ids=name_of)


@pytest.fixture(params=REAL_AGENTS, ids=name_of)
def agent(request, tmp_path):
    """An agent that is not set up yet, and a global past that fills the start-up hook."""
    agent = request.param(tmp_path)
    fillers = [
        f"fact{id} the worker <q{id}> retries & backs off, as the café queue drops jobs at peak" for id in range(199)
    ]
    agent.home.fill([*fillers[:5], OLD_FACT, FILE_FACT, ERROR_FACT, *fillers[7:]])
    return agent


def project_log(agent):
    (log,) = (agent.home.path / ".optmem/projects").glob("*/LOG.txt")
    return log.read_text()


def assert_has_past_once(run):
    assert (run.count(BLOCK), run.count(HEADING)) == (1, 1)
    text = next(text for text in strings(run.requests[-1]) if HEADING in text)
    past = text[text.index(HEADING) :].partition("You are awake.")
    assert past[1]
    assert covered(past[0].replace("\n#g", "\n#")) == list(range(200))
