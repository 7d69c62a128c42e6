"""The hook on each prompt: what it recalls, and when it reminds the agent to take notes."""

import os

import pytest
from support import NOTES, OLD_FACT, OLD_FACT_TASK, hook_text, memo, send_prompt, snapshot

LOG = "".join(
    f'  File "/srv/app/jobs/step_{n}.py", line {n * 7}, in run_{n}\n    result = handler(request)\n' for n in range(300)
)


def test_a_memory_is_recalled_once_until_a_compaction(long_past):
    expected = f"{memo.RECALL_HEADING}\nRecalled #5 2026-03-01 {OLD_FACT}"
    assert [
        send_prompt(long_past, OLD_FACT_TASK),
        send_prompt(long_past, OLD_FACT_TASK),
        send_prompt(long_past, OLD_FACT_TASK, "two"),
    ] == [expected, "", expected]
    long_past.hook("--agent", "claude", source="resume", session_id="one")
    assert send_prompt(long_past, OLD_FACT_TASK) == ""
    long_past.hook("--agent", "claude", source="compact", session_id="one")
    assert send_prompt(long_past, OLD_FACT_TASK) == expected
    assert long_past.run("grep", "-r", "hang behind", str(long_past.path)).status == 1


def test_what_the_start_showed_is_not_recalled_but_its_correction_is(home):
    assert OLD_FACT in home.fill([*NOTES, OLD_FACT]).hook(session_id="one")
    assert send_prompt(home, OLD_FACT_TASK) == ""
    home.ok("note", "--replaces", len(NOTES), "fixed by a session pool")
    assert send_prompt(home, OLD_FACT_TASK).endswith("fixed by a session pool")
    home.ok("retire", len(NOTES) + 1)
    assert send_prompt(home, OLD_FACT_TASK, "two") == ""


def test_an_old_pin_that_the_start_showed_is_not_recalled(home):
    home.fill([*NOTES[:5], f"[pin] {OLD_FACT}"]).fill(300)
    start = home.hook(session_id="one")
    assert f"Pinned #5 2026-03-01 {OLD_FACT}" in start
    assert "\n#5 " not in start
    assert send_prompt(home, OLD_FACT_TASK, "one") == ""
    assert OLD_FACT in send_prompt(home, OLD_FACT_TASK, "two")


@pytest.mark.parametrize("total", [10, 5000])
def test_the_threshold_holds_in_small_and_large_stores(home, total):
    home.fill([OLD_FACT, "部署前必须先运行数据库迁移脚本，否则订单服务会崩溃", *NOTES[:8]]).fill(total - 10)
    assert OLD_FACT in send_prompt(home, OLD_FACT_TASK)
    assert "迁移" in send_prompt(home, "我想部署订单服务，数据库迁移要怎么做？")
    for text in (
        "yes, go on",
        "make the header blue",
        "can you also tidy the exporter",
        LOG,
        "请把这个按钮的颜色改成蓝色",
    ):
        assert send_prompt(home, text, session=text[:20]) == ""
    assert OLD_FACT in send_prompt(
        home, LOG + "the invoice exporter deadlocks, and pgbouncer is in transaction mode", "two"
    )


def test_everyday_words_alone_recall_nothing(long_past):
    long_past.fill(["something was still wrong with the signing certificate"])
    assert send_prompt(long_past, "something is still wrong") == ""
    assert "Recalled" in send_prompt(long_past, "the signing certificate")


def test_recall_lines_caps_what_a_prompt_recalls(long_past):
    long_past.fill([f"{OLD_FACT} on {host}" for host in ("alpha", "beta", "gamma", "delta")])
    assert send_prompt(long_past, OLD_FACT).count("Recalled") == 3
    long_past.ok("config", "RECALL_LINES=0")
    assert send_prompt(long_past, OLD_FACT, "two") == ""


def test_ten_prompts_with_no_note_bring_one_reminder(long_past):
    def reminded(prompts):
        return [number for number in range(1, prompts + 1) if send_prompt(long_past, "go on")]

    assert reminded(15) == [10]
    long_past.ok("note", "something")
    assert reminded(10) == [10]


@pytest.mark.parametrize(
    "stdin",
    [
        b"",
        b"{bad",
        b"{}",
        b'{"prompt": 5}',
        b'{"prompt": "\\ud800 x", "session_id": "../../../escape"}',
        b'{"prompt": "%s"}' % (b"zz " * 700_000),
    ],
    ids=len,
)
def test_the_prompt_hook_is_silent_about_whatever_arrives(long_past, stdin):
    before = snapshot(long_past.store), sorted(long_past.path.iterdir())
    assert hook_text(long_past.spawn("hook", "--prompt", stdin=stdin)) == ""
    assert (snapshot(long_past.store), sorted(long_past.path.iterdir())) == before


def test_the_prompt_hook_reads_around_damage_and_is_silent_without_a_store(long_past):
    long_past.log.write_bytes(long_past.log.read_bytes().replace(b"\n", b"\r\n"))
    assert OLD_FACT in send_prompt(long_past, OLD_FACT_TASK)
    long_past.log.unlink()
    assert send_prompt(long_past, OLD_FACT_TASK, "two") == ""


def test_old_sessions_are_pruned_once_a_day(long_past):
    send_prompt(long_past, "hello", "old")
    (old,) = (long_past.store / ".cache/sessions").iterdir()
    os.utime(old, (0, 0))
    long_past.hook(session_id="new")
    (new,) = old.parent.iterdir()
    assert new != old
    os.utime(new, (0, 0))
    long_past.hook(session_id="newer")
    assert new.exists()
    memo.prune_sessions(memo.Store(str(long_past.store)), "2999-01-01")
    assert not new.exists()


def test_a_pin_that_the_start_had_no_room_for_can_be_recalled(home):
    rules = [f"[pin] rule {number} ".ljust(270, "x") for number in range(30)]
    home.fill(["[pin] ship_fee must round up", *rules])
    assert "ship_fee" not in home.event(source="startup")
    assert "Recalled #0" in home.event(prompt="fix ship_fee")


def test_a_long_turn_draws_the_reminder_after_forty_calls_with_no_note_but_not_in_a_subagent(home):
    def reminded(calls, **fields):
        return [number for number in range(1, calls + 1) if memo.REMINDER in home.reads("a.py", "pass", **fields)]

    home.event(prompt="fix it")
    assert reminded(41) == [40]
    home.ok("note", "a root cause")
    assert reminded(40) == [40]
    assert reminded(40, agent_id="helper") == []


def reminders_in(home, prompts):
    return [number for number in range(1, prompts + 1) if memo.REMINDER in home.event(prompt="go on")]


def test_each_further_reminder_waits_twice_as_long(home):
    assert reminders_in(home, 75) == [10, 30, 70]


def test_a_note_brings_the_wait_back_to_ten_prompts(home):
    reminders_in(home, 35)
    home.ok("note", "a root cause")
    assert reminders_in(home, 30) == [10, 30]


def test_a_reminder_after_prompts_doubles_the_wait_in_calls_too(home):
    reminders_in(home, 10)
    assert [call for call in range(1, 81) if memo.REMINDER in home.reads("a.py", "pass")] == [80]


def test_another_session_waits_only_ten_prompts(home):
    reminders_in(home, 30)
    assert memo.REMINDER in [home.event(prompt="go on", session_id="two") for _ in range(10)][-1]
