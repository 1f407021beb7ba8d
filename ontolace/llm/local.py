"""A language model that runs in this process, through transformers."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import torch

from ontolace.core.errors import InputError, OntolaceError
from ontolace.llm.prompt import Messages
from ontolace.llm.replies import CUT_OFF, Reply
from ontolace.matcher.neural.hardware import Hardware, is_out_of_memory
from ontolace.matcher.neural.pretrained import load_generator

#: The reply is begun for the model, which keeps a small one from talking first.
_OPENING = '{"verdict": "'


class LocalModel:
    """It decodes greedily, ``batch`` prompts at a time. The model is loaded when it is first asked."""

    def __init__(self, model: str, device: str, batch: int, max_tokens: int | None) -> None:
        self._name, self._batch, self._most = model, batch, max_tokens or 250
        self._hardware = Hardware.choose(device, labels=0)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        model, tokenizer = load_generator(self._name, self._hardware.dtype)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        tokenizer.padding_side = "right" if model.config.is_encoder_decoder else "left"
        return model.to(self._hardware.device).eval(), tokenizer

    def replies(self, prompts: Sequence[Messages]) -> Iterator[tuple[int, Reply]]:
        done = 0
        while part := prompts[done : done + self._batch]:
            try:
                replies = self._generated(part)
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if self._batch == 1:
                    raise OntolaceError(
                        f"{self._name} does not fit into the memory of {self._hardware.device}"
                    ) from error
                self._batch //= 2
                continue
            yield from enumerate(replies, done)
            done += len(part)

    @torch.inference_mode()
    def _generated(self, prompts: Sequence[Messages]) -> list[Reply]:
        model, tokenizer = self._loaded
        opening = "" if model.config.is_encoder_decoder else _OPENING
        # Not every chat template takes a system message.
        texts = ["\n\n".join(message["content"] for message in prompt) for prompt in prompts]
        if has_template := bool(tokenizer.chat_template):
            chats = [[{"role": "user", "content": text}] for text in texts]
            texts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
        texts = [text + "\n" * (not has_template) + opening for text in texts]
        inputs = tokenizer(texts, padding=True, add_special_tokens=not has_template, return_tensors="pt")
        width = inputs.input_ids.shape[1]
        if width + self._most > (room := getattr(model.config, "max_position_embeddings", None) or 1 << 30):
            raise InputError(
                f"{self._name} reads {room:,} tokens, and a prompt with "
                f"its reply needs {width + self._most:,}"
            )
        output = model.generate(
            input_ids=inputs.input_ids.to(model.device),
            attention_mask=inputs.attention_mask.to(model.device),
            max_new_tokens=self._most,
            do_sample=False,
            pad_token_id=tokenizer.pad_token_id,
            **({"stop_strings": ["}"], "tokenizer": tokenizer} if opening else {}),
        )
        new = output[:, width:] if opening else output
        tokens = (
            inputs.attention_mask.sum(dim=1) + (new != tokenizer.pad_token_id).sum(dim=1).cpu()
        ).tolist()
        written = tokenizer.batch_decode(new, skip_special_tokens=True)
        # Only a reply that has used up its tokens has neither a closing brace nor padding at its end.
        ended = (new[:, -1] == tokenizer.pad_token_id) | (new[:, -1] == tokenizer.eos_token_id)
        return [
            Reply(opening + text, count)
            if has_ended or "}" in text
            else Reply(tokens=count, failure=CUT_OFF, is_refused=True)
            for text, count, has_ended in zip(written, tokens, ended.tolist(), strict=True)
        ]
