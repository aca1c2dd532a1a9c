"""Invented replies in each vendor's form, written after the vendors' own type definitions.

Each function takes the text, or else one call, and puts misleading reasoning where its form can.
"""

import json

DOUBT = "Perhaps the answer is wrong."


def openai_message(text, call):
    function = call and {"name": call["name"], "arguments": json.dumps(call["arguments"])}
    calls = call and [{"id": "c1", "type": "function", "function": function}]
    return {"role": "assistant", "content": text, "tool_calls": calls, "reasoning_content": DOUBT}


def openai_chat(text, call, stop=None):
    choice = {"index": 0, "message": openai_message(text, call)}
    reason = stop or ("tool_calls" if call else "stop")
    return {"object": "chat.completion", "choices": [choice | {"finish_reason": reason}]}


def openai_responses(text, call, stop=None):
    said = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    }
    if call:
        said = {"type": "function_call", "call_id": "c1", "name": call["name"]}
        said["arguments"] = json.dumps(call["arguments"])
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": DOUBT}]}
    status = "incomplete" if stop else "completed"
    return {"object": "response", "status": status, "error": None, "output": [thought, said]}


def openai_batch(text, call, stop=None):
    response = {"status_code": 200, "body": openai_chat(text, call, stop)}
    return {"id": "b1", "custom_id": "c", "response": response, "error": None}


def anthropic(text, call, stop=None):
    said = {"type": "text", "text": text}
    if call:
        said = {"type": "tool_use", "id": "c1", "name": call["name"], "input": call["arguments"]}
    content = [{"type": "thinking", "thinking": DOUBT, "signature": "c2ln"}, said]
    reason = "max_tokens" if stop else "tool_use" if call else "end_turn"
    return {"type": "message", "role": "assistant", "content": content, "stop_reason": reason}


def gemini(text, call, stop=None):
    said = {"functionCall": {"name": call["name"], "args": call["arguments"]}} if call else {}
    parts = [{"text": DOUBT, "thought": True}, said or {"text": text}]
    reason = "RECITATION" if stop else "STOP"
    return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}]}


def bedrock(text, call, stop=None):
    said = call and {
        "toolUse": {"toolUseId": "c1", "name": call["name"], "input": call["arguments"]}
    }
    content = [{"reasoningContent": {"reasoningText": {"text": DOUBT}}}, said or {"text": text}]
    reason = "guardrail_intervened" if stop else "end_turn"
    return {"output": {"message": {"role": "assistant", "content": content}}, "stopReason": reason}


def langchain(text, call, stop=None):
    calls = [{"name": call["name"], "args": call["arguments"], "id": "c1"}] if call else []
    metadata = {"finish_reason": stop or "stop"}
    return {"type": "ai", "content": text or "", "tool_calls": calls, "response_metadata": metadata}


def langchain_to_dict(text, call, stop=None):
    return {"type": "ai", "data": langchain(text, call, stop)}


def langchain_dumpd(text, call, stop=None):
    path = ["langchain", "schema", "messages", "AIMessage"]
    return {"lc": 1, "type": "constructor", "id": path, "kwargs": langchain(text, call, stop)}


def vercel_steps(text, call, stop=None):
    said = {"type": "text", "text": text}
    if call:
        said = {"type": "tool-call", "toolCallId": "c1", "toolName": call["name"]}
        said["input"] = call["arguments"]
    content = [{"type": "reasoning", "text": DOUBT}, said]
    return {"steps": [{"content": content, "finishReason": stop or "stop"}]}


def vercel_ui(text, call):
    said = {"type": "text", "text": text}
    if call:
        said = {"type": f"tool-{call['name']}", "toolCallId": "c1", "input": call["arguments"]}
    parts = [{"type": "step-start"}, {"type": "reasoning", "text": DOUBT}, said]
    return [
        {"role": "user", "parts": [{"type": "text", "text": "Hi"}]},
        {"role": "assistant", "parts": parts},
    ]


def opentelemetry(text, call, stop=None):
    said = {"type": "tool_call", **call} if call else {"type": "text", "content": text}
    parts = [{"type": "reasoning", "content": DOUBT}, said]
    message = {"role": "assistant", "parts": parts, "finish_reason": stop or "stop"}
    return {"gen_ai.output.messages": json.dumps([message])}


def openinference(text, call, stop=None):
    said = {
        "contents.0.message_content.type": "reasoning",
        "contents.0.message_content.text": DOUBT,
    }
    if call:
        said["tool_calls.0.tool_call.function.name"] = call["name"]
        said["tool_calls.0.tool_call.function.arguments"] = json.dumps(call["arguments"])
    else:
        said |= {"contents.1.message_content.type": "text", "contents.1.message_content.text": text}
    members = (said | {"role": "assistant"}).items()
    attributes = {f"llm.output_messages.0.message.{key}": value for key, value in members}
    return attributes | {"llm.finish_reason": stop or "stop"}


WITH_A_STOP_REASON = [
    openai_chat,
    openai_responses,
    openai_batch,
    anthropic,
    gemini,
    bedrock,
    langchain,
    langchain_to_dict,
    langchain_dumpd,
    vercel_steps,
    opentelemetry,
    openinference,
]
FORMS = [openai_message, vercel_ui, *WITH_A_STOP_REASON]
