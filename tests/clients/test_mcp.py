"""`libdoc mcp`, through the official Python client."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


def converse(project, conversation):
    async def run():
        server = StdioServerParameters(command=project.binary, args=["-C", str(project.root), "mcp"])
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()

            async def call(tool, fails=False, **arguments):
                result = await session.call_tool(tool, arguments)
                assert result.is_error == fails, result
                return result.content[0].text

            await conversation(session, call)

    # Playwright keeps an event loop running on the main thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, run()).result()


def test_questions_are_answered_from_the_code(project):
    async def conversation(session, call):
        names = {tool.name for tool in (await session.list_tools()).tools}
        assert names == {"search", "show", "callers", "config_key", "page", "stale", "generate", "add_note"}
        assert "train_step" in (await call("search", query="trian step")).splitlines()[0]
        assert "def train_step" in await call("show", name="train_step")
        assert re.search(r"tests/test_train\.py:\d+", await call("callers", name="train.train"))
        assert "configs/base.yml:" in await call("config_key", key="learning_rate")
        section = await call("page", path="tinylm/model.py", section="8")
        assert section.startswith("## 8. Testing") and "## 9." not in section
        assert "Similar" in await call("show", name="trainstep", fails=True)
        assert "outside the root" in await call("page", path="../../etc/passwd", fails=True)
        assert "query" in await call("search", fails=True)

    converse(project, conversation)


def test_an_assistant_can_do_the_hooks_request(project):
    source, page = project.root / "tinylm/schedule.py", project.root / "Library/tinylm/schedule.py.md"

    async def conversation(_, call):
        assert await call("stale") == "No page is stale."
        source.write_text(source.read_text() + "\n\ndef cool_down(): ...\n")
        assert "new function `cool_down`" in await call("stale")
        assert "def cool_down()" in await call("page", path="tinylm/schedule.py", section="cool_down")
        assert "cool_down" not in page.read_text()
        assert "wrote Library/tinylm/schedule.py.md" in await call("generate", paths=["tinylm/schedule.py"])
        before = page.read_text()
        note = {"path": "tinylm/schedule.py", "heading": "cool_down"}
        assert "`tinylm.train.warm_up` is not" in await call(
            "add_note", text="See `tinylm.train.warm_up`.", fails=True, **note
        )
        assert page.read_text() == before
        await call("add_note", text="# Why\nFor `tinylm.train.train_step`.", **note)
        assert "Model-written" in await call("page", path="tinylm/schedule.py", section="cool_down")

    converse(project, conversation)
    assert "**Why**\n\nFor [`tinylm.train.train_step`](train.py.md#train_step)." in page.read_text()
    project.run("check")


def test_a_long_answer_comes_in_bounded_parts(project):
    (project.root / "big.py").write_text(
        "".join(f"def f{number}():\n    'Number {number}.'\n" for number in range(900))
    )

    async def conversation(_, call):
        parts = [await call("page", path="big.py", section="Functions")]
        while cut := re.search(r"offset=(\d+)", parts[-1]):
            parts.append(await call("page", path="big.py", section="Functions", offset=int(cut[1])))
        assert len(parts) > 1 and max(map(len, parts)) <= 16_000
        assert "".join(parts).count("Number ") == 900

    converse(project, conversation)
