"""`libdoc mcp`, through the official Python client."""

import asyncio
import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import ClientSession, MCPError, StdioServerParameters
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
        assert names > {"search", "show", "callers", "config_key", "page", "stale", "generate", "add_note"}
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
        assert len(parts) > 1 and max(map(len, parts)) <= 8_000
        assert "".join(parts).count("Number ") == 900

    converse(project, conversation)


def test_the_commands_are_tools(project):
    project.shell("git init -q && git add -A && git -c user.name=T -c user.email=t@example.org commit -qm start")
    source = project.root / "tinylm/schedule.py"

    async def conversation(session, call):
        assert "Model.__call__" in await call("path", **{"from": "train.py", "to": "Model.mlp"})
        assert "tokens_per_step = 64" in await call("config", keys=["tokens_per_step"], set=["batch_size=16"])
        assert "tokens_per_step = 8" in await call("config", keys="tokens_per_step", set={"batch_size": 2})
        assert "mlp_dim = 128, against 32" in await call(
            "config", config="configs/wide.yml", against="configs/base.yml"
        )
        assert "can run from train.py" in await call("reach", entry="train.py")
        assert "tests/test_schedule.py" in await call("impact", symbol="warmup_cosine", tests=True)
        wide = {"config": "configs/wide.yml", "devices": 4}
        assert (await call("sharding", names=["batch", None, "mlp"], **wide)).startswith("P('data', None, 'tensor')")
        assert re.search(r"tensor +2", await call("sharding", **wide))
        assert "No public definition" in await call("diff")
        source.write_text(source.read_text().replace("def warmup_cosine(", "def warmup_cosine(phase, "))
        assert "Breaking changes" in await call("diff")
        assert "tinylm/train.py" in await call("impact")

        assert "did you mean `mlp_dim`" in await call("config", keys=["mlp_dmi"], fails=True)
        assert "Similar" in await call("impact", symbol="warmup_cosin", fails=True)
        assert "needs the argument `to`" in await call("path", fails=True, **{"from": "train.py"})
        assert "has no argument `format`" in await call("diff", format="json", fails=True)
        assert "outside the root" in await call("config", config="../other.yml", fails=True)
        with pytest.raises(MCPError) as refusal:
            await session.call_tool("paht", {})
        assert refusal.value.code == -32602

    converse(project, conversation)


def test_a_kept_index_misses_no_change(project):
    project.shell("git init -q && git add -A")
    source = project.root / "tinylm/new/step.py"

    async def conversation(_, call):
        await call("show", name="first", fails=True)
        project.write("--- tinylm/new/step.py\ndef first(): ...")
        assert "def first()" in await call("show", name="first")
        before = source.stat()
        source.write_text("def other(): ...\n")
        os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
        await call("show", name="first", fails=True)
        assert "other" in await call("search", query="other")
        (project.root / ".gitignore").write_text("new/\n")
        await call("show", name="other", fails=True)
        assert "steps = 5" in await call("config", keys=["steps"])
        project.shell("sed -i 's/^steps: 5/steps: 7/' configs/base.yml")
        assert "steps = 7" in await call("config", keys=["steps"])

    converse(project, conversation)


def test_long_lists_are_shortened_alike_and_can_be_continued(make_project):
    callers = "".join(f"def caller_{number}(): target()\ndef user_{number}(): return target\n" for number in range(300))

    async def conversation(_, call):
        parts = [await call("show", name="target")]
        assert "Called by (300)" in parts[0] and "Used by (300)" in parts[0] and "more lines" in parts[0]
        while cut := re.search(r"offset=(\d+)\.\]$", parts[-1]):
            parts.append(await call("show", name="target", offset=int(cut[1])))
        assert max(map(len, parts)) <= 4_000
        assert len(set(re.findall(r"(?:caller|user)_\d+", "".join(parts)))) == 600
        assert 4_000 < len(await call("show", name="target", offset=1, max_bytes=99_000)) <= 16_000

    converse(make_project(f"--- a.py\ndef target(): ...\n{callers}"), conversation)
