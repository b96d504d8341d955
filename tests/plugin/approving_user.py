"""Runs a prompt in Claude Code as a user who approves each command that is put to them."""

import asyncio
import sys

import claude_agent_sdk as sdk


async def approve(tool, given, context):
    print("APPROVED", given.get("command"))
    return sdk.PermissionResultAllow()


async def main(plugin: str, prompt: str) -> None:
    options = sdk.ClaudeAgentOptions(
        plugins=[{"type": "local", "path": plugin}], setting_sources=[], can_use_tool=approve
    )
    async with sdk.ClaudeSDKClient(options) as client:
        await client.query(prompt)
        async for message in client.receive_response():
            if isinstance(message, sdk.ResultMessage):
                print(message.result)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
