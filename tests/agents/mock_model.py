"""A scripted model that speaks Anthropic's, OpenAI's and Google's protocols.

Run as a program inside a new network namespace, it reads a job as JSON, serves the job's script while the job's
command runs, and prints what happened. If the job has lines, they are typed at a terminal.
A script lists the model's turns:

    {"shell": COMMAND}               run this with the agent's shell tool
    {"follow": TOOL, "line": TEXT}   run the last `Run:` line, with TEXT in its blanks and TOOL typed in full
    {"tool": SUFFIX, "args": {...}}  call the tool of that name, or else one whose name ends so
    {"text": TEXT}                   answer

A turn's "tokens" is the input size to report, which can trigger a compaction, and its "thought" is sent first, as
thinking. Only a request that offers tools takes a turn; any other (a title, some agents' compactions) is answered
with SUMMARY. A turn with "needs" is left for a request that holds that text, so a subagent can't take its parent's.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from terminal import converse

PORT = 18080
SUMMARY = "the gist of it all"
SHELL_TOOLS = {**dict.fromkeys(("Bash", "bash", "shell", "run_shell_command"), "command"), "exec_command": "cmd"}


def strings(value):
    """Every string in a request."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def tool_outputs(value):
    """The text of each tool's result in a request."""
    if isinstance(value, dict) and "functionResponse" in value:
        yield "\n".join(strings(value["functionResponse"]["response"]))
    elif isinstance(value, dict) and value.get("role") == "tool":
        yield "\n".join(strings(value["content"]))
    elif isinstance(value, dict) and str(value.get("type")).endswith(("tool_result", "call_output")):
        yield "\n".join(strings(value.get("content", value.get("output")))).replace("\\n", "\n")
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from tool_outputs(item)


def offered_tools(body):
    """Each tool's name, with its namespace if it has one."""
    tools = list(body.get("tools") or ())
    names = {}
    for item in body.get("input") or ():
        tools += item.get("tools", ()) if isinstance(item, dict) else ()
    for tool in tools:
        inner = tool.get("functionDeclarations") or tool.get("tools")
        for each in inner or [tool.get("function", tool)]:
            names[each.get("name") or each.get("type")] = tool.get("name") if inner else None
    return names


def shell_arguments(body, shell, command):
    arguments = {SHELL_TOOLS[shell]: command}
    for tool in body.get("tools") or ():
        if tool.get("name") == shell and "description" in tool.get("input_schema", {}).get("required", ()):
            arguments["description"] = "a command"
    return arguments


def take_turn(script, body):
    for at, turn in enumerate(script):
        if any(turn.get("needs", "") in text for text in strings(body)):
            return script.pop(at)
    return {"text": "ok"}


def resolve(turn, body):
    """A turn in terms of the tools that this agent offers."""
    tools = offered_tools(body)
    if "follow" in turn:
        steps = re.findall(r"Run: \S+ (.*--stamp \w+(?: '<your line>')?)", "\n".join(tool_outputs(body))) or ["nap"]
        turn = {"shell": f"{turn['follow']} {steps[-1].replace('<your line>', turn['line'])}"}
    if "shell" in turn:
        for shell in SHELL_TOOLS.keys() & tools.keys():
            return {**turn, "tool": shell, "args": shell_arguments(body, shell, turn["shell"])}
        return {**turn, "tool": "exec", "code": f"text(await tools.exec_command({json.dumps({'cmd': turn['shell']})}))"}
    if "tool" in turn and turn["tool"] not in tools:
        for name in tools:
            if name.endswith(turn["tool"]):
                return {**turn, "tool": name}
        code = f"text(await tools.mcp__memo__{turn['tool']}({json.dumps(turn['args'])}))"  # Codex's code mode
        return {**turn, "tool": "exec", "code": code}
    return turn


def anthropic(body, turn, id):
    usage = {"input_tokens": turn.get("tokens", 100), "output_tokens": 5}
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": body.get("model"), "usage": usage}
    if "tool" in turn:
        block = {"type": "tool_use", "id": f"toolu_{id}", "name": turn["tool"], "input": turn["args"]}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(turn["args"])}, "tool_use"
    else:
        block = {"type": "text", "text": turn["text"]}
        delta, stop = {"type": "text_delta", "text": turn["text"]}, "end_turn"
    if not body.get("stream"):
        return {**message, "content": [block], "stop_reason": stop}
    empty = {**block, "input": {}} if "tool" in turn else {**block, "text": ""}
    blocks = [(empty, delta)]
    if "thought" in turn:
        thinking = {"type": "thinking", "thinking": "", "signature": "made-up"}
        blocks.insert(0, (thinking, {"type": "thinking_delta", "thinking": turn["thought"]}))
    events = [{"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}]
    for index, (empty, delta) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    return [
        *events,
        {"type": "message_delta", "delta": {"stop_reason": stop, "stop_sequence": None}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(body, turn, id):
    if "tool" in turn:
        item = {"call_id": f"call_{id}", "name": turn["tool"]}
        if "code" in turn:
            item.update(type="custom_tool_call", input=turn["code"])
        else:
            item.update(type="function_call", arguments=json.dumps(turn["args"]))
        if namespace := offered_tools(body).get(turn["tool"]):
            item["namespace"] = namespace
    else:
        content = [{"type": "output_text", "text": turn["text"]}]
        item = {"type": "message", "id": f"msg_{id}", "role": "assistant", "content": content}
    tokens = turn.get("tokens", 100)
    usage = {"input_tokens": tokens, "output_tokens": 5, "total_tokens": tokens + 5}
    items = [item]
    if "thought" in turn:
        summary = [{"type": "summary_text", "text": turn["thought"]}]
        items.insert(0, {"type": "reasoning", "id": f"rs_{id}", "summary": summary})
    return [
        {"type": "response.created", "response": {"id": f"resp_{id}"}},
        *({"type": "response.output_item.done", "output_index": at, "item": each} for at, each in enumerate(items)),
        {"type": "response.completed", "response": {"id": f"resp_{id}", "usage": usage}},
    ]


def chat_completion(body, turn, id):
    message, stop = {"role": "assistant", "content": turn.get("text")}, "stop"
    if "tool" in turn:
        function = {"name": turn["tool"], "arguments": json.dumps(turn["args"])}
        message["tool_calls"] = [{"index": 0, "id": f"call_{id}", "type": "function", "function": function}]
        stop = "tool_calls"
    if "thought" in turn:
        message["reasoning_content"] = turn["thought"]
    tokens = turn.get("tokens", 100)
    usage = {"prompt_tokens": tokens, "completion_tokens": 5, "total_tokens": tokens + 5}
    head = {"id": f"chat_{id}", "created": 0, "model": body.get("model"), "object": "chat.completion"}
    if not body.get("stream"):
        return {**head, "choices": [{"index": 0, "message": message, "finish_reason": stop}], "usage": usage}
    head["object"] = "chat.completion.chunk"
    return [
        {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage},
    ]


def google(turn, streams):
    part = {"functionCall": {"name": turn["tool"], "args": turn["args"]}} if "tool" in turn else {"text": turn["text"]}
    tokens = turn.get("tokens", 100)
    parts = [{"text": turn["thought"], "thought": True}, part] if "thought" in turn else [part]
    reply = {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP", "index": 0}],
        "usageMetadata": {"promptTokenCount": tokens, "candidatesTokenCount": 5, "totalTokenCount": tokens + 5},
    }
    return [reply] if streams else reply


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *words):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path = self.path.partition("?")[0].lower()
        server, turn = self.server, {"text": SUMMARY}
        if path.endswith("tokens"):
            return self.answer({"input_tokens": 100, "totalTokens": 100})
        if offered_tools(body):
            server.requests.append(body)
            turn = resolve(take_turn(server.script, body), body)
        if path.endswith("/messages"):
            return self.answer(anthropic(body, turn, time.time_ns()))
        if path.endswith("/responses"):
            return self.answer(openai(body, turn, time.time_ns()))
        if path.endswith("/chat/completions"):
            return self.answer(chat_completion(body, turn, time.time_ns()))
        if path.endswith("generatecontent"):
            return self.answer(google(turn, "stream" in path))
        return self.send_error(404)

    def answer(self, reply):
        kind = "application/json"
        text = json.dumps(reply)
        if isinstance(reply, list):
            names = [f"event: {event['type']}\n" if "type" in event else "" for event in reply]
            kind = "text/event-stream"
            text = "".join(f"{n}data: {json.dumps(e)}\n\n" for n, e in zip(names, reply))
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())


def run_unattended(job):
    with tempfile.TemporaryFile("w+") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        agent = subprocess.Popen(job["command"], env=job["env"], cwd=job["cwd"], start_new_session=True, **streams)
        try:
            status = agent.wait(240)
        except subprocess.TimeoutExpired:
            os.killpg(agent.pid, signal.SIGKILL)
            status = "timed out"
        output.seek(0)
        return status, output.read()


def run_job(job):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    server.script, server.requests = job["script"], []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    if job["lines"]:
        status, output = converse(job, server.script)
    else:
        status, output = run_unattended(job)
    return {"status": status, "output": output, "requests": server.requests}


if __name__ == "__main__":
    json.dump(run_job(json.load(sys.stdin)), sys.stdout)
