"""The MCP server, through real pipes."""

import asyncio
import json
import shlex

import pytest
from support import covered, fact

META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


def request(method, id=1, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def exchange(home, *messages):
    lines = [message if isinstance(message, bytes) else json.dumps(message).encode() for message in messages]
    result = home.spawn("mcp", stdin=b"\n".join(lines) + b"\n")
    assert (result.status, result.err) == (0, "")
    return [json.loads(line) for line in result.out.splitlines()]


def call(home, name, **arguments):
    (answer,) = exchange(home, request("tools/call", name=name, arguments=arguments))
    return answer["result"]["content"][0]["text"], answer["result"]["isError"]


def next_call(text):
    name, _, arguments = text.rpartition("Call the ")[2].partition(" tool with ")
    return name, json.loads(arguments)


@pytest.mark.parametrize(("options", "version"), [({}, "2026-07-28"), ({"mode": "legacy"}, "2025-11-25")])
def test_a_whole_loop_with_the_official_client(installed, options, version):
    mcp = pytest.importorskip("mcp", reason="the SDK needs Python 3.10")
    server = mcp.StdioServerParameters(command=installed.tool[0], args=["mcp"], env=installed.env)

    async def loop():
        async with mcp.Client(server, **options) as client:

            async def text(name, arguments):
                result = await client.call_tool(name, arguments)
                assert not result.is_error
                return result.content[0].text

            assert client.protocol_version == version
            tools = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
            assert [name for name in tools if tools[name]] == ["wake", "search", "recall", "zoom", "show", "check"]
            assert [name for name in tools if not tools[name]] == [
                "note",
                "nap",
                "forget",
                "pin",
                "unpin",
                "retire",
                "restore",
                "confirm",
            ]
            assert "No memories yet." in await text("wake", {})
            replies = [await text("note", {"text": f"★ {fact(id)}"}) for id in range(16)]
            assert "Run:" not in replies[-1]
            name, arguments = next_call(replies[-1].replace("<your line>", "about llamas"))
            assert (await text(name, arguments)).endswith("0-15 saved.\nNothing left to compress.")
            assert (await text("search", {"words": "llama", "n": 1})).endswith("about llamas\n1 match.")
            assert covered(await text("wake", {})) == list(range(16))

    asyncio.run(loop())


@pytest.mark.parametrize(
    ("name", "arguments"), [("wake", {}), ("show", {"ids": "0-29"}), ("recall", {"regex": "-01 f"})]
)
def test_following_the_named_tool_calls_reads_everything(home, name, arguments):
    home.fill(30).ok("config", "PART_LINES=12")
    ids = []
    while name:
        text, failed = call(home, name, **arguments)
        assert not failed
        assert "Run:" not in text
        ids += covered(text)
        name, arguments = next_call(text) if "Call the" in text else (None, None)
    assert sorted(ids) == list(range(30))


def test_tools_say_what_the_commands_say(home):
    home.fill(20)
    assert call(home, "zoom", block="0-15") == (home.ok("zoom", "0-15").strip(), False)
    assert call(home, "note", text="--help", replaces="#3", pin=True) == (
        f"Saved as #20.\nReplaced #3 2026-03-01 {fact(3)}",
        False,
    )
    assert call(home, "pin", id=99) == (home.refused("pin", "99").strip(), True)


def test_what_is_not_a_tool_is_left_to_the_user(bare_home):
    text, failed = call(bare_home, "wake")
    assert failed
    assert "Ask the user to run: " in text


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("note", {}),
        ("note", {"text": ["a"]}),
        ("note", {"text": "\ud800"}),
        ("note", {"text": "a", "pin": "no"}),
        ("note", {"text": "a", "colour": 1}),
        ("pin", {"id": True}),
        ("pin", {"id": 1.5}),
        ("nap", {"summaries": "0-7 x"}),
        ("nap", {"summaries": [{"block": "0-7"}]}),
        ("show", {"all": True}),
    ],
)
def test_bad_values_are_tool_errors(home, name, arguments):
    assert call(home.fill(8), name, **arguments)[1]
    assert len(home.texts()) == 8


def test_protocol_faults_get_their_codes_and_the_server_goes_on(home):
    faults = [
        (b"{not json", -32700),
        (b"\xff\xfe", -32700),
        (b"[" * 200_000, -32700),
        (b"x" * 3_000_000, -32600),
        (b"[]", -32600),
        (b"5", -32600),
        ({"jsonrpc": "2.0", "id": None, "method": "ping"}, -32600),
        (request("dream"), -32601),
        (request("ping", _meta=META), -32601),
        ({**request("ping"), "params": [1]}, -32602),
        (request("tools/call", name="redact", arguments={"ids": 0}), -32602),
        (request("tools/call", name=["wake"]), -32602),
        (request("server/discover"), -32602),
        (request("tools/list", _meta={**META, "io.modelcontextprotocol/protocolVersion": "2099-01-01"}), -32022),
    ]
    *errors, last = exchange(home, *(message for message, _ in faults), request("ping", id="last"))
    assert [answer["error"]["code"] for answer in errors] == [code for _, code in faults]
    assert last == {"jsonrpc": "2.0", "id": "last", "result": {}}


def test_versions_notifications_and_batches(home):
    notice = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    old, unknown, batch, found = exchange(
        home,
        request("initialize", protocolVersion="2024-11-05"),
        request("initialize", protocolVersion="1999-01-01"),
        notice,
        [notice],
        [request("ping", id=0), notice],
        request("server/discover", _meta=META),
    )
    assert [answer["result"]["protocolVersion"] for answer in (old, unknown)] == ["2024-11-05", "2025-11-25"]
    assert batch == [{"jsonrpc": "2.0", "id": 0, "result": {}}]
    assert found["result"]["resultType"] == "complete"
    assert len(found["result"]["instructions"]) <= 512


def test_ids_come_as_numbers_lists_or_words(home):
    home.fill(6)
    assert call(home, "retire", ids=[0, "1-2"], why="gone")[0].count("Retired") == 3
    assert call(home, "note", text="both", replaces="3, 4")[0].count("Replaced") == 2
    assert call(home, "search", words="fact", n=1.0)[0].endswith("1 match.")


@pytest.mark.parametrize(("version", "has_id"), [("2025-06-18", True), ("2025-11-25", False)])
def test_an_error_with_no_request_has_a_null_id_only_in_old_revisions(home, version, has_id):
    assert ("id" in exchange(home, request("initialize", protocolVersion=version), b"{oops")[1]) == has_id


def test_a_closed_stdin_is_a_quiet_exit(home):
    result = home.shell(f"{shlex.join(home.tool)} mcp <&-")
    assert (result.status, result.out, result.err) == (0, "", "")


def test_mcp_serves_the_project_that_claude_code_names(in_app):
    folder, in_app.cwd = in_app.cwd, in_app.path
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "show", "arguments": {"ids": "0 g1"}}}
    answer = in_app.spawn("mcp", stdin=json.dumps(call).encode(), CLAUDE_PROJECT_DIR=str(folder)).out
    assert "a project fact" in answer
    assert "#g1 2026-03-01 a global fact" in answer


def test_an_mcp_reply_to_a_write_names_its_project(in_app):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "note", "arguments": {"text": "x"}}}
    assert (
        "Saved as #1.\\nPlain ids are those of the project app."
        in in_app.spawn("mcp", stdin=json.dumps(call).encode()).out
    )


def test_an_mcp_reply_names_no_flag_that_gemini_would_then_deny(in_app):
    calls = [
        {"name": "note", "arguments": {"text": "x", "global": True}},
        {"name": "check", "arguments": {"all": True}},
    ]
    batch = [{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call} for call in calls]
    answer = in_app.spawn("mcp", stdin=json.dumps(batch).encode()).out
    assert "Saved as #g2." in answer
    assert "--" not in answer
