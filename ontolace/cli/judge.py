"""The command that has a language model answer the queue."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from ontolace.cli import options
from ontolace.cli.console import count, say
from ontolace.cli.frame import Steps
from ontolace.core.errors import InputError

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace


def judge(
    workspace: "Workspace",
    alignment: options.Alignment,
    model: Annotated[
        str | None,
        Option(help="A model at the endpoint. Without one, a model on huggingface.co, or a folder."),
    ] = None,
    endpoint: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="An OpenAI-compatible server. For a key, set ONTOLACE_API_KEY, "
            "and ONTOLACE_JUDGE_ENDPOINT to this address.",
        ),
    ] = None,
    limit: Annotated[int, Option(help="How many pairs to ask about.")] = 100,
    under: options.Under = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would be sent, and send nothing.")] = False,
    undo: Annotated[
        bool, Option("--undo", help="Take back the latest pass, or the latest of --model.")
    ] = False,
    concurrency: Annotated[int, Option(help="How many pairs are asked at once.")] = 4,
    timeout: Annotated[
        float, Option(help="Seconds after which a call to the endpoint is tried again.")
    ] = 120,
    max_tokens: Annotated[
        int | None, Option(help="The longest reply. Default: the endpoint's own limit, or else 250.")
    ] = None,
    device: options.Device = None,
) -> Steps:
    """Have a language model take the first pass through the queue."""
    if undo:
        if dry_run:
            raise InputError("Give either --undo or --dry-run")
        yield {"undone": len(undone := workspace.undo_judge(alignment, model=model))}
        say(f"Took back {count(len(undone), 'verdict')} of {undone[0].reviewer}")
        return
    if not model:
        raise InputError("Give --model NAME, or --undo")
    result = workspace.judge(
        alignment,
        model,
        endpoint=endpoint,
        limit=limit,
        under=under,
        dry_run=dry_run,
        concurrency=concurrency,
        timeout=timeout,
        max_tokens=max_tokens,
        device=device or "auto",
    )
    yield result
    if not dry_run:
        cost = f"Calls: {result.calls:,}" + f", with {result.tokens:,} tokens" * bool(result.tokens)
        say(
            *(result.summary, f"{cost}. `ontolace judge {alignment} --undo` takes the pass back")
            if result.asked
            else ("The queue has nothing more for this model",)
        )
        return
    for number, prompt in enumerate(result.prompts):
        say(*(message["content"] for message in prompt[bool(number) :]), "")
    say(result.cost)
