"""Talks to an agent that asks for a city, and prints what it saw: `a2a_client.py URL TOKEN`."""

import json
import sys
from typing import Any

import anyio
import httpx
from a2a.client import Client, ClientConfig, create_client
from a2a.helpers import (
    get_artifact_text,
    get_message_text,
    get_stream_response_text,
    new_data_part,
    new_message,
    new_text_part,
)
from a2a.types import CancelTaskRequest, GetTaskRequest, Role, SendMessageRequest, Task, TaskState


def describe(task: Task) -> list[str]:
    texts = [get_message_text(task.status.message), *map(get_artifact_text, task.artifacts)]
    return [TaskState.Name(task.status.state), *texts]


def opening() -> SendMessageRequest:
    parts = [new_text_part("Plan a trip."), new_data_part({"days": 3})]
    return SendMessageRequest(message=new_message(parts, role=Role.ROLE_USER))


def reply(task: Task, text: str) -> SendMessageRequest:
    return SendMessageRequest(
        message=new_message([new_text_part(text)], task_id=task.id, role=Role.ROLE_USER)
    )


async def trip(client: Client, city: str) -> dict[str, Any]:
    events = [event async for event in client.send_message(opening())]
    task = events[0].task
    asked = describe(await client.get_task(GetTaskRequest(id=task.id)))
    heard: list[str] = []
    async for event in client.send_message(reply(task, city)):
        heard.append(f"{event.WhichOneof('payload')}: {get_stream_response_text(event)}")
        if city == "Slow" and "takes a turn" in heard[-1]:
            await client.cancel_task(CancelTaskRequest(id=task.id))
    return {
        "asked": asked,
        "heard": heard,
        "ended": describe(await client.get_task(GetTaskRequest(id=task.id))),
    }


async def main(url: str, token: str) -> dict[str, Any]:
    async with httpx.AsyncClient(
        headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60
    ) as http:
        streaming = await create_client(url, ClientConfig(httpx_client=http))
        blocking = await create_client(url, ClientConfig(httpx_client=http, streaming=False))
        return {
            "streamed": await trip(streaming, "奈良"),
            "cancelled": await trip(streaming, "Slow"),
            "fell short": await trip(blocking, "Atlantis"),
        }


if __name__ == "__main__":
    print(json.dumps(anyio.run(main, sys.argv[1], sys.argv[2])))
