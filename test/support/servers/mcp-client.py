"""Calls one tool with the official Python client, once for each job in the JSON argument, and prints the answers."""
import asyncio
import json
import sys

from mcp import Client, StdioServerParameters
from mcp.client.extension import advertise


async def ask(server, mode, claim, tool, arguments):
    target = server if isinstance(server, str) else StdioServerParameters(**server)
    async with Client(target, mode=mode, extensions=[advertise("fluid-contracts/identity", claim)]) as client:
        await client.list_tools()
        result = await client.call_tool(tool, arguments)
        body = json.loads(result.content[0].text) if result.is_error else result.structured_content
        return {"version": client.protocol_version, **body}


print(json.dumps([asyncio.run(ask(**job)) for job in json.loads(sys.argv[1])]))
