"""Holds conversations with a served team, and prints what it saw: `openai_client.py URL TOKEN`."""

import asyncio
import json
import sys
from typing import Any

import openai
from openai.types.chat import ChatCompletionMessageParam

AT_ONCE = 50


async def reply(
    client: openai.AsyncOpenAI, model: str, messages: list[ChatCompletionMessageParam], stream: bool
) -> str:
    if stream:
        chunks = await client.chat.completions.create(model=model, messages=messages, stream=True)
        return "".join([chunk.choices[0].delta.content or "" async for chunk in chunks])
    whole = await client.chat.completions.create(model=model, messages=messages)
    return whole.choices[0].message.content or ""


async def converse(client: openai.AsyncOpenAI, model: str, number: int) -> str:
    """Every other conversation is streamed. Gives its last answer."""
    messages: list[ChatCompletionMessageParam] = []
    answer = ""
    for turn in "abc":
        messages.append({"role": "user", "content": f"{number}{turn}"})
        answer = await reply(client, model, messages, stream=number % 2 == 1)
        messages.append({"role": "assistant", "content": answer})
    return answer


async def refusal_of_tools(client: openai.AsyncOpenAI, model: str) -> str | None:
    try:
        await client.chat.completions.create(
            model=model,
            messages=[{"role": "user", "content": "Hello"}],
            tools=[{"type": "function", "function": {"name": "f"}}],
            tool_choice="required",
        )
    except openai.BadRequestError as error:
        return error.param
    return None


async def main(url: str, token: str) -> dict[str, Any]:
    http = openai.DefaultAsyncHttpxClient(trust_env=False)
    async with openai.AsyncOpenAI(base_url=url, api_key=token, http_client=http) as client:
        models = [model.id async for model in client.models.list()]
        conversations = [converse(client, models[0], number) for number in range(AT_ONCE)]
        return {
            "models": models,
            "answers": await asyncio.gather(*conversations),
            "refused": await refusal_of_tools(client, models[0]),
        }


if __name__ == "__main__":
    print(json.dumps(asyncio.run(main(sys.argv[1], sys.argv[2]))))
